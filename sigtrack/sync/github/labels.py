"""Noticing a renamed or deleted label: GitHub rewrites past events, and updates no item."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from sigtrack.domain.items import EventType, Item
from sigtrack.store.models import Event
from sigtrack.store.named import by_repo, numbered


def lost_names(fresh: Sequence[Item]) -> set[str]:
    """Those in an item's stored timeline and not in its new one, which otherwise only grows."""
    now = {(item.number, event.subject) for item in fresh for event in item.events}
    before = {
        row
        for repo, numbers in by_repo(item.ref for item in fresh)
        for row in _labelings()
        .filter(item__in=numbered(repo, numbers))
        .exclude(subject="")
        .values_list("item__number", "subject")
    }
    return {name for _, name in before - now}


def ever_on(repo: str, names: Collection[str]) -> set[int]:
    events = _labelings().filter(item__repo=repo, item__gone_at=None, subject__in=names)
    return set(events.values_list("item__number", flat=True))


def _labelings() -> QuerySet[Event]:
    return Event.objects.filter(type__in=(EventType.LABELED, EventType.UNLABELED))
