"""Apply a page of a list, or the end of one, to a cursor, and word its progress for Status."""

from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.times import BEGINNING
from sigtrack.sources.github.listing import Listing
from sigtrack.store.models import Source
from sigtrack.sync.github import backfill, reconcile, subprojects, wanted
from sigtrack.sync.github.cursor import OVERLAP, SMALLEST_LIST, Cursor, OwnersQueue, Purpose, Scan

# GitHub's order by update has strays, so only a run of this many old items ends a scan.
_OLD_IN_A_ROW = SMALLEST_LIST

_ACTIVITIES = {
    Purpose.POLL: "Fetching changes",
    Purpose.OPEN_ITEMS: "Backfill 1 of 4: open items",
    Purpose.TRACKING_ISSUES: "Backfill 2 of 4: tracking issues",
    Purpose.RECENT_ITEMS: "Backfill 3 of 4: the last two cycles",
    Purpose.OLDER_ITEMS: "Backfill 4 of 4: older items",
    Purpose.RECONCILE: "Daily check of open items",
}


def plan_poll(cursor: Cursor, now: datetime) -> None:
    cursor.next_poll_at = now + timedelta(seconds=settings.SIGTRACK.file.polling.github_seconds)
    if cursor.watermark:
        # No label filter, or an item that loses the SIG's label would stay for ever.
        cursor.poll = Scan(purpose=Purpose.POLL, back_to=cursor.watermark - OVERLAP)


def take(source: Source, cursor: Cursor, scan: Scan, listing: Listing) -> None:
    if subprojects.is_subproject(source):
        subprojects.record_milestones(source, listing)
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
    elif subprojects.is_subproject(source):
        subprojects.want_plans(source, cursor, now)
    cursor.owners.is_released = True
    source.last_success_at = now
    backfill.record_coverage(source, cursor)


def progress_of_scan(scan: Scan, waiting: int) -> str:
    activity = _ACTIVITIES[scan.purpose]
    if not scan.listed:
        return activity
    done = max(scan.listed - waiting, 0)
    # A scan that stops at a date has no known end until it gets there.
    total = scan.listed if scan.is_listed else None if scan.back_to else scan.total
    return f"{activity}, {done:,} of {total:,}" if total else f"{activity}, {done:,} so far"


def progress_of_changes(waiting: int) -> str:
    activity = _ACTIVITIES[Purpose.POLL]
    return f"{activity}, {waiting:,} to go" if waiting else activity


def progress_of_owners(queue: OwnersQueue) -> str:
    activity = "Reading OWNERS files"
    return f"{activity}, {len(queue.paths):,} to go" if queue.paths else activity
