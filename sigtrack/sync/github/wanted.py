"""Keep track of the items of a repository whose details are still to be fetched."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from django.db.models import QuerySet

from sigtrack.domain import items as domain
from sigtrack.domain.items import EventType, ItemType
from sigtrack.sources.github.details import Broken, FetchedItem, NotFound, Result
from sigtrack.sources.github.listing import ListedItem
from sigtrack.store.items.by_ref import among
from sigtrack.store.items.save import batched, save_items
from sigtrack.store.keps import links
from sigtrack.store.models import Event, Item, Source, WantedItem

FAILURES_TO_SET_ASIDE = 3

# Times are whole seconds and replicas lag, so a copy taken this soon after a change may lack it.
_SETTLING_TIME = timedelta(minutes=1)


def pending(source: Source) -> QuerySet[WantedItem]:
    return source.wanted.filter(state=WantedItem.State.PENDING)


def next_batch(source: Source, size: int, issue_weight: float) -> list[WantedItem]:
    """Choose the next items. One that has failed goes last and alone, so it fails no others."""
    rows = list(pending(source).order_by("-urgent", "failures", "pk")[: int(size / issue_weight)])
    sound = [row for row in rows if not row.failures] if rows and not rows[0].failures else rows[:1]
    weights = accumulate(issue_weight if row.is_issue else 1 for row in sound)
    return [row for row, weight in zip(sound, weights, strict=True) if weight <= size]


def want(
    source: Source, numbers: Collection[int], *, urgent: bool = False, are_issues: bool = False
) -> None:
    """Ask for items. One that was set aside or is missing waits for `retry`."""
    for batch in batched(numbers):
        rows = [
            WantedItem(source=source, number=number, urgent=urgent, is_issue=are_issues)
            for number in batch
        ]
        WantedItem.objects.bulk_create(rows, ignore_conflicts=True)
        if urgent:
            pending(source).filter(number__in=batch).update(urgent=True)


def want_changed(
    source: Source, kind: ItemType, listed: Sequence[ListedItem], at: datetime, *, urgent: bool
) -> None:
    stored = Item.objects.filter(repo=source.name, number__in=[entry.number for entry in listed])
    held = {row.number: row for row in stored.only("number", "updated_at", "fetched_at", "gone_at")}
    changed = [entry.number for entry in listed if _is_stale(held.get(entry.number), entry, at)]
    # GitHub lists them, so they are not missing.
    source.wanted.filter(number__in=changed, state=WantedItem.State.MISSING).delete()
    want(source, changed, urgent=urgent, are_issues=kind is ItemType.ISSUE)


def want_linked(current: Source, now: datetime) -> None:
    """Ask each polled repository for its pull requests that a KEP links and we lack."""
    unfetched = links.unfetched()
    for source in Source.objects.filter(kind=Source.Kind.GITHUB, due_at__isnull=False):
        numbers = {ref.number for ref in unfetched if ref.repo == source.name}
        if new := numbers - set(source.wanted.values_list("number", flat=True)):
            want(source, sorted(new, reverse=True))
            resting = Source.objects.filter(pk=source.pk, state=Source.State.CURRENT)
            resting.exclude(pk=current.pk).update(state=Source.State.SYNCING, due_at=now)


def retry(source: Source, state: WantedItem.State) -> None:
    """Give each item in that state one more try."""
    source.wanted.filter(state=state).update(state=WantedItem.State.PENDING, urgent=False)


def record(batch: Sequence[WantedItem], results: Sequence[Result]) -> None:
    rows = {row.number: row for row in batch}
    if fetched := [result for result in results if isinstance(result, FetchedItem)]:
        items = [result.item for result in fetched]
        renamed = _lost_labels(items)
        save_items(items, fetched_at=fetched[0].at)
        WantedItem.objects.filter(pk__in=[rows[result.number].pk for result in fetched]).delete()
        if renamed:
            want(batch[0].source, _ever_labelled(items[0].repo, renamed))
    for result in results:
        row = rows[result.number]
        match result:
            case NotFound():  # only a second such answer counts
                if row.not_found_once:
                    row.state = WantedItem.State.MISSING
                row.not_found_once = True
                row.save()
            case Broken(reason=reason):
                row.failures += 1
                row.error = reason
                if row.failures >= FAILURES_TO_SET_ASIDE:
                    row.state = WantedItem.State.SET_ASIDE
                row.save()


def _is_stale(row: Item | None, listed: ListedItem, now: datetime) -> bool:
    if row is None or row.gone_at:
        return True
    if row.updated_at != listed.updated_at:
        return row.updated_at < listed.updated_at
    if row.fetched_at is None:  # an archive's copy may lack the timeline
        return True
    return row.fetched_at < min(now, row.updated_at + _SETTLING_TIME)


def _lost_labels(fresh: Sequence[domain.Item]) -> set[str]:
    """Find the renamed and deleted labels. GitHub rewrites past events, and updates no item."""
    now = {(item.number, event.subject) for item in fresh for event in item.events}
    stored = Item.objects.filter(among(item.ref for item in fresh))
    labelings = _labelings().filter(item__in=stored).exclude(subject="")
    before = set(labelings.values_list("item__number", "subject"))
    return {name for _, name in before - now}


def _ever_labelled(repo: str, names: Collection[str]) -> set[int]:
    events = _labelings().filter(item__repo=repo, item__gone_at=None, subject__in=names)
    return set(events.values_list("item__number", flat=True))


def _labelings() -> QuerySet[Event]:
    return Event.objects.filter(type__in=(EventType.LABELED, EventType.UNLABELED))
