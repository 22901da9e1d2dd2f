"""Project how much will be open at code freeze, if the coming days are like the recent ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import dropwhile
from math import ceil, floor, sqrt
from statistics import NormalDist, fmean, variance

from sigtrack.domain.burndown.series import Day, daily_instants
from sigtrack.domain.times import end_of_day

WINDOW_DAYS = 28
FEWEST_DAYS = 14
FEWEST_CHANGES = 10
_DEVIATIONS = NormalDist().inv_cdf(0.9)  # a tenth lies beyond each end of an 80% range


@dataclass(frozen=True, slots=True)
class ProjectedRange:
    at: datetime
    low: int
    high: int


@dataclass(frozen=True)
class Projection:
    """A projection has either `at_freeze` and what it rests on, or the reason it is `withheld`."""

    withheld: str | None = None
    at_freeze: ProjectedRange | None = None
    band: tuple[ProjectedRange, ...] = ()  # from the last day to the freeze
    days: int | None = None
    arrivals: int | None = None
    departures: int | None = None


def project(days: Sequence[Day] | None, freeze: datetime | None) -> Projection:
    if freeze is None:
        return Projection("No code freeze is scheduled")
    if not days:
        return Projection("There is no data for this cycle")
    now = days[-1]
    if now.at >= freeze:
        return Projection("Code freeze has passed")
    recent = _whole_days_in_use(days)[-WINDOW_DAYS:]
    if len(recent) < FEWEST_DAYS:
        return Projection(f"Needs {FEWEST_DAYS} days of data, and has {len(recent)}")
    arrivals = sum(day.added for day in recent)
    departures = sum(day.finished + day.pushed_out for day in recent)
    if (changes := arrivals + departures) < FEWEST_CHANGES:
        return Projection(
            f"Needs {FEWEST_CHANGES} changes in {len(recent)} days, and has {changes}"
        )

    net = [day.added - day.finished - day.pushed_out for day in recent]
    drift = fmean(net)
    # A steady month is luck: independent arrivals and departures would vary at least this much.
    spread = max(variance(net), changes / len(recent))

    def range_at(at: datetime) -> ProjectedRange:
        ahead = (at - now.at) / timedelta(days=1)
        # The second term is the doubt about the drift itself, which is only an estimate.
        margin = _DEVIATIONS * sqrt(spread * (ahead + ahead**2 / len(recent)))
        middle = max(now.remaining + drift * ahead, 0)
        return ProjectedRange(at, max(floor(middle - margin), 0), ceil(middle + margin))

    band = tuple(map(range_at, sorted({now.at, *daily_instants(now.at, freeze)})))
    return Projection(None, band[-1], band, len(recent), arrivals, departures)


def _whole_days_in_use(days: Sequence[Day]) -> list[Day]:
    """Days before the milestone held anything, and one still running, would dilute the rates."""
    in_use = dropwhile(lambda day: not (day.scope or day.added or day.pushed_out), days)
    return [day for day in in_use if day.at == end_of_day(day.at.date())]
