"""Work out which scans a repository still needs, and what the finished ones have covered."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.backfill import Backfill
from sigtrack.domain.items import ItemType
from sigtrack.domain.schedule import current_release
from sigtrack.domain.sigs import ALL_SIGS, sig_label
from sigtrack.domain.times import BEGINNING
from sigtrack.sources.github.listing import Listing
from sigtrack.store.files import releases
from sigtrack.store.models import Coverage, Source
from sigtrack.store.repos import sigs_to_fetch
from sigtrack.sync.github.cursor import Cursor, Purpose, Scan

_TWO_CYCLES = timedelta(weeks=36)


def plan(repo: str, cursor: Cursor) -> None:
    """Queue the scans that are neither done nor queued, as when a SIG is added."""
    known = {*cursor.finished, *(scan.key for scan in cursor.scans)}
    cursor.scans += [scan for scan in _stages(repo) if scan.key not in known]
    cursor.scans.sort(key=lambda scan: scan.purpose)


def previous_cycle_start(now: datetime) -> datetime:
    schedules = {release: r.content for release, r in releases.schedules(now).items()}
    current = current_release(schedules.values(), now)
    previous = schedules.get(current + -1) if current else None
    return (previous and previous.starts) or now - _TWO_CYCLES


def labels_to_fetch(repo: str) -> list[str]:
    return [sig_label(sig) for sig in sigs_to_fetch(repo) if sig != ALL_SIGS]


def estimate(repo: str, listing: Listing) -> Backfill:
    """Estimate the first sync from a listing that has the sizes of `labels_to_fetch`."""
    since = previous_cycle_start(listing.at)
    counts = {kind: size.to_fetch(since, listing.at) for kind, size in listing.sizes.items()}
    if repo == settings.SIGTRACK.enhancements_repo:
        counts[ItemType.ISSUE] = listing.sizes[ItemType.ISSUE].total
    return Backfill(expected=sum(counts.values()))


def record_coverage(source: Source, cursor: Cursor) -> None:
    """Record what is complete. An item that was open is either still open or updated since."""
    assert cursor.watermark
    recent = cursor.finished.get(Scan(purpose=Purpose.RECENT_ITEMS).key)
    for sig in sigs_to_fetch(source.name):
        opened = cursor.finished.get(Scan(purpose=Purpose.OPEN_ITEMS, sig=sig).key)
        if opened is None:
            continue
        is_whole = Scan(purpose=Purpose.OLDER_ITEMS, sig=sig).key in cursor.finished
        since = BEGINNING if is_whole else min(opened, recent or opened)
        Coverage.objects.update_or_create(
            source=source,
            repo=source.name,
            sig=sig,
            defaults={"since": since, "through": cursor.watermark},
        )
    source.coverage.update(through=cursor.watermark)


def _stages(repo: str) -> Iterator[Scan]:
    for sig in sigs_to_fetch(repo):
        yield Scan(purpose=Purpose.OPEN_ITEMS, sig=sig)
        yield Scan(purpose=Purpose.OLDER_ITEMS, sig=sig)
    if repo == settings.SIGTRACK.enhancements_repo:
        yield Scan(purpose=Purpose.TRACKING_ISSUES, after={ItemType.ISSUE: None})
    yield Scan(purpose=Purpose.RECENT_ITEMS)
