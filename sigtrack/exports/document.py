"""A report laid out as headings, sentences and tables, which every file format can then write."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Link:
    text: str | int
    url: str | None


# All text is plain, and may come from anyone. Each format escapes it in its own way.
Cell = str | int | float | date | datetime | Link | None
Line = str | Sequence[Cell]  # the parts of a line are joined as they are


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[Line] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    as_bullets: bool = False  # in Markdown and HTML; a spreadsheet always has the table


@dataclass(frozen=True)
class Document:
    title: str
    as_of: datetime
    caveats: Sequence[str]  # that it is invented, or incomplete
    sections: Sequence[Section]
