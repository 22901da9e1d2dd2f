"""Counting what was open, day by day."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from sigtrack.domain.times import end_of_day


def daily_instants(start: datetime, end: datetime) -> list[datetime]:
    """The end of each UTC day from `start`'s on; the last is `end` itself."""
    if end < start:
        return []
    days = range((end.date() - start.date()).days + 1)
    return [min(end_of_day(start.date() + timedelta(day)), end) for day in days]


def count_at(
    instants: Sequence[datetime], intervals: Iterable[tuple[datetime, datetime]]
) -> list[int]:
    """How many of the half-open intervals hold each of the sorted instants, in one sweep."""
    changes = [0] * (len(instants) + 1)
    for start, end in intervals:
        changes[bisect_left(instants, start)] += 1
        changes[bisect_left(instants, end)] -= 1
    return list(accumulate(changes[:-1]))
