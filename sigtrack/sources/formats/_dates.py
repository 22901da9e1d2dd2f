"""Find days and clock times in free text, and the year that many schedules leave out."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import lru_cache
from statistics import median_low
from typing import Self

from sigtrack.domain.releases import Release
from sigtrack.domain.times import YEARS
from sigtrack.sources.formats._findings import Findings
from sigtrack.sources.formats._values import match_weekday

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}+\.?"
_DAY = r"(?<![\d:.])(?P<day>\d\d?)(?![\d:]\d|\d)(?:st|nd|rd|th)?"
_YEAR = r"(?:,? ?(?P<year>\d{4})(?!\d))?"
# Day and month in digits alone (03/04/2024) could be either way round, so they are not read.
_DAY_FORMS = (
    re.compile(r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)", re.ASCII),
    re.compile(rf"{_DAY} ?(?:of )?{_MONTH}{_YEAR}", re.ASCII),
    re.compile(rf"{_MONTH} ?{_DAY}{_YEAR}", re.ASCII),
)
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::\d\d)?|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b)?",
    re.ASCII,
)

_HALF_A_CYCLE = timedelta(weeks=8)
# A schedule is written at most a year ahead, but may be edited long afterwards.
_YEARS_FROM_COMMIT = range(-20, 2)


@dataclass(frozen=True, slots=True)
class WrittenDay:
    """This is a day as someone wrote it, which may lack its year or not exist."""

    month: int
    day: int
    year: int | None = None
    weekday: int | None = None

    @classmethod
    def of(cls, day: date) -> Self:
        return cls(day.month, day.day, day.year)

    def as_stated(self) -> date | None:
        return self.in_year(self.year) if self.year else None

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month, self.day) if year in YEARS else None
        except ValueError:
            return None

    def near(self, anchor: date) -> date | None:
        """Return this day and month in whichever year puts them closest to the anchor."""
        days = (self.in_year(anchor.year + offset) for offset in (-1, 0, 1))
        return min(filter(None, days), key=lambda day: abs(day - anchor), default=None)


def match_month(text: str) -> int | None:
    found = re.fullmatch(_MONTH, text.lower())
    return _MONTHS.index(found["month"]) + 1 if found else None


@lru_cache(maxsize=1024)
def find_day(text: str) -> WrittenDay | None:
    text = text.lower()
    matches = (found for form in _DAY_FORMS if (found := form.search(text)))
    found = min(matches, key=re.Match.start, default=None)
    if found is None:
        return None
    return WrittenDay(
        month=match_month(found["month"]) or int(found["month"]),
        day=int(found["day"]),
        year=int(found["year"]) if found["year"] else None,
        weekday=match_weekday(text),
    )


def find_clock(text: str) -> time | None:
    """Find a time like `18:00`, `6 pm` or `6:00PM`."""
    found = _CLOCK.search(text.lower())
    if found is None:
        return None
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    with suppress(ValueError):
        return time(hour, int(found["minute"] or 0))
    return None


def find_midcycle(
    days: list[WrittenDay], text: str, release: Release, committed_on: date, findings: Findings
) -> date | None:
    """Return a day within the cycle, by which each other day gets the nearest year."""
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
