"""Noticing a renamed or deleted label: GitHub rewrites past events, and updates no item."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from sigtrack.domain.items import EventType, Item
from sigtrack.store import models
from sigtrack.store.items.by_ref import among
from sigtrack.store.models import Event


def lost_names(fresh: Sequence[Item]) -> set[str]:
    """Return the labels that an item's timeline has lost, although a timeline only grows."""
    now = {(item.number, event.subject) for item in fresh for event in item.events}
    stored = models.Item.objects.filter(among(item.ref for item in fresh))
    labelings = _labelings().filter(item__in=stored).exclude(subject="")
    before = set(labelings.values_list("item__number", "subject"))
    return {name for _, name in before - now}


def ever_on(repo: str, names: Collection[str]) -> set[int]:
    events = _labelings().filter(item__repo=repo, item__gone_at=None, subject__in=names)
    return set(events.values_list("item__number", flat=True))


def _labelings() -> QuerySet[Event]:
    return Event.objects.filter(type__in=(EventType.LABELED, EventType.UNLABELED))
