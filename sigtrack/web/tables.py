"""Cut long lists to what fits a screen, each with a link to all of it, page by page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from sigtrack.addresses import published
from sigtrack.domain.errors import InputError
from sigtrack.domain.filters import Filter
from sigtrack.domain.wording import count
from sigtrack.reports.base import Report
from sigtrack.reports.sorting import sorted_table
from sigtrack.reports.tables import UNKNOWN, Column, Medium, Table, find_table
from sigtrack.reports.triage.rows import ItemRow

PREVIEW_ROWS = 6
PAGE_ROWS = 100
MOST_SHARES = 30

T = TypeVar("T")


@dataclass(frozen=True)
class ShownTable(Generic[T]):
    table: Table[T]
    rows: Sequence[T]
    page: "Page[T] | None" = None  # when it is shown alone

    @property
    def key(self) -> str:
        return self.table.key

    @property
    def title(self) -> str:
        return self.table.title

    @property
    def total(self) -> int:
        return self.table.total

    @property
    def count(self) -> str:
        return UNKNOWN if self.table.unknown and not self.total else count(self.total)

    @cached_property
    def columns(self) -> list[Column[T]]:
        return self.table.columns_for(Medium.PAGE)

    @property
    def is_empty(self) -> bool:
        return not (self.total or self.table.unknown)

    @property
    def is_cut(self) -> bool:
        return self.page is None and len(self.rows) < self.total


def preview(table: Table[T], request: HttpRequest, most: int = PREVIEW_ROWS) -> ShownTable[T]:
    """Cut a table short, unless one more row ends it: that takes no more room than a link."""
    rows = sorted_rows(table, request)
    is_whole = table.total <= most + 1 or bool((site := published()) and site.shows_whole)
    return ShownTable(table, rows if is_whole else rows[:most])


def paged(table: Table[T], request: HttpRequest, size: int = PAGE_ROWS) -> ShownTable[T]:
    """A list shrinks as it is worked through, so a page past its end gives the last."""
    page = Paginator(sorted_rows(table, request), size).get_page(request.GET.get("page"))
    return ShownTable(table, list(page), page)


def shown_whole(report: Report, request: HttpRequest) -> dict[str, ShownTable[Any]]:
    return {table.key: ShownTable(table, sorted_rows(table, request)) for table in report.tables()}


def sorted_rows(table: Table[T], request: HttpRequest) -> Sequence[T]:
    return sorted_table(table, sort).rows if (sort := request.GET.get("sort")) else table.rows


def opened(request: HttpRequest, report: Report) -> ShownTable[Any] | None:
    """Return the list that the URL asks to see alone."""
    key = request.GET.get("list")
    if not key:
        return None
    table = find_table(report.tables(), key)
    # A published list is whole, so that the browser can sort and filter it.
    return paged(table, request, max(table.total, 1) if published() else PAGE_ROWS)


@dataclass(frozen=True)
class Share:
    name: str  # "2/3"
    count: int
    filter: str


def shares(request: HttpRequest, rows: Sequence[ItemRow], narrowed: Filter | None) -> list[Share]:
    """Split a list evenly among the people on a call.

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
    """Return a title like "Share 2 of 3", if the address is that of a share."""
    found = re.fullmatch(r"(\d\d?)/(\d\d?)", request.GET.get("share", ""), re.ASCII)
    return f"Share {found[1]} of {found[2]}" if found else None
