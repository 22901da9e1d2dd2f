"""Builders of invented archive records. GitHub allows no underscore in a person's login."""

import json
from datetime import datetime

from sigtrack.domain.times import format_instant, parse_instant
from sigtrack.sources.archive.records import from_json

CODE = "kubernetes/kubernetes"
ENHANCEMENTS = "kubernetes/enhancements"
WEBSITE = "kubernetes/website"
AUTHOR = "ana_author"


def at(moment):
    """Read an instant from text. A bare date is noon UTC, clear of both ends of its day."""
    if isinstance(moment, datetime):
        return moment
    return parse_instant(f"{moment}T12:00" if len(moment) == len("2021-07-09") else moment)


def event(moment, kind, actor="k8s-ci-robot", **keys):
    return {"at": format_instant(at(moment)), "actor": actor, "type": kind, **keys}


def labeled(moment, label):
    return event(moment, "labeled", label=label)


def unlabeled(moment, label):
    return event(moment, "unlabeled", label=label)


def milestoned(moment, milestone):
    return event(moment, "milestoned", milestone=milestone)


def demilestoned(moment, milestone):
    return event(moment, "demilestoned", milestone=milestone)


def pull(number, created, *events, labels=("sig/node",), **fields):
    """Return a pull request with a complete timeline, which begins with `labels`."""
    opening = [labeled(created, label) for label in labels]
    record = {
        "record": "item",
        "repo": CODE,
        "number": number,
        "type": "pr",
        "title": f"Invented change {number}",
        "body": "",
        "author": AUTHOR,
        "created_at": format_instant(at(created)),
        "updated_at": format_instant(at(created)),
        "state": "open",
        "labels": [],
        "milestone": None,
        "assignees": [],
        "events": [*opening, *events],
    }
    for happened in record["events"]:
        record |= _changes(record, happened)
        record["updated_at"] = max(record["updated_at"], happened["at"])
    return record | fields


def issue(number, created, *events, **fields):
    return pull(number, created, *events, type="issue", **fields)


def repo_file(path, text):
    return {"record": "file", "repo": CODE, "path": path, "text": text}


def comment(moment, actor, body=""):
    return event(moment, "commented", actor, body=body)


def review(moment, actor, state="commented"):
    return event(moment, "reviewed", actor, state=state)


def assigned(moment, user):
    return event(moment, "assigned", user=user)


def as_item(record):
    return from_json(record)


def write_archive(path, records, read_through=None):
    header = {"format": "sigtrack-archive", "version": 1, "description": "Invented"}
    if read_through:
        header["read_through"] = {CODE: format_instant(at(read_through))}
    lines = [header, *records]
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")
    return path


def _changes(record, happened):
    labels, assignees = set(record["labels"]), set(record["assignees"])
    label, user, moment = happened.get("label"), happened.get("user"), happened["at"]
    return {
        "labeled": lambda: {"labels": sorted(labels | {label})},
        "unlabeled": lambda: {"labels": sorted(labels - {label})},
        "assigned": lambda: {"assignees": sorted(assignees | {user})},
        "unassigned": lambda: {"assignees": sorted(assignees - {user})},
        "milestoned": lambda: {"milestone": happened["milestone"]},
        "demilestoned": lambda: {"milestone": None},
        "renamed": lambda: {"title": happened["to"]},
        "converted_to_draft": lambda: {"draft": True},
        "ready_for_review": lambda: {"draft": False},
        "merged": lambda: {"state": "merged", "closed_at": moment},
        "closed": lambda: {"state": "closed", "closed_at": moment},
        "reopened": lambda: {"state": "open", "closed_at": None},
    }.get(happened["type"], dict)()
