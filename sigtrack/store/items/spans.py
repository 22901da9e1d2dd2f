"""Turn rows of `models.Span` into the domain's objects."""

from collections import defaultdict
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet

from sigtrack.domain.history.replay import History, ItemAsOf, Snapshot, Span
from sigtrack.domain.items import CheckState, ItemType, Ref, State
from sigtrack.store import models
from sigtrack.store.fields import latest, stamp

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


def to_histories(spans: QuerySet[models.Span]) -> dict[Ref, History]:
    found = defaultdict(list)
    for repo, number, estimated, start, end, *rest in spans.order_by("item", "end").values_list(
        *_PAST
    ):
        found[Ref(repo, number), estimated].append(Span(start, end, _snapshot(*rest)))
    return {ref: History(tuple(past), estimated) for (ref, estimated), past in found.items()}


def to_items(spans: QuerySet[models.Span], moment: datetime) -> list[ItemAsOf]:
    """Return the items in order of reference, from the spans that are in force at the moment."""
    up_to = stamp(moment)
    items = (_item(row, moment, up_to) for row in spans.values_list(*_AS_OF, named=True))
    return sorted(items, key=attrgetter("ref"))


def _item(row: Any, moment: datetime, up_to: str) -> ItemAsOf:
    touched_at = latest(row.anyone_active, up_to) or row.start
    return ItemAsOf(
        ref=Ref(row.repo, row.number),
        type=_TYPES[row.type],
        author=row.author,
        created_at=row.created_at,
        last_activity=max(touched_at, latest(row.mentioned, up_to) or touched_at),
        snapshot=_snapshot(*row[-len(_SNAPSHOT) :]),
        estimated=row.estimated,
        base=row.base,
        checks=CheckState(row.checks) if row.checks else None,
        head=row.head,
        lane=row.lane,
        lane_since=row.lane_since,
        touched_at=row.updated_at if row.updated_at <= moment else touched_at,
        author_active_at=latest(row.author_active, up_to),
        others_active_at=latest(row.others_active, up_to),
        responsible_active_at=latest(row.responsible_active, up_to),
        failing_jobs=row.failing_jobs,
        tide=row.tide,
    )


def _snapshot(title: str, state: str, *rest: Any) -> Snapshot:
    return Snapshot(title, _STATES[state], *rest)
