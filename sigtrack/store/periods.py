"""Time cut into periods, so that a page reads only the items that were alive near its date.

An index on an interval's two ends can bound only one of them, and so scans half of all history.
Instead each closed item is listed under every period in which it was open or active, and each item
that is still open under ONGOING.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sigtrack.domain.history import Span
from sigtrack.domain.items import State

ONGOING = -1
_LENGTH = timedelta(weeks=2).total_seconds()


def period_of(moment: datetime) -> int:
    return int(moment.timestamp() // _LENGTH)


def periods_between(start: datetime, end: datetime) -> range:
    return range(period_of(start), period_of(end) + 1)


def periods_of_item(spans: tuple[Span, ...], activity: Iterable[datetime]) -> set[int]:
    if spans[-1].snapshot.state is State.OPEN:
        return {ONGOING}
    periods = {period_of(moment) for moment in activity}
    for span in spans:
        is_open = span.snapshot.state is State.OPEN
        periods.update(periods_between(span.start, span.end if is_open else span.start))
    return periods
