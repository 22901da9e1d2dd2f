"""These filters say how times, numbers and names read on a page."""

from datetime import date, datetime

from django import template

from sigtrack.domain.statistics import Percentile
from sigtrack.domain.times import (
    format_countdown,
    format_day,
    format_due,
    format_instant,
    format_moment,
)
from sigtrack.domain.wording import count, first_few, percent, spelled
from sigtrack.exports.comments import comment, freeze_at_hand

register = template.Library()

_UNITS = {"y": 365 * 86_400, "d": 86_400, "h": 3_600, "min": 60}

register.simple_tag(freeze_at_hand)
register.filter("comment", comment)
register.filter("of", lambda mapping, key: mapping.get(key) if mapping else None)
register.filter("count", count)
register.filter("first_few", first_few)
register.filter("percent", percent)
register.filter("words", spelled)
register.filter("underscored", lambda key: key.replace("-", "_"))
register.filter("iso", format_instant)
register.filter("countdown", format_countdown)
register.filter("due_at", lambda day, at: format_due(day, at) if day else "")


@register.filter
def day(value: date | None) -> str:
    return format_day(value) if value else "unknown"


@register.filter
def moment(value: datetime | None) -> str:
    return format_moment(value) if value else "unknown"


@register.filter
def age(then: datetime | None, as_of: datetime) -> str:
    """Give an age in its largest unit. Days run on to two years, since "1 y" hides too much."""
    if then is None:
        return "unknown"
    seconds = abs(as_of - then).total_seconds()
    for unit, length in _UNITS.items():
        if seconds >= length * (2 if unit == "y" else 1):
            return f"{seconds // length:.0f}\N{NO-BREAK SPACE}{unit}"
    return "<1\N{NO-BREAK SPACE}min"


@register.filter
def signed(value: int) -> str:
    return f"{value:+,}".replace("-", "\N{MINUS SIGN}") if value else "no change"


@register.filter
def days(value: Percentile | None) -> str:
    if value is None:
        return "unknown"
    return f"{'≥ ' if value.at_least else ''}{value.days:g}\N{NO-BREAK SPACE}d"
