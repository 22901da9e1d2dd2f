"""Pass over the open items each day, to find the changes that leave `updatedAt` alone.

That is cross-references, check results, renamed labels, and items deleted or transferred.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from django.db.models import QuerySet

from sigtrack.domain.items import State
from sigtrack.store.items.save import read_items, save_items
from sigtrack.store.models import Item, Source, WantedItem
from sigtrack.store.repos import sigs_to_fetch
from sigtrack.sync.github import wanted
from sigtrack.sync.github.cursor import Cursor, Purpose, Scan

INTERVAL = timedelta(days=1)

# More items than both of these vanishing at once is a fault on GitHub's side or in the token.
_PLAUSIBLE_COUNT = 5
_PLAUSIBLE_SHARE = 0.1


def begin(source: Source, cursor: Cursor, now: datetime) -> None:
    wanted.want(source, list(_open_items(source).values_list("number", flat=True)))
    wanted.retry(source, WantedItem.State.SET_ASIDE)
    wanted.retry(source, WantedItem.State.MISSING)
    cursor.scans += [Scan(purpose=Purpose.RECONCILE, sig=sig) for sig in sigs_to_fetch(source.name)]
    cursor.owners.needs_refresh, cursor.owners.is_released = True, False
    cursor.next_reconcile_at = now + INTERVAL


def mark_gone(source: Source, now: datetime) -> None:
    missing = source.wanted.filter(state=WantedItem.State.MISSING).values("number")
    vanished = Item.objects.filter(repo=source.name, number__in=missing, gone_at=None)
    count, held = vanished.count(), _open_items(source).count()
    source.findings = []
    if count > max(_PLAUSIBLE_COUNT, held * _PLAUSIBLE_SHARE):
        source.findings = [
            f"GitHub no longer has {count:,} items, of {held:,} open. That is implausible, so "
            "they stay in the reports. Check that the token can read the repository."
        ]
    else:
        save_items([replace(item, gone_at=now) for item in read_items(vanished)])


def _open_items(source: Source) -> QuerySet[Item]:
    return Item.objects.filter(repo=source.name, state=State.OPEN, gone_at=None)
