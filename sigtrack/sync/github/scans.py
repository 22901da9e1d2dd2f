"""What a page of a list, and the end of one, do to a repository's cursor."""

from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.times import BEGINNING
from sigtrack.sources.github.listing import Listing
from sigtrack.store.models import Source
from sigtrack.sync.github import backfill, reconcile, wanted
from sigtrack.sync.github.cursor import OVERLAP, SMALLEST_LIST, Cursor, Purpose, Scan

# GitHub's order by update has strays, so only a run of this many old items ends a scan.
_OLD_IN_A_ROW = SMALLEST_LIST


def plan_poll(cursor: Cursor, now: datetime) -> None:
    cursor.next_poll_at = now + timedelta(seconds=settings.SIGTRACK.file.polling.github_seconds)
    if cursor.watermark:
        # No label filter, or an item that loses the SIG's label would stay for ever.
        cursor.poll = Scan(purpose=Purpose.POLL, back_to=cursor.watermark - OVERLAP)


def take(source: Source, cursor: Cursor, scan: Scan, listing: Listing) -> None:
    if scan.began_at is None:
        scan.began_at = listing.at
        scan.total = sum(page.total for page in listing.pages.values())
        if scan.purpose is Purpose.RECENT_ITEMS:
            scan.back_to = backfill.previous_cycle_start(listing.at)
    for kind, page in listing.pages.items():
        back_to = scan.back_to or BEGINNING
        listed = [item for item in page.items if item.updated_at >= back_to]
        last = page.items[-_OLD_IN_A_ROW:]
        is_past = len(last) == _OLD_IN_A_ROW and all(x.updated_at < back_to for x in last)
        wanted.want_changed(source, kind, listed, listing.at, urgent=scan is cursor.poll)
        scan.listed += len(listed)
        if page.next_cursor and not is_past:
            scan.after[kind] = page.next_cursor
        else:
            del scan.after[kind]


def finish(source: Source, cursor: Cursor, scan: Scan, now: datetime) -> None:
    assert scan.began_at
    if scan is cursor.poll:
        # What changed while the scan ran is left for the next one.
        cursor.poll, cursor.watermark, cursor.just_polled = None, scan.began_at, True
    else:
        cursor.scans.remove(scan)
        if scan.purpose is Purpose.RECONCILE:
            reconcile.mark_gone(source, scan.began_at)
        else:
            cursor.finished[scan.key] = scan.back_to or scan.began_at
    if source.name == settings.SIGTRACK.enhancements_repo:
        wanted.want_linked(source, now)
    cursor.owners.is_released = True
    source.last_success_at = now
    backfill.record_coverage(source, cursor)
