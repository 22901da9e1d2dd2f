"""Parse comparisons, such as `>a`, `<=a` and `a..b`, over numbers, instants and durations."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import parse_number
from sigtrack.domain.times import parse_instant

ANY = "*"
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
_DURATION = re.compile(r"([0-9]{1,6})([hdw])")
_COMPARISON = re.compile(r"([<>]=?)(.*)")


@dataclass(frozen=True, slots=True)
class Range:
    """A range holds whole numbers, and includes both ends. Times are in seconds."""

    first: float = -math.inf
    last: float = math.inf

    def __contains__(self, value: float | None) -> bool:
        return value is not None and self.first <= value // 1 <= self.last


def numbers(text: str) -> Range:
    return _compared(text, _number)


def instants(text: str) -> Range:
    return _compared(text, _day_or_instant)


def durations(text: str) -> Range:
    if _DURATION.fullmatch(text):  # nothing has waited 14 days to the second
        start = _duration(text).first
        return Range(start, start + _UNITS[text[-1]].total_seconds() - 1)
    return _compared(text, _duration)


def _compared(text: str, read: Callable[[str], Range]) -> Range:
    if comparison := _COMPARISON.fullmatch(text):
        bound = read(comparison[2])
        return {
            ">": Range(first=bound.last + 1),
            ">=": Range(first=bound.first),
            "<": Range(last=bound.first - 1),
            "<=": Range(last=bound.last),
        }[comparison[1]]
    ends = [Range() if end == ANY else read(end) for end in text.split("..", 1)]
    if ends[0].first > ends[-1].last:
        raise InputError("This range ends before it starts. Swap its ends.")
    return Range(ends[0].first, ends[-1].last)


def _number(text: str) -> Range:
    number = parse_number(text.removeprefix("kep-").removeprefix("#"))
    return Range(number, number)


def _day_or_instant(text: str) -> Range:
    last = parse_instant(text).timestamp()
    is_day = len(text.strip()) <= len("2021-07-09")
    return Range(last - _UNITS["d"].total_seconds() + 1 if is_day else last, last)


def _duration(text: str) -> Range:
    if not (found := _DURATION.fullmatch(text)):
        raise InputError(f"{text[:40]!r} is not a duration. Write it like 36h, 14d or 2w.")
    seconds = int(found[1]) * _UNITS[found[2]].total_seconds()
    return Range(seconds, seconds)
