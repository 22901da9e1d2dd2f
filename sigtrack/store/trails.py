"""The whole past of a few items, and who has been active."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from django.db.models import Max, QuerySet
from django.db.models.functions import Lower

from sigtrack.domain.history import ItemAsOf, Trail
from sigtrack.domain.items import Event, EventType, Ref
from sigtrack.store import history, models
from sigtrack.store.bulk import fetch
from sigtrack.store.fields import instant
from sigtrack.store.spans import spans_of

_TYPES = {each.value: each for each in EventType}


def trails(
    items: Collection[ItemAsOf], as_of: datetime, types: Collection[EventType] | None = None
) -> dict[Ref, Trail]:
    """With events of those `types`, or else of all."""
    if not items:
        return {}
    named = history.items_named([item.ref for item in items])
    spans = spans_of(named, as_of)
    rows = models.Event.objects.filter(item__in=named, at__lte=as_of)
    events = _timelines(rows.filter(type__in=types) if types else rows)
    return {
        item.ref: Trail(item, tuple(spans[item.ref].spans), tuple(events.get(item.ref, ())))
        for item in items
    }


def timelines(
    refs: Collection[Ref], types: Collection[EventType], since: datetime, as_of: datetime
) -> dict[Ref, list[Event]]:
    if not refs:
        return {}
    rows = models.Event.objects.filter(
        item__in=history.items_named(refs), type__in=types, at__gt=since, at__lte=as_of
    )
    return _timelines(rows)


def last_active(logins: Collection[str], since: datetime, as_of: datetime) -> dict[str, datetime]:
    """By login in lower case, for those who did anything in that time, in any repository."""
    rows = models.Event.objects.annotate(login=Lower("actor")).filter(
        login__in={login.lower() for login in logins}, at__gt=since, at__lte=as_of
    )
    return dict(rows.values_list("login").annotate(last=Max("at")))


def _timelines(rows: QuerySet[models.Event]) -> dict[Ref, list[Event]]:
    columns = ("item__repo", "item__number", "at", "type", "actor", "subject", "text")
    found = defaultdict(list)
    for repo, number, at, kind, *rest in fetch(rows.order_by("at", "position"), *columns):
        found[repo, number].append(Event(instant(at), _TYPES[kind], *rest))
    return {Ref(*key): events for key, events in found.items()}
