"""Watch the checks of pull requests that a failure would move: the approved and the snoozed."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from django.db.models import Q, QuerySet

from sigtrack.domain.entries import Snooze
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import FOREVER
from sigtrack.domain.triage.lanes import Lane
from sigtrack.sources.github.checks import Checks
from sigtrack.store import entries
from sigtrack.store.items.bins import bin_of
from sigtrack.store.items.by_ref import among
from sigtrack.store.items.save import read_items, save_items
from sigtrack.store.models import Item, Presence, Source


def watched(now: datetime) -> QuerySet[Item]:
    """Select the approved and the snoozed pull requests of every repository that is polled."""
    polled = Source.objects.filter(kind=Source.Kind.GITHUB, due_at__isnull=False)
    still_open = Presence.objects.filter(
        sig=ALL_SIGS, bin=bin_of(now, FOREVER), end=FOREVER, type=ItemType.PR
    )
    snoozes = [x.content for x in entries.in_force(now, Snooze) if x.content.until > now.date()]
    return Item.objects.filter(
        Q(spans__lane=Lane.APPROVED) | among(snooze.ref for snooze in snoozes),
        pk__in=still_open.values("item"),
        repo__in=polled.exclude(state=Source.State.FAILED).values("name"),
        fetched_at__isnull=False,
        spans__end=FOREVER,
    )


def next_batch(after: int, size: int, now: datetime) -> list[Item]:
    """Return the next in turn by primary key, so that a poll costs only one request."""
    rows = watched(now).only("repo", "number", "fetched_at", *Checks.__annotations__)
    return sorted(rows, key=lambda row: (row.pk <= after, row.pk))[:size]


def record(batch: list[Item], found: Mapping[Ref, Checks]) -> None:
    for row in batch:
        fresh = found.get(Ref(row.repo, row.number))
        held = {"checks": row.checks, "failing_jobs": tuple(row.failing_jobs), "tide": row.tide}
        if fresh and fresh != held:
            items = read_items(Item.objects.filter(repo=row.repo, number=row.number))
            save_items([replace(item, **fresh) for item in items], fetched_at=row.fetched_at)
