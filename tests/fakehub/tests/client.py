"""Records to serve, and requests as a client makes them."""

import json
from datetime import datetime
from pathlib import Path

import requests

from sigtrack.sources.github.queries import LIST_ITEMS, item_details

ROOT = Path(__file__).parents[3]
REPO = "acme/Widgets"
IN_REPO = {"owner": "acme", "name": "Widgets"}
TOKEN = {"Authorization": "token anything"}
VIEWER = "{ viewer { login } }"


def day(number):
    return f"2024-03-{number:02}T12:00:00Z"


def noon(number):
    return datetime.fromisoformat(day(number))


def item(number=1, *, created=1, updated=20, **fields):
    return {
        "record": "item",
        "repo": REPO,
        "number": number,
        "type": "pr",
        "title": "Oil the gears",
        "author": "ada_author",
        "created_at": day(created),
        "updated_at": day(updated),
        "state": "open",
        "labels": [],
        "milestone": None,
        "assignees": [],
        "events": [],
    } | fields


def event(on_day, event_type, **fields):
    return {"at": day(on_day), "actor": "bo_bot", "type": event_type} | fields


def post(hub, query=VIEWER, **variables):
    body = {"query": query, "variables": variables}
    return requests.post(f"{hub.url}/graphql", json=body, headers=TOKEN, timeout=30)


def ask_for(hub, *numbers, first=100):
    variables = {f"n{index}": number for index, number in enumerate(numbers)}
    return post(hub, item_details(len(numbers)), first=first, **IN_REPO, **variables)


def details(hub, number=1, first=100):
    return ask_for(hub, number, first=first).json()["data"]["repository"]["n0"]


def ask_for_list(hub, **variables):
    defaults = {"first": 100, "order": "CREATED_AT", "withPulls": True, "withIssues": False}
    return post(hub, LIST_ITEMS, **(IN_REPO | defaults | variables))


def pulls(hub, **variables):
    return ask_for_list(hub, **variables).json()["data"]["repository"]["pullRequests"]


def values(connection, key="number"):
    return [node[key] for node in connection["nodes"]]


def error_types(response):
    return [error.get("type") for error in response.json()["errors"]]


def statuses(hub, count):
    return [post(hub).status_code for _ in range(count)]


def write_archive(path, *records, version=1):
    header = {"format": "sigtrack-archive", "version": version}
    path.write_text("".join(f"{json.dumps(record)}\n" for record in (header, *records)))
    return path
