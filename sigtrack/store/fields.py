"""Column types."""

from functools import lru_cache
from typing import Any

from django.db import models

_SEPARATOR = "\n"  # no label or login holds one


class NamesField(models.TextField):
    """A set of labels or logins. Pages read thousands, most alike, and JSON was their main cost."""

    def from_db_value(self, value: str, *_: Any) -> frozenset[str]:
        return _split(value)

    def get_prep_value(self, value: Any) -> str:
        if isinstance(value, str):  # part of a lookup
            return value
        return "".join(member(name) for name in sorted(value))


def member(name: str) -> str:
    """What to look for with `__contains`."""
    return f"{_SEPARATOR}{name.replace(_SEPARATOR, ' ')}{_SEPARATOR}"


@lru_cache(maxsize=8192)
def _split(column: str) -> frozenset[str]:
    return frozenset(filter(None, column.split(_SEPARATOR)))
