"""What a repository's sync is doing, in the words of the status page."""

from sigtrack.sync.github.cursor import OwnersQueue, Purpose, Scan

ACTIVITIES = {
    Purpose.POLL: "Fetching changes",
    Purpose.OPEN_ITEMS: "Backfill 1 of 4: open items",
    Purpose.TRACKING_ISSUES: "Backfill 2 of 4: tracking issues",
    Purpose.RECENT_ITEMS: "Backfill 3 of 4: the last two cycles",
    Purpose.OLDER_ITEMS: "Backfill 4 of 4: older items",
    Purpose.RECONCILE: "Daily check of open items",
}


def of_scan(scan: Scan, waiting: int) -> str:
    activity = ACTIVITIES[scan.purpose]
    if not scan.listed:
        return activity
    done = max(scan.listed - waiting, 0)
    # A scan that stops at a date has no known end until it gets there.
    total = scan.listed if scan.is_listed else None if scan.back_to else scan.total
    return f"{activity}, {done:,} of {total:,}" if total else f"{activity}, {done:,} so far"


def of_changes(waiting: int) -> str:
    activity = ACTIVITIES[Purpose.POLL]
    return f"{activity}, {waiting:,} to go" if waiting else activity


def of_owners(queue: OwnersQueue) -> str:
    activity = "Reading OWNERS files"
    return f"{activity}, {len(queue.paths):,} to go" if queue.paths else activity
