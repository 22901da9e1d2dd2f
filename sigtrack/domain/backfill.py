"""How much of GitHub's quota the sync may use, and when the first sync will be done."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import ceil

_HOUR = timedelta(hours=1)
# The quota is the user's, and their other tools need some. A backfill leaves a little more, so
# that polls go on.
LEFT_BY_POLLS, LEFT_BY_BACKFILL = 0.2, 0.25
_DEAREST_REQUEST = 3  # points


@dataclass(frozen=True)
class Quota:
    remaining: int
    limit: int
    resets_at: datetime

    def spare(self, share_to_leave: float) -> int:
        """Above zero if another request may be made."""
        return self.remaining - ceil(self.limit * share_to_leave) - _DEAREST_REQUEST + 1


@dataclass(frozen=True)
class Size:
    """Of a repository's pull requests, or of its issues."""

    total: int
    labelled: int  # for the SIGs that are followed
    newest: tuple[datetime, ...]  # when the last few were opened

    def to_fetch(self, since: datetime, now: datetime) -> int:
        """All that are labelled, and the others since then, at the rate of the newest."""
        recent = float(sum(at >= since for at in self.newest))
        if self.newest and recent == len(self.newest):
            recent *= (now - since) / max(now - min(self.newest), _HOUR)
        others = self.total - self.labelled
        return self.labelled + round(others * min(recent / (self.total or 1), 1))


@dataclass
class Backfill:
    """How far one repository's has got, and what that took."""

    expected: int = 0  # items
    fetched: int = 0
    seconds: float = 0
    points: int = 0  # of the quota

    @property
    def left(self) -> int:
        return max(self.expected - self.fetched, 0)


def finish_time(backfills: Collection[Backfill], quota: Quota, now: datetime) -> datetime | None:
    """They take turns, at the pace so far, and wait whenever the quota runs low."""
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
