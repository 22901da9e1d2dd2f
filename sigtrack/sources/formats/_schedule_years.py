"""Placing a release cycle in time, since many schedules leave out the year."""

import re
from datetime import date, timedelta
from statistics import median_low

from sigtrack.domain.releases import Release
from sigtrack.sources.formats._dates import WrittenDay
from sigtrack.sources.formats._findings import Findings

_HALF_A_CYCLE = timedelta(weeks=8)
# A schedule is written at most a year ahead, but may be edited long afterwards.
_YEARS_FROM_COMMIT = range(-20, 2)


def find_midcycle(
    days: list[WrittenDay], text: str, release: Release, committed_on: date, findings: Findings
) -> date | None:
    """A day within the cycle, so that every other is in the year that puts it nearest."""
    stated = [(written, day) for written in days if (day := written.as_stated())]
    if stated:
        confirmed = [day for written, day in stated if written.weekday in {None, day.weekday()}]
        return median_low(confirmed or [day for _, day in stated])

    starts = (
        next(filter(None, (day.in_year(committed_on.year + offset) for day in days)), None)
        for offset in _YEARS_FROM_COMMIT
    )
    mentioned = {int(year) for year in re.findall(r"(?<![\w/#=-])20\d\d\b", text)}
    # Weekdays repeat within five or six years, and the release's number tells those apart.
    expected = min(committed_on, _roughly_released(release))

    def evidence(start: date) -> tuple[int, bool, timedelta]:
        middle = start + _HALF_A_CYCLE
        return _weekdays_agreeing(days, middle), start.year in mentioned, -abs(middle - expected)

    start = max(filter(None, starts), key=evidence, default=None)
    if start is None:
        return None
    if not any(evidence(start)[:2]):
        findings.add(f"The timeline gives no year. It was taken to start in {start.year}.")
    return start + _HALF_A_CYCLE


def _weekdays_agreeing(days: list[WrittenDay], middle: date) -> int:
    placed = ((written, written.near(middle)) for written in days if written.weekday is not None)
    return sum(day is not None and day.weekday() == written.weekday for written, day in placed)


def _roughly_released(release: Release) -> date:
    """Kubernetes made four releases a year up to 1.18, in March 2020, and three since."""
    releases_since = release.minor - 18
    years = releases_since / (4 if releases_since < 0 else 3)
    if release.major != 1:
        return date.max
    return date(2020, 3, 25) + timedelta(days=365 * years)
