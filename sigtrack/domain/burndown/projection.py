"""Project how many pull requests will be open at a deadline.

Over past stretches of the same length, some share of those that were open stayed open, and some
number came and stayed. They are the recent stretches, and those that led up to earlier releases.
"""

from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import dropwhile, pairwise
from math import sqrt
from statistics import NormalDist, fmean

from sigtrack.domain.burndown.series import daily_instants
from sigtrack.domain.schedule import Deadline, Phase

EARLIER_RELEASES = 2
FEWEST_DAYS = 14
FEWEST_CHANGES = 10
_RECENT_STRETCHES = 28
_EARLIER_STRETCHES = 42
_FEWEST_STRETCHES = 7
_TRUST = 0.7  # the rest of the weight goes to "no change"
_BUNCHING = 1.4  # work comes and goes in batches, so it varies more than independent items would
_SWEEP = 0.25  # the deviation, as a share of what is open, from one decision that moves many
_DEVIATIONS = NormalDist().inv_cdf(0.9)  # a tenth lies beyond each end of an 80% range

# What was open at the end of each of some consecutive days.
Days = Sequence[Set[Hashable]]


@dataclass(frozen=True, slots=True)
class ProjectedRange:
    at: datetime
    low: int
    high: int
    expected: int


@dataclass(frozen=True)
class Projection:
    """A projection has either `at_freeze` and what it rests on, or the reason it is `withheld`."""

    withheld: str | None = None
    at_freeze: ProjectedRange | None = None
    band: tuple[ProjectedRange, ...] = ()  # from the last day to the deadline
    days: int | None = None
    arrivals: int | None = None
    departures: int | None = None
    deadline: Phase | None = None


def project(days: Days, earlier: Sequence[Days], now: datetime, deadline: Deadline) -> Projection:
    """The last of `days` is now. Each of `earlier` ends at its own release's deadline."""
    ahead = max(round((deadline.at - now) / timedelta(days=1)), 1)
    histories = [
        _in_use(days)[-ahead - _RECENT_STRETCHES :],
        *(_in_use(each)[-ahead - _EARLIER_STRETCHES :] for each in earlier),
    ]
    if (longest := max(map(len, histories))) < FEWEST_DAYS:
        return Projection(f"Needs {FEWEST_DAYS} days of data, and has {longest}")
    steps = [pair for each in histories for pair in pairwise(each)]
    arrivals, departures = sum(len(b - a) for a, b in steps), sum(len(a - b) for a, b in steps)
    if (changes := arrivals + departures) < FEWEST_CHANGES:
        return Projection(f"Needs {FEWEST_CHANGES} changes in {len(steps)} days, and has {changes}")

    left, (stay, come) = len(days[-1]), _rates(histories, ahead, longest - _FEWEST_STRETCHES)
    change = _TRUST * (left * stay + come - left)
    variance = _BUNCHING * (left * stay * (1 - stay) + come) + (_SWEEP * left) ** 2

    def range_at(at: datetime) -> ProjectedRange:
        part = (at - now) / timedelta(ahead)
        middle, margin = max(left + change * part, 0), _DEVIATIONS * sqrt(variance * part)
        low, high = max(round(middle - margin), 0), round(middle + margin)
        return ProjectedRange(at, low, high, round(middle))

    band = tuple(map(range_at, sorted({now, *daily_instants(now, deadline.at)})))
    return Projection(None, band[-1], band, len(steps), arrivals, departures, deadline.name)


def _in_use(days: Days) -> Days:
    """Days before the milestone held anything would dilute the rates."""
    return list(dropwhile(lambda day: not day, days))


def _rates(histories: Sequence[Days], ahead: int, longest: int) -> tuple[float, float]:
    """Return the share that is still open after so many days, and how many more then are."""
    length = min(ahead, longest)
    stretches = [pair for each in histories for pair in zip(each, each[length:], strict=False)]
    stay = sum(len(a & b) for a, b in stretches) / sum(len(a) for a, _ in stretches)
    come = fmean(len(b - a) for a, b in stretches)
    # Where the history is shorter than the time ahead, its stretches follow one another.
    times = ahead / length
    return stay**times, come * (times if stay == 1 else (1 - stay**times) / (1 - stay))
