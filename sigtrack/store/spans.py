"""Span rows as the domain's objects. A page reads thousands, so all goes by position."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any

from sigtrack.domain.history import History, ItemAsOf, Snapshot, Span
from sigtrack.domain.items import CheckState, ItemType, Ref, State
from sigtrack.store.fields import instant, latest, names, stamp

Row = Sequence[Any]

ITEM_COLUMNS = (
    "repo",
    "number",
    "type",
    "author",
    "created_at",
    "updated_at",
    "base",
    "head",
    "checks",
    "failing_jobs",
    "tide",
)
_SNAPSHOT = tuple(field.name for field in fields(Snapshot))
_ACTIVITY = ("anyone_active", "author_active", "others_active", "mentioned", "responsible_active")
AS_OF_COLUMNS = (*ITEM_COLUMNS, "start", "lane", "lane_since", "estimated", *_ACTIVITY, *_SNAPSHOT)
HISTORY_COLUMNS = ("number", "estimated", "start", "end", *_SNAPSHOT)
_BEFORE_SNAPSHOT = -len(_SNAPSHOT)

# Calling an enum to find its member takes ten times as long.
_STATES = {each.value: each for each in State}
_TYPES = {each.value: each for each in ItemType}
_CHECKS = {each.value: each for each in CheckState}


def histories(rows: Iterable[Row]) -> dict[int, History]:
    """By number, from HISTORY_COLUMNS of one repository's spans, oldest first."""
    spans = defaultdict(list)
    for row in rows:
        number, estimated, start, end = row[:_BEFORE_SNAPSHOT]
        spans[number, estimated].append(Span(instant(start), instant(end), _snapshot(row)))
    return {
        number: History(tuple(found), bool(estimated))
        for (number, estimated), found in spans.items()
    }


def items_at(rows: Iterable[Row], moment: datetime) -> list[ItemAsOf]:
    """In order of reference, from AS_OF_COLUMNS of the spans that are in force."""
    up_to = stamp(moment)
    return sorted([_item_as_of(row, moment, up_to) for row in rows], key=attrgetter("ref"))


def _item_as_of(row: Row, moment: datetime, up_to: str) -> ItemAsOf:
    repo, number, kind, author, created_at, updated_at, base, head, checks, failing, tide = row[:11]
    start, lane, lane_since, estimated = row[11:15]
    anyone_active, author_active, others_active, mentioned, responsible_active = row[15:20]
    touched_at, updated_at = latest(anyone_active, up_to) or instant(start), instant(updated_at)
    last_activity = max(touched_at, latest(mentioned, up_to) or touched_at)
    return ItemAsOf(
        Ref(repo, number),
        _TYPES[kind],
        author,
        instant(created_at),
        last_activity,
        _snapshot(row),
        bool(estimated),
        base,
        _CHECKS.get(checks),
        head,
        lane,
        instant(lane_since),
        updated_at if updated_at <= moment else touched_at,
        latest(author_active, up_to),
        latest(others_active, up_to),
        latest(responsible_active, up_to),
        names(failing),
        tide,
    )


def _snapshot(row: Row) -> Snapshot:
    own = row[_BEFORE_SNAPSHOT:]
    title, state, closed_at, labels, milestone, assignees, draft, *people = own
    return Snapshot(
        title,
        _STATES[state],
        closed_at and instant(closed_at),
        names(labels),
        milestone,
        names(assignees),
        bool(draft),
        *map(names, people),
    )
