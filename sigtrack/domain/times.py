"""Instants are timezone-aware, in UTC, and whole seconds, as GitHub's are."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from sigtrack.domain.errors import InputError

PACIFIC = ZoneInfo("America/Los_Angeles")

# Ends a half-open interval that is still running. Unlike NULL, it compares and indexes plainly.
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)
BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)

YEARS = range(1970, 2200)

# A URL turns the plus of an offset into a space, unless someone remembered to escape it.
_PLUS_AS_SPACE = re.compile(r"(?<=:\d\d) (?=\d\d:?\d\d$)")


def end_of_day(day: date, zone: tzinfo = UTC) -> datetime:
    return datetime.combine(day, time(23, 59, 59), zone).astimezone(UTC)


def end_of_day_anywhere(day: date) -> datetime:
    """Return the day's end Anywhere on Earth, which the project writes as noon UTC the next day."""
    return datetime.combine(day + timedelta(days=1), time(12), UTC)


def parse_instant(text: str) -> datetime:
    """Read ISO 8601. A bare date means the end of that UTC day; a time with no zone is UTC."""
    text = text.strip().upper()
    try:
        if _is_a_date(text):
            moment = end_of_day(date.fromisoformat(text))
        else:
            moment = datetime.fromisoformat(_PLUS_AS_SPACE.sub("+", text))
    except ValueError:
        raise InputError(
            f"{text[:40]!r} is not a time. Write it like 2021-07-09 or 2021-07-09T01:00:00Z."
        ) from None
    if moment.year not in YEARS:
        raise InputError(f"{text!r} is outside the years {YEARS[0]} to {YEARS[-1]}.")
    return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)


def parse_start(text: str) -> datetime:
    """Read an instant, of which a bare date means the start of that UTC day."""
    moment = parse_instant(text)
    return moment.replace(hour=0, minute=0, second=0) if _is_a_date(text.strip()) else moment


def _is_a_date(text: str) -> bool:
    return len(text) <= len("2021-07-09")


def parse_day(text: str) -> date:
    return parse_instant(text).date()


def parse_year(text: str) -> int:
    if re.fullmatch("[0-9]{4}", text) and int(text) in YEARS:
        return int(text)
    raise InputError(f"{text[:40]!r} is not a year. Write it like 2025.")


def format_instant(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def format_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def format_moment(moment: datetime) -> str:
    return f"{format_day(moment)}, {moment:%H:%M} UTC"


def format_due(day: date, at: datetime) -> str:
    """The published day comes first. The instant is often on the next, which misleads alone."""
    if at.date() == day:
        west = at.astimezone(PACIFIC)
        eve = f" ({west.day} {west:%b}, {west:%H:%M %Z})" if west.date() < day else ""
        return f"{format_moment(at)}{eve}"
    zone = " AoE" if at == end_of_day_anywhere(day) else ""
    return f"{format_day(day)}{zone} ({at.day} {at:%b}, {at:%H:%M} UTC)"


def format_countdown(then: datetime, as_of: datetime) -> str:
    """Say how long is left, in whole days if it is far off.

    Hours are rounded, so that a reminder sent late says the same.
    """
    minutes = (then - as_of) // timedelta(minutes=1)
    if minutes < 120:
        return f"in {minutes} min" if minutes else "now"
    hours = round(minutes / 60)
    return f"in {hours} hours" if hours < 48 else f"in {hours // 24} days"
