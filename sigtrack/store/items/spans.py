"""Turn rows of `models.Span` into the domain's objects."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet

from sigtrack.domain.history.replay import History, ItemAsOf, Snapshot, Span
from sigtrack.domain.items import CheckState, ItemType, Ref, State
from sigtrack.domain.times import BEGINNING
from sigtrack.store import models
from sigtrack.store.fields import instant, latest, names, stamp
from sigtrack.store.items import sql

Row = Mapping[str, Any]  # with its values as they are stored

# Calling an enumeration takes ten times as long, and a page does it thousands of times.
_TYPES, _STATES = {x.value: x for x in ItemType}, {x.value: x for x in State}

# Each span has a copy of these columns of its item.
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
_PAST = ("repo", "number", "estimated", "start", "end", *_SNAPSHOT)
_AS_OF = (*ITEM_COLUMNS, "start", "lane", "lane_since", "estimated", *_ACTIVITY, *_SNAPSHOT)


def histories(refs: Collection[Ref], as_of: datetime) -> dict[Ref, History]:
    """Return the spans that had begun by `as_of`, for each of the items that existed."""
    return _histories(sql.spans(refs, _PAST, BEGINNING, as_of))


def to_histories(spans: QuerySet[models.Span]) -> dict[Ref, History]:
    return _histories(sql.spans_by_id(spans.values_list("pk", flat=True), _PAST))


def _histories(rows: Iterable[Sequence[Any]]) -> dict[Ref, History]:
    found = defaultdict(list)
    for values in rows:
        row = dict(zip(_PAST, values, strict=True))
        span = Span(instant(row["start"]), instant(row["end"]), _snapshot(row))
        found[Ref(row["repo"], row["number"]), bool(row["estimated"])].append(span)
    return {ref: History(tuple(past), estimated) for (ref, estimated), past in found.items()}


def items_at(refs: Collection[Ref], moment: datetime) -> list[ItemAsOf]:
    return _items(sql.spans(refs, _AS_OF, moment, moment), moment)


def to_items(spans: QuerySet[models.Span], moment: datetime) -> list[ItemAsOf]:
    """Build the items from the spans that are in force at that moment."""
    return _items(sql.spans_by_id(spans.values_list("pk", flat=True), _AS_OF), moment)


def _items(rows: Iterable[Sequence[Any]], moment: datetime) -> list[ItemAsOf]:
    """Return the items in order of reference."""
    up_to = stamp(moment)
    items = (_item(dict(zip(_AS_OF, values, strict=True)), moment, up_to) for values in rows)
    return sorted(items, key=attrgetter("ref"))


def _item(row: Row, moment: datetime, up_to: str) -> ItemAsOf:
    touched_at = latest(row["anyone_active"], up_to) or instant(row["start"])
    updated_at = instant(row["updated_at"])
    return ItemAsOf(
        ref=Ref(row["repo"], row["number"]),
        type=_TYPES[row["type"]],
        author=row["author"],
        created_at=instant(row["created_at"]),
        last_activity=max(touched_at, latest(row["mentioned"], up_to) or touched_at),
        snapshot=_snapshot(row),
        estimated=bool(row["estimated"]),
        base=row["base"],
        checks=CheckState(row["checks"]) if row["checks"] else None,
        head=row["head"],
        lane=row["lane"],
        lane_since=instant(row["lane_since"]),
        touched_at=updated_at if updated_at <= moment else touched_at,
        author_active_at=latest(row["author_active"], up_to),
        others_active_at=latest(row["others_active"], up_to),
        responsible_active_at=latest(row["responsible_active"], up_to),
        failing_jobs=names(row["failing_jobs"]),
        tide=row["tide"],
    )


def _snapshot(row: Row) -> Snapshot:
    return Snapshot(
        title=row["title"],
        state=_STATES[row["state"]],
        closed_at=instant(row["closed_at"]) if row["closed_at"] else None,
        labels=names(row["labels"]),
        milestone=row["milestone"],
        assignees=names(row["assignees"]),
        draft=bool(row["draft"]),
        changes_requested_by=names(row["changes_requested_by"]),
        reviewers=names(row["reviewers"]),
        unanswered=names(row["unanswered"]),
        answered=names(row["answered"]),
        withdrawn=names(row["withdrawn"]),
        new_to=names(row["new_to"]),
    )
