"""Count how many pull requests of each kind merged in time, and score those counts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil, prod, sqrt
from types import MappingProxyType
from typing import NamedTuple

from sigtrack.domain.forecast.cases import WEEK, Run, noon_of

LEARNING_WEEKS = 52
RECORD_WEEKS = 26
_FEWEST_ALIKE = 20  # with fewer, a wider kind speaks
_FEWEST_CASES = 100  # to learn from, and to be judged on
_BANDS = 5


class Share(NamedTuple):
    cases: int
    merged: int
    kind: str = ""

    @property
    def rate(self) -> float:
        return self.merged / self.cases

    @property
    def chance(self) -> float:
        """Add half a case each way, since twenty in twenty is no certainty."""
        return (self.merged + 0.5) / (self.cases + 1)


# It has each kind, and each prefix of one. The empty prefix holds every case.
Table = Mapping[str, Share]


@dataclass(frozen=True, slots=True)
class Band:
    """A band holds the forecasts in one fifth of the range from 0 to 1."""

    forecasts: int
    said: float  # their mean
    happened: float


@dataclass(frozen=True)
class Record:
    """Each week's forecasts were made from the cases that had been decided by then."""

    days: int
    since: datetime
    until: datetime
    forecasts: int
    skill: float | None  # 1 is perfect, and 0 is no better than one rate for all
    bands: tuple[Band, ...]

    @property
    def doubt(self) -> str | None:
        """Say why the forecast has not earned a place on a page, if it has not."""
        if self.forecasts < _FEWEST_CASES:
            return "This repository has too few past pull requests to learn from."
        if self.skill is None or self.skill <= 0:
            return "Here the forecast has lately done no better than one rate for all."
        return None


class Cases:
    """This holds a repository's cases in some weeks, and whether each merged within `days`."""

    def __init__(self, runs: Iterable[Run], weeks: range, days: int) -> None:
        self._days = days
        self._cases: dict[int, Counter[str]] = {week: Counter() for week in weeks}
        self._merged: dict[int, Counter[str]] = {week: Counter() for week in weeks}
        due = {week: noon_of(week) + timedelta(days) for week in weeks}
        for kind, first, last, merged_at in runs:
            for week in range(max(first, weeks.start), min(last + 1, weeks.stop)):
                self._cases[week][kind] += 1
                if merged_at and merged_at <= due[week]:
                    self._merged[week][kind] += 1

    def tables(self, last_weeks: range) -> Iterator[Table]:
        """Yield the table of the year that ends with each of those weeks."""
        cases, merged = Counter[str](), Counter[str]()
        first = last_weeks.start - LEARNING_WEEKS + 1
        for week in range(first, last_weeks.stop):
            for total, weekly in ((cases, self._cases), (merged, self._merged)):
                total.update(weekly.get(week, ()))
                if week - LEARNING_WEEKS >= first:
                    total.subtract(weekly.get(week - LEARNING_WEEKS, ()))
            if week in last_weeks:
                yield _table(cases, merged)

    def record(self, weeks: range) -> Record:
        lag = weeks_to_decide(self._days)
        trials: list[tuple[float, Share]] = []
        tables = self.tables(range(weeks.start - lag, weeks.stop - lag))
        for week, table in zip(weeks, tables, strict=True):
            for kind, count in self._cases.get(week, Counter()).items():
                if share := share_of(kind, table):
                    trials.append((share.chance, Share(count, self._merged[week][kind])))
        whole = _sum(share for _, share in trials)
        error = sum(x.merged * (1 - p) ** 2 + (x.cases - x.merged) * p**2 for p, x in trials)
        # The one rate is the best possible in hindsight, so that the test is a hard one.
        plain_error = whole.merged * (1 - whole.rate) if whole.cases else 0
        return Record(
            days=self._days,
            since=noon_of(weeks.start),
            until=noon_of(weeks.stop - 1),
            forecasts=whole.cases,
            skill=round(1 - error / plain_error, 3) if plain_error else None,
            bands=tuple(_bands(trials)),
        )


def weeks_to_decide(days: int) -> int:
    return ceil(timedelta(days) / WEEK)


def share_of(kind: str, table: Table) -> Share | None:
    """Return what became of the narrowest kind that has enough cases."""
    if "" not in table or table[""].cases < _FEWEST_CASES:
        return None
    wider = (table.get(kind[:length]) for length in range(len(kind), -1, -1))
    return next(share for share in wider if share and share.cases >= _FEWEST_ALIKE)


def chance_of_all(chances: Sequence[float]) -> float:
    """Take the middle way between pull requests that are independent and ones that move as one."""
    weakest, *others = sorted(chances)
    return weakest * sqrt(prod(others))


def _table(cases: Counter[str], merged: Counter[str]) -> Table:
    totals: dict[str, list[int]] = {}
    for kind, count in cases.items():
        for length in range(len(kind) + 1):
            total = totals.setdefault(kind[:length], [0, 0])
            total[0] += count
            total[1] += merged[kind]
    return MappingProxyType({kind: Share(x, y, kind) for kind, (x, y) in totals.items()})


def _sum(shares: Iterable[Share]) -> Share:
    listed = list(shares)
    return Share(sum(x.cases for x in listed), sum(x.merged for x in listed))


def _bands(trials: Sequence[tuple[float, Share]]) -> Iterator[Band]:
    for band in range(_BANDS):
        its = [(p, x) for p, x in trials if min(int(p * _BANDS), _BANDS - 1) == band]
        if (whole := _sum(share for _, share in its)).cases:
            said = sum(p * share.cases for p, share in its) / whole.cases
            yield Band(whole.cases, round(said, 3), round(whole.rate, 3))
