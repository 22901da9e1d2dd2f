from collections.abc import Iterable
from html import escape

from django.utils.safestring import SafeString


def html(pattern: str, *values: object) -> SafeString:
    """Fill a pattern with escaped values. It is `format_html` without the cost of lazy text."""
    return SafeString(pattern.format(*map(_escaped, values)))


def joined(parts: Iterable[object], separator: str = "") -> SafeString:
    return SafeString(separator.join(map(_escaped, parts)))


def _escaped(value: object) -> str:
    return value if isinstance(value, SafeString) else escape(str(value))
