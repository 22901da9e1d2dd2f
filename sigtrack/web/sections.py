"""Long lists cut to what fits a screen, each with a link to all of it, page by page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Generic, TypeVar

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.filters import Filter
from sigtrack.reports.triage.rows import ItemRow

PREVIEW_ROWS = 6
PAGE_ROWS = 100
MOST_SHARES = 30

T = TypeVar("T")


@dataclass(frozen=True)
class Section(Generic[T]):
    key: str  # its anchor, and the value of `list` that shows it alone
    title: str
    rows: Sequence[T]
    limit: int = PREVIEW_ROWS
    page: "Page[T] | None" = None  # when it is shown alone
    shown: Sequence[T] = field(init=False)

    def __post_init__(self) -> None:
        """Rows may be made as they are read, which is no work for a template."""
        shown = self.page or (self.rows[: self.limit] if self.is_cut else self.rows)
        object.__setattr__(self, "shown", list(shown))

    @property
    def is_cut(self) -> bool:
        """One more row takes no more room than the link to it."""
        return self.page is None and self.limit + 1 < len(self.rows)


def opened(request: HttpRequest, sections: Sequence[Section[T]]) -> Section[T] | None:
    """The section that the URL asks to see alone."""
    if not (key := request.GET.get("list")):
        return None
    for section in sections:
        if section.key == key:
            # A list shrinks as it is worked through, so a page past its end gives the last.
            page = Paginator(section.rows, PAGE_ROWS).get_page(request.GET.get("page"))
            return replace(section, page=page)
    keys = ", ".join(section.key for section in sections)
    raise NotFoundError(f"This page has no list {key[:40]!r}. It has {keys}.")


@dataclass(frozen=True)
class Share:
    name: str  # "2/3"
    count: int
    filter: str


def shares(request: HttpRequest, rows: Sequence[ItemRow], narrowed: Filter | None) -> list[Share]:
    """A list split evenly among the people on a call.

    Each share is a range of numbers, so it stays put while the others clear theirs. The first
    and the last are open-ended, so that whatever arrives falls to someone.
    """
    if not (asked := request.GET.get("split", "").strip()):
        return []
    if not (
        asked.isascii() and asked.isdigit() and len(asked) < 3 and 0 < int(asked) <= MOST_SHARES
    ):
        raise InputError(
            f"A list can be split among 1 to {MOST_SHARES} people, not {asked[:20]!r}."
        )
    numbers, people = sorted(row.number for row in rows), int(asked)
    starts = sorted({numbers[len(numbers) * index // people] for index in range(people) if numbers})
    ranges = [(start, end - 1) for start, end in pairwise([*starts, max(numbers, default=0) + 1])]
    return [
        Share(
            f"{place}/{len(ranges)}",
            sum(low <= number <= high for number in numbers),
            f"{narrowed or ''} number:{low if place > 1 else '*'}.."
            f"{high if place < len(ranges) else '*'}".strip(),
        )
        for place, (low, high) in enumerate(ranges, start=1)
    ]


def share_shown(request: HttpRequest) -> str | None:
    """As "Share 2 of 3", if the address is that of one."""
    found = re.fullmatch(r"(\d\d?)/(\d\d?)", request.GET.get("share", ""), re.ASCII)
    return f"Share {found[1]} of {found[2]}" if found else None
