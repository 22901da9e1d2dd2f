"""The whole past of a few items, and who has been active."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Max
from django.db.models.functions import Lower

from sigtrack.domain.history import History, ItemAsOf, Trail
from sigtrack.domain.items import Event, EventType, Ref
from sigtrack.domain.times import BEGINNING
from sigtrack.store import models
from sigtrack.store.fields import instant
from sigtrack.store.named import by_repo, numbered
from sigtrack.store.prepared import Query, prepared
from sigtrack.store.spans import HISTORY_COLUMNS, histories

_BEFORE_ANY_EVENT = BEGINNING - timedelta(days=1)  # a commit can be dated 1970
_TYPES = {each.value: each for each in EventType}


def trails(
    items: Collection[ItemAsOf], as_of: datetime, types: tuple[EventType, ...] = ()
) -> dict[Ref, Trail]:
    """With events of those `types`, or else of all."""
    refs = [item.ref for item in items]
    past, events = pasts(refs, as_of), timelines(refs, types, _BEFORE_ANY_EVENT, as_of)
    return {
        item.ref: Trail(item, past[item.ref].spans, tuple(events.get(item.ref, ())))
        for item in items
    }


def pasts(refs: Iterable[Ref], as_of: datetime) -> dict[Ref, History]:
    """The spans that had begun by `as_of`, for each of the items that existed."""
    return {
        Ref(repo, number): history
        for repo, numbers in by_repo(refs)
        for number, history in histories(_spans(repo, numbers=numbers, at=as_of)).items()
    }


@prepared
def _spans(repo: str, *, numbers: Collection[int], at: datetime) -> Query:
    spans = models.Span.objects.filter(item__each_of=numbered(repo, numbers), start__lte=at)
    return spans.order_by("item", "end").values_list(*HISTORY_COLUMNS)


def timelines(
    refs: Iterable[Ref], types: tuple[EventType, ...], since: datetime, as_of: datetime
) -> dict[Ref, list[Event]]:
    found = defaultdict(list)
    for repo, numbers in by_repo(refs):
        rows = _events(repo, types, numbers=numbers, since=since, at=as_of)
        for number, at, kind, actor, subject, text in rows:
            found[repo, number].append(Event(instant(at), _TYPES[kind], actor, subject, text))
    return {Ref(*key): events for key, events in found.items()}


@prepared
def _events(
    repo: str,
    types: tuple[EventType, ...],
    *,
    numbers: Collection[int],
    since: datetime,
    at: datetime,
) -> Query:
    rows = models.Event.objects.filter(
        item__each_of=numbered(repo, numbers), at__gt=since, at__lte=at
    )
    wanted = (rows.filter(type__in=types) if types else rows).order_by("at", "position")
    return wanted.values_list("item__number", "at", "type", "actor", "subject", "text")


def last_active(logins: Collection[str], since: datetime, as_of: datetime) -> dict[str, datetime]:
    """By login in lower case, for those who did anything in that time, in any repository."""
    rows = models.Event.objects.annotate(login=Lower("actor")).filter(
        login__in={login.lower() for login in logins}, at__gt=since, at__lte=as_of
    )
    return dict(rows.values_list("login").annotate(last=Max("at")))
