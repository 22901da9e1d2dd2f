"""Find the time in which a milestone's work happened, for a release that has no schedule."""

from collections.abc import Sequence
from datetime import date

_SLOWEST_PACE = 0.1  # as a share of the pace in the middle half of the changes
_SHORTEST_MIDDLE_DAYS = 30  # or one busy day would set a pace that nothing else could match
_PAUSE_DAYS = 21  # a change that follows so soon is no stray
_QUIET_DAYS = 90  # after so long without a change, open items no longer mean that the work goes on


def working_period(
    changes: Sequence[date], today: date, *, has_open_work: bool
) -> tuple[date, date]:
    """Return the period's first and last day, given the day of each change, oldest first.

    It grows outwards from the middle half of the changes, as far as the work keeps some pace.
    """
    low, high = len(changes) // 4, len(changes) - 1 - len(changes) // 4
    middle_days = max((changes[high] - changes[low]).days, _SHORTEST_MIDDLE_DAYS)
    pace = _SLOWEST_PACE * (high - low + 1) / middle_days
    first, last = _reach(changes[low::-1], pace), _reach(changes[high:], pace)
    goes_on = has_open_work and (today - changes[-1]).days <= _QUIET_DAYS
    return first, today if goes_on else last


def _reach(days: Sequence[date], pace: float) -> date:
    """Return the last of `days` that belongs with the first."""
    last = max(range(len(days)), key=lambda n: n - pace * abs((days[n] - days[0]).days))
    while last + 1 < len(days) and abs((days[last + 1] - days[last]).days) <= _PAUSE_DAYS:
        last += 1
    return days[last]
