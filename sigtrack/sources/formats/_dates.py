"""Days and clock times in free text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time
from functools import lru_cache
from typing import Self

from sigtrack.domain.times import YEARS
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


@dataclass(frozen=True, slots=True)
class WrittenDay:
    """A day as someone wrote it, which may lack its year or not exist."""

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
        """This day and month in whichever year puts them closest to the anchor."""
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
    """`18:00`, `6 pm` or `6:00PM`."""
    found = _CLOCK.search(text.lower())
    if found is None:
        return None
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    with suppress(ValueError):
        return time(hour, int(found["minute"] or 0))
    return None
