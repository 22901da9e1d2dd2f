"""Span rows as the domain's objects."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce

from sigtrack.domain.history import History, ItemAsOf, Snapshot, Span
from sigtrack.domain.items import CheckState, EventType, ItemType, Ref, State
from sigtrack.store import models

_SNAPSHOT_COLUMNS = (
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
_ITEM_COLUMNS = (
    "repo",
    "number",
    "type",
    "author",
    "created_at",
    "updated_at",
    "base",
    "head",
    "checks",
)
_PUSHES = (EventType.COMMITTED, EventType.FORCE_PUSHED)


def in_force(spans: QuerySet[models.Span], moment: datetime) -> QuerySet[models.Span]:
    return spans.filter(start__lte=moment, end__gt=moment)


def spans_of(items: QuerySet[models.Item], as_of: datetime) -> dict[Ref, History]:
    """The spans that had begun by `as_of`, for each of the items that existed."""
    rows = models.Span.objects.filter(item__in=items, start__lte=as_of).values(
        "item__repo", "item__number", "start", "end", "estimated", *_SNAPSHOT_COLUMNS
    )
    spans = defaultdict(list)
    estimated = {}
    for row in rows.order_by("start"):
        ref = Ref(row["item__repo"], row["item__number"])
        spans[ref].append(Span(row["start"], row["end"], _snapshot(row)))
        estimated[ref] = row["estimated"]
    return {ref: History(tuple(spans[ref]), estimated[ref]) for ref in spans}


def items_at(
    spans: QuerySet[models.Span], moment: datetime, *, brief: bool = False
) -> list[ItemAsOf]:
    """`brief` leaves out who acted last, which is most of the cost of a short list."""
    rows = in_force(spans, moment).values(
        "start",
        "lane_since",
        "estimated",
        *_SNAPSHOT_COLUMNS,
        *(f"item__{column}" for column in _ITEM_COLUMNS),
        **({} if brief else _activity(moment)),
    )
    return [_item_as_of(row, moment) for row in rows]


def _activity(moment: datetime) -> dict[str, Subquery]:
    events = models.Event.objects.filter(item=OuterRef("item"), at__lte=moment)
    # A commit's author need not be who pushed it, so every push counts as the author's doing.
    by_author = Q(actor=OuterRef("item__author")) | Q(type__in=_PUSHES)
    by_robot = Q(actor__in=settings.SIGTRACK.file.activity.robots) | Q(actor__endswith="[bot]")
    here = events.exclude(type=EventType.CROSS_REFERENCED)
    others = here.filter(actor__isnull=False).exclude(type__in=_PUSHES).exclude(by_robot)
    author = Coalesce(OuterRef("item__author"), Value(""), output_field=TextField())
    return {
        "last_event_at": _latest(events),
        "author_active_at": _latest(here.filter(by_author)),
        "others_active_at": _latest(others.exclude(actor=author)),
    }


def _latest(events: QuerySet[models.Event]) -> Subquery:
    return Subquery(events.order_by("-at").values("at")[:1])


def _item_as_of(row: Any, moment: datetime) -> ItemAsOf:
    # `updated_at` is the only trace of activity that the timeline lacks.
    activity = (row["start"], row.get("last_event_at"), row["item__updated_at"])
    last_activity = max(at for at in activity if at and at <= moment)
    created_at, updated_at = row["item__created_at"], row["item__updated_at"]
    return ItemAsOf(
        ref=Ref(row["item__repo"], row["item__number"]),
        type=ItemType(row["item__type"]),
        author=row["item__author"],
        created_at=created_at,
        last_activity=last_activity,
        touched_at=updated_at if updated_at <= moment else last_activity,
        lane_since=row["lane_since"],
        author_active_at=row.get("author_active_at") and max(row["author_active_at"], created_at),
        others_active_at=row.get("others_active_at"),
        head=row["item__head"],
        snapshot=_snapshot(row),
        estimated=row["estimated"],
        base=row["item__base"],
        checks=CheckState(row["item__checks"]) if row["item__checks"] else None,
    )


def _snapshot(row: Any) -> Snapshot:
    return Snapshot(
        title=row["title"],
        state=State(row["state"]),
        closed_at=row["closed_at"],
        labels=row["labels"],
        milestone=row["milestone"],
        assignees=row["assignees"],
        draft=row["draft"],
        changes_requested_by=row["changes_requested_by"],
        reviewers=row["reviewers"],
    )
