"""Work out how much of GitHub's quota the sync may use, and when the first sync will be done."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import ceil

_HOUR = timedelta(hours=1)
# The quota is the user's, and their other tools need some. A backfill leaves a little more, so
# that polls go on.
LEFT_BY_POLLS, LEFT_BY_BACKFILL = 0.2, 0.25
_DEAREST_REQUEST = 3  # in points of the quota


@dataclass(frozen=True)
class Quota:
    remaining: int
    limit: int
    resets_at: datetime

    def spare(self, share_to_leave: float) -> int:
        """Return the spare points, which are above zero if another request may be made."""
        return self.remaining - ceil(self.limit * share_to_leave) - _DEAREST_REQUEST + 1


@dataclass(frozen=True)
class Size:
    """A size counts either a repository's pull requests or its issues."""

    total: int
    labelled: int  # how many have the label of a SIG that is followed
    newest: tuple[datetime, ...]  # when the last few were opened

    def to_fetch(self, since: datetime, now: datetime) -> int:
        """Estimate how many to fetch: all labelled items, and the others opened after `since`.

        The others are taken to arrive at the rate of the newest.
        """
        recent = float(sum(at >= since for at in self.newest))
        if self.newest and recent == len(self.newest):
            recent *= (now - since) / max(now - min(self.newest), _HOUR)
        others = self.total - self.labelled
        return self.labelled + round(others * min(recent / (self.total or 1), 1))


@dataclass
class Backfill:
    """A backfill records how far one repository's first sync has got, and what that took."""

    expected: int = 0  # a number of items
    fetched: int = 0
    seconds: float = 0
    points: int = 0  # quota points spent

    @property
    def left(self) -> int:
        return max(self.expected - self.fetched, 0)


def finish_time(backfills: Collection[Backfill], quota: Quota, now: datetime) -> datetime | None:
    """Estimate the end, if the backfills take turns at the pace so far and wait for quota."""
    spare = max(quota.spare(LEFT_BY_BACKFILL), 0)
    hourly = replace(quota, remaining=quota.limit).spare(LEFT_BY_BACKFILL)
    if not (fetched := sum(each.fetched for each in backfills)):
        return None
    scale = sum(each.left for each in backfills) / fetched
    work = timedelta(seconds=ceil(scale * sum(each.seconds for each in backfills)))
    lacking = scale * sum(each.points for each in backfills) - spare
    if lacking <= 0 or hourly <= 0:
        return now + work
    whole_hours = ceil(lacking / hourly) - 1
    last_hours_work = work * ((lacking - whole_hours * hourly) / (lacking + spare))
    done = quota.resets_at + whole_hours * _HOUR + last_hours_work
    return max(now + work, done).replace(microsecond=0)
