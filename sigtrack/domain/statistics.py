"""Estimate percentiles of waits, some of which have not ended."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Duration:
    length: timedelta
    is_over: bool  # otherwise the wait was at least this long

    @property
    def in_days(self) -> "Percentile":
        return Percentile(_days(self), at_least=not self.is_over)


@dataclass(frozen=True, slots=True)
class Percentile:
    days: float
    at_least: bool  # too many still wait for it to be known exactly


def percentile(waits: Collection[Duration], rank: int) -> Percentile | None:
    """Use Kaplan and Meier's estimate, since leaving out unfinished waits flatters the figure."""
    ordered = sorted(waits, key=lambda wait: (wait.length, not wait.is_over))
    waiting, enough = 1.0, 1 - rank / 100 + _ROUNDING
    for index, wait in enumerate(ordered):
        if wait.is_over:
            waiting *= 1 - 1 / (len(ordered) - index)
        if waiting <= enough:
            return Percentile(_days(wait), at_least=False)
    return Percentile(_days(ordered[-1]), at_least=True) if ordered else None


def _days(wait: Duration) -> float:
    return round(wait.length / timedelta(days=1), 1)
