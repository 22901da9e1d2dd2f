"""Span rows as the domain's objects. A page reads thousands, so they are unpacked by position."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from sigtrack.domain.history import History, ItemAsOf, Snapshot, Span
from sigtrack.domain.items import CheckState, ItemType, Ref, State
from sigtrack.store import models
from sigtrack.store.bulk import fetch
from sigtrack.store.fields import instant, latest, names, stamp

_SNAPSHOT = (
    "title",
    "state",
    "closed_at",
    "labels",
    "milestone",
    "assignees",
    "draft",
    "changes_requested_by",
    "reviewers",
)
_ITEM = ("repo", "number", "type", "author", "created_at", "updated_at", "base", "head", "checks")
_AS_OF = ("start", "lane_since", "estimated", "anyone_active", "author_active", "others_active")
# Calling an enum to find its member takes ten times as long.
_STATES = {each.value: each for each in State}
_TYPES = {each.value: each for each in ItemType}
_CHECKS = {each.value: each for each in CheckState}


def in_force(spans: QuerySet[models.Span], moment: datetime) -> QuerySet[models.Span]:
    return spans.filter(start__lte=moment, end__gt=moment)


def spans_of(items: QuerySet[models.Item], as_of: datetime) -> dict[Ref, History]:
    """The spans that had begun by `as_of`, for each of the items that existed."""
    rows = models.Span.objects.filter(item__in=items, start__lte=as_of).order_by("start")
    columns = ("item__repo", "item__number", "estimated", "start", "end", *_SNAPSHOT)
    spans = defaultdict(list)
    for repo, number, estimated, start, end, *snapshot in fetch(rows, *columns):
        span = Span(instant(start), instant(end), _snapshot(snapshot))
        spans[repo, number, bool(estimated)].append(span)
    return {
        Ref(repo, number): History(tuple(found), estimated)
        for (repo, number, estimated), found in spans.items()
    }


def items_at(spans: QuerySet[models.Span], moment: datetime) -> list[ItemAsOf]:
    columns = (*(f"item__{column}" for column in _ITEM), *_AS_OF, *_SNAPSHOT)
    up_to = stamp(moment)
    return [_item_as_of(row, moment, up_to) for row in fetch(in_force(spans, moment), *columns)]


def _item_as_of(row: Sequence[Any], moment: datetime, up_to: str) -> ItemAsOf:
    repo, number, kind, author, created_at, updated_at, base, head, checks, *row = row
    start, lane_since, estimated, anyone_active, author_active, others_active, *snapshot = row
    last_activity, updated_at = latest(anyone_active, up_to) or instant(start), instant(updated_at)
    return ItemAsOf(
        ref=Ref(repo, number),
        type=_TYPES[kind],
        author=author,
        created_at=instant(created_at),
        last_activity=last_activity,
        touched_at=updated_at if updated_at <= moment else last_activity,
        lane_since=instant(lane_since),
        author_active_at=latest(author_active, up_to),
        others_active_at=latest(others_active, up_to),
        head=head,
        snapshot=_snapshot(snapshot),
        estimated=bool(estimated),
        base=base,
        checks=_CHECKS.get(checks),
    )


def _snapshot(row: Sequence[Any]) -> Snapshot:
    title, state, closed_at, labels, milestone, assignees, draft, objectors, reviewers = row
    return Snapshot(
        title,
        _STATES[state],
        closed_at and instant(closed_at),
        names(labels),
        milestone,
        names(assignees),
        bool(draft),
        names(objectors),
        names(reviewers),
    )
