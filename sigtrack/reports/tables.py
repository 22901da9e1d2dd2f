"""A table is one of a report's lists.

Each column is defined once, for the page and for every export.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import Flag, auto
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.utils.text import slugify

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.items import Ref
from sigtrack.domain.statistics import Percentile

T = TypeVar("T")

UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Link:
    text: str | int
    url: str | None


@dataclass(frozen=True, slots=True)
class ProwCommand:
    """Prow reads one command from each line, so the text has to work when it is pasted."""

    text: str


# All text is plain, and may come from anyone. Each format escapes it in its own way.
# None is a cell with nothing to say; one whose value is missing holds UNKNOWN.
Cell = str | int | float | date | datetime | Link | ProwCommand | None


class Medium(Flag):
    """A page and notes want a few columns, and a spreadsheet all of them."""

    PAGE = auto()
    PROSE = auto()  # Markdown and HTML
    WORKBOOK = auto()
    CSV = auto()
    SPREADSHEET = WORKBOOK | CSV
    EXPORT = PROSE | SPREADSHEET
    ANY = PAGE | EXPORT


@dataclass(frozen=True)
class Column(Generic[T]):
    heading: str
    value: Callable[[T], Cell]
    media: Medium = Medium.ANY
    is_number: bool = False
    sort_key: Callable[[T], Any] | None = None  # where the order of its values would be wrong

    @cached_property
    def key(self) -> str:
        return slugify(self.heading)


@dataclass(frozen=True)
class Table(Generic[T]):
    key: str  # its anchor on the page, and the value of `list` that shows or exports it alone
    title: str
    columns: Sequence[Column[T]]
    rows: Sequence[T]
    unknown: bool = False  # the data is missing, so no rows does not mean that there are none
    left_out: int = 0  # by a `RowLimit`
    is_counted: bool = True  # false for a list of figures, whose length says nothing

    @property
    def total(self) -> int:
        return len(self.rows) + self.left_out

    def columns_for(self, medium: Medium) -> list[Column[T]]:
        return [column for column in self.columns if medium in column.media]


@dataclass(frozen=True)
class RowLimit:
    """A page shows the start of each list, and making every row would be most of its work."""

    most: int | None = None
    except_for: str | None = None  # the key of a table

    def of(self, key: str) -> int | None:
        return None if key == self.except_for else self.most


NO_LIMIT = RowLimit()


def find_table(tables: Sequence[Table[T]], key: str) -> Table[T]:
    if found := next((table for table in tables if table.key == key), None):
        return found
    keys = listed(table.key for table in tables) or "none"
    raise NotFoundError(f"This report has no list {key[:40]!r}. It has {keys}.")


def kep_link(number: int, subproject: str | None = None) -> Link:
    config = settings.SIGTRACK
    project = config.project_of(subproject) if subproject else config.kubernetes
    return Link(number, project.kep(number).issue.url)


def item_name(repo: str, number: int) -> str:
    """Name an item in full, outside the main repository, so that GitHub makes it a link."""
    return f"{'' if repo in settings.SIGTRACK.repos[:1] else repo}#{number}"


def item_link(repo: str, number: int) -> Link:
    return Link(item_name(repo, number), Ref(repo, number).url)


def command(text: str | None) -> Cell:
    return ProwCommand(text) if text else None


def known(value: Cell) -> Cell:
    return UNKNOWN if value is None else value


def listed(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))


def days(value: Percentile | None) -> Cell:
    if value is None:
        return UNKNOWN
    return f"at least {value.days:g}" if value.at_least else value.days
