"""Serves a repository's milestones from the archive's versions of them."""

from collections.abc import Iterable
from typing import Any

from tests.fakehub.archive import Record
from tests.fakehub.events import Node
from tests.fakehub.paging import connection
from tests.fakehub.times import format_time, parse_time


def milestones(versions: Iterable[Record], now: int, arguments: dict[str, Any]) -> Node:
    """Return those that exist, by their last change. A version counts from its `seen_at`."""
    past = sorted((x for x in versions if _seen(x) <= now), key=_seen)
    latest = {x["number"]: x for x in past}
    return connection(
        sorted((_seen(x), number) for number, x in latest.items() if x.get("title")),
        lambda number: _node(latest[number]),
        order="milestones",
        first=arguments["first"],
        after=arguments.get("after"),
        descending=(arguments.get("orderBy") or {}).get("direction") == "DESC",
    )


def _seen(version: Record) -> int:
    return parse_time(version["seen_at"])


def _node(version: Record) -> Node:
    def time(text: str | None) -> str | None:
        return format_time(parse_time(text)) if text else None

    return {
        "number": version["number"],
        "title": version["title"],
        "createdAt": time(version.get("created_at") or version["seen_at"]),
        "dueOn": time(version.get("due_on")),
        "closedAt": time(version.get("closed_at")),
    }
