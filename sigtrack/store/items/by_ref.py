"""Particular items, by their references."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from sigtrack.domain.history.replay import History, ItemAsOf, ItemHistory
from sigtrack.domain.items import Event, EventType, Files, Ref
from sigtrack.domain.times import BEGINNING
from sigtrack.store import models
from sigtrack.store.items.spans import to_histories, to_items
from sigtrack.store.items.visibility import not_hidden

_BEFORE_ANY_EVENT = BEGINNING - timedelta(days=1)  # a commit can be dated 1970


def among(refs: Iterable[Ref]) -> Q:
    """For any table that has a repository and a number."""
    numbers = defaultdict(list)
    for repo, number in refs:
        numbers[repo].append(number)
    matching = Q(pk__in=[])
    for repo, its_numbers in numbers.items():
        matching |= Q(repo=repo, number__among=its_numbers)
    return matching


def items_as_of(refs: Collection[Ref], as_of: datetime) -> dict[Ref, ItemAsOf]:
    """Those of the items that we hold and that existed."""
    found = to_items(_spans(refs, as_of).filter(end__gt=as_of), as_of) if refs else ()
    return {item.ref: item for item in found}


def histories(refs: Collection[Ref], as_of: datetime) -> dict[Ref, History]:
    """The spans that had begun by `as_of`, for each of the items that existed."""
    return to_histories(_spans(refs, as_of)) if refs else {}


def timelines(
    refs: Collection[Ref], types: Collection[EventType], since: datetime, as_of: datetime
) -> dict[Ref, list[Event]]:
    """With events of those `types`, or else of all."""
    if not refs:
        return {}
    items = _items(refs).values_list("pk", "repo", "number")
    ref_of = {pk: Ref(repo, number) for pk, repo, number in items}
    events = models.Event.objects.filter(item__id__among=ref_of, at__gt=since, at__lte=as_of)
    wanted = (events.filter(type__in=types) if types else events).order_by("at", "position")
    found = defaultdict(list)
    for pk, at, kind, actor, subject, text in wanted.values_list(
        "item", "at", "type", "actor", "subject", "text"
    ):
        found[ref_of[pk]].append(Event(at, EventType(kind), actor, subject, text))
    return dict(found)


def with_histories(
    items: Collection[ItemAsOf], as_of: datetime, types: Collection[EventType] = ()
) -> dict[Ref, ItemHistory]:
    refs = [item.ref for item in items]
    past, events = histories(refs, as_of), timelines(refs, types, _BEFORE_ANY_EVENT, as_of)
    return {
        item.ref: ItemHistory(item, past[item.ref].spans, tuple(events.get(item.ref, ())))
        for item in items
    }


def held(refs: Collection[Ref]) -> set[Ref]:
    rows = _shown(refs).values_list("repo", "number") if refs else ()
    return {Ref(repo, number) for repo, number in rows}


def changed_files(refs: Collection[Ref]) -> dict[Ref, Files]:
    """Today's, whatever the date."""
    rows = _shown(refs).values_list("repo", "number", "files", "changed_files") if refs else ()
    return {
        Ref(repo, number): Files(tuple(paths), bool(paths) and len(paths) >= (count or 0))
        for repo, number, paths, count in rows
    }


def descriptions(refs: Collection[Ref]) -> dict[Ref, str]:
    """Today's, whatever the date."""
    rows = _shown(refs).values_list("repo", "number", "body") if refs else ()
    return {Ref(repo, number): body for repo, number, body in rows}


def _items(refs: Iterable[Ref]) -> QuerySet[models.Item]:
    return models.Item.objects.filter(among(refs))


def _shown(refs: Iterable[Ref]) -> QuerySet[models.Item]:
    return _items(refs).filter(not_hidden())


def _spans(refs: Iterable[Ref], as_of: datetime) -> QuerySet[models.Span]:
    return models.Span.objects.filter(item__each_of=_items(refs), start__lte=as_of)
