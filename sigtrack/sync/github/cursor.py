"""A cursor says where the sync of one repository stands.

It is stored as JSON on the source's row.
"""

from datetime import datetime, timedelta
from enum import IntEnum

from pydantic import BaseModel, Field

from sigtrack.domain.backfill import Backfill
from sigtrack.domain.items import ItemType
from sigtrack.domain.sigs import ALL_SIGS, sig_label
from sigtrack.domain.times import BEGINNING
from sigtrack.sources.github.listing import ListOrder

# GitHub's nested queries hold at about this many pull requests, and time out at 100.
BATCH_SIZE = 25
PATHS_PER_REQUEST = 100
REPOS_PER_REQUEST = 50
CHECKS_PER_REQUEST = 100
SMALLEST_LIST = 10

# GitHub's lists can lag behind a change, so a poll reads back this far past the watermark.
OVERLAP = timedelta(minutes=10)


# A query that times out costs extra points for this long.
_TIMEOUT_REMEMBERED = timedelta(hours=1)


class Batching(BaseModel):
    """A request's size shrinks on a timeout, and grows back to below the size that failed."""

    size: int | None = None  # None for as much as is allowed
    ceiling: int | None = None
    ceiling_until: datetime = BEGINNING

    def within(self, most: int) -> int:
        return min(self.size or most, most)

    def worked(self, most: int, now: datetime) -> None:
        size = self.within(most)
        ceiling = (now < self.ceiling_until and self.ceiling) or most
        self.size = min(size + max(size // 4, 1), ceiling)

    def timed_out(self, asked: int, most: int, now: datetime, least: int = 1) -> None:
        if asked >= self.within(most):  # a smaller one says little about what is too much
            self.ceiling = max(asked * 3 // 4, least)
            self.ceiling_until = now + _TIMEOUT_REMEMBERED
        self.size = max(min(asked // 2, self.within(most)), least)

    def acquit(self) -> None:
        """Forget the failed size, which was not to blame if even a single item fails."""
        self.ceiling = None


class Purpose(IntEnum):
    """The purposes are in order of urgency, so that the pages fill early."""

    POLL = 0
    OPEN_ITEMS = 1
    TRACKING_ISSUES = 2
    RECENT_ITEMS = 3
    OLDER_ITEMS = 4
    RECONCILE = 5


class Scan(BaseModel):
    """A scan is one pass over a list of items, newest first."""

    purpose: Purpose
    sig: str = ALL_SIGS
    back_to: datetime | None = None  # stop at items last updated before this
    # The next cursor for each type that has pages left.
    after: dict[ItemType, str | None] = Field(default_factory=lambda: dict.fromkeys(ItemType))
    began_at: datetime | None = None  # by GitHub's clock
    listed: int = 0
    total: int = 0

    @property
    def key(self) -> str:
        return f"{self.purpose.name.lower()}:{self.sig}"

    @property
    def is_listed(self) -> bool:
        return not self.after

    @property
    def order(self) -> ListOrder:
        """Prefer creation order, which does not shift, unless the scan must stop at a date."""
        by_update = self.purpose in (Purpose.POLL, Purpose.RECENT_ITEMS)
        return ListOrder.UPDATED if by_update else ListOrder.CREATED

    @property
    def label(self) -> str | None:
        return None if self.sig == ALL_SIGS else sig_label(self.sig)

    @property
    def open_only(self) -> bool:
        return self.purpose in (Purpose.OPEN_ITEMS, Purpose.RECONCILE)


class OwnersQueue(BaseModel):
    """The queue holds the OWNERS files that are still to be asked for."""

    paths: list[str] = []
    needs_refresh: bool = True  # ask for all of them again
    is_released: bool = False  # a scan has ended, so they go before the next one
    has_gaps: bool = False  # some were given up on
    batching: Batching = Field(default_factory=Batching)
    failures: int = 0  # of lone paths, in a row

    @property
    def batch(self) -> list[str]:
        return self.paths[: self.batching.within(PATHS_PER_REQUEST)]


class Cursor(BaseModel):
    # Every change before this is stored, or is left to the backfill. By GitHub's clock.
    watermark: datetime | None = None
    poll: Scan | None = None
    next_poll_at: datetime = BEGINNING
    next_reconcile_at: datetime | None = None

    scans: list[Scan] = []  # the backfill and the reconcile, the running one first
    # For each finished scan of the backfill, how far back it reached.
    finished: dict[str, datetime] = {}
    owners: OwnersQueue = Field(default_factory=OwnersQueue)
    plans: list[int] = []  # a subproject's issues that are fetched with their earlier versions

    backfill: Backfill | None = None  # until it is done
    wants_checks: bool = False  # of every repository's approved pull requests
    checked_up_to: int = 0  # the primary key at which that goes on

    details: Batching = Field(default_factory=Batching)
    lists: Batching = Field(default_factory=Batching)
    repos: Batching = Field(default_factory=Batching)
    checks: Batching = Field(default_factory=Batching)
    # An issue has no files, commits, reviews or checks. Once a batch times out, it counts in full.
    issue_weight: float = 0.5
    just_polled: bool = False
    times_throttled: int = 0  # in a row
    items_broken: int = 0  # different ones, since an item last arrived

    def is_resting(self, now: datetime) -> bool:
        """Tell whether the repository has nothing to do but its next poll."""
        is_busy = self.poll or self.scans or (self.next_reconcile_at or now) <= now
        return self.watermark is not None and not is_busy
