"""Long lists cut to what fits a screen, each with a link to all of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.http import HttpRequest

from sigtrack.domain.errors import NotFoundError

PREVIEW_ROWS = 8

T = TypeVar("T")


@dataclass(frozen=True)
class Section(Generic[T]):
    key: str  # its anchor, and the value of `list` that shows it alone
    title: str
    rows: Sequence[T]
    limit: int | None = PREVIEW_ROWS

    @property
    def shown(self) -> Sequence[T]:
        return self.rows[: self.limit]

    @property
    def is_cut(self) -> bool:
        return len(self.shown) < len(self.rows)


def opened(request: HttpRequest, sections: Sequence[Section[T]]) -> Section[T] | None:
    """The section that the URL asks to see alone, and whole."""
    if not (key := request.GET.get("list")):
        return None
    for section in sections:
        if section.key == key:
            return Section(key, section.title, section.rows, limit=None)
    keys = ", ".join(section.key for section in sections)
    raise NotFoundError(f"This page has no list {key[:40]!r}. It has {keys}.")
