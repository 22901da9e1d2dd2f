"""Bins let an index find the intervals near a moment.

An index on an interval's ends can bound only one of them, and so would read all of history on the
other side. So each interval is filed by its rough length and by when it starts. One that is no
longer than its bin is wide can reach only into the next bin.
"""

from datetime import datetime, timedelta

_WIDTHS = [timedelta(days=4**power).total_seconds() for power in range(1, 7)]
_ENDLESS = -1  # longer than every width, as is one that has not ended


def bin_of(start: datetime, end: datetime) -> int:
    length = (end - start).total_seconds()
    for level, width in enumerate(_WIDTHS):
        if length <= width:
            return _number(level, int(start.timestamp() // width))
    return _ENDLESS


def bins_between(since: datetime, until: datetime) -> list[int]:
    """Return the bins that may hold an interval which touches [since, until]."""
    found = [_ENDLESS]
    for level, width in enumerate(_WIDTHS):
        first, last = (int(moment.timestamp() // width) for moment in (since, until))
        found += (_number(level, place) for place in range(first - 1, last + 1))
    return found


def _number(level: int, place: int) -> int:
    return place * len(_WIDTHS) + level
