"""A document lays a report out as headings, sentences and tables, which every format can write."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest
from typing import Any

from sigtrack.reports.sorting import row_order
from sigtrack.reports.tables import Cell, Medium, Table

Line = str | Sequence[Cell]  # the parts of a line are joined as they are


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[Line] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    as_bullets: bool = False  # in Markdown and HTML; a spreadsheet always has the table
    sub_bullets: Sequence[Sequence[Line]] = ()  # under each row's bullet
    unknown: bool = False  # the data is missing, so no rows does not mean that there are none
    media: Medium = Medium.ANY
    source: Table[Any] | None = None  # has a row for each of `rows`, and lets them be sorted

    def sorted_by(self, sort: str) -> "Section":
        if self.source is None:
            return self
        order = row_order(self.source, sort)
        return replace(
            self,
            rows=[self.rows[place] for place in order],
            sub_bullets=[self.sub_bullets[place] for place in order if self.sub_bullets],
            source=None,
        )

    @property
    def bullets(self) -> Iterator[tuple[Sequence[Cell], Sequence[Line]]]:
        return zip_longest(self.rows, self.sub_bullets, fillvalue=())

    @property
    def sentences(self) -> Sequence[Line]:
        """Return the lines, or why there is no table if they do not say."""
        if self.rows or self.lines:
            return self.lines
        return ["Unknown." if self.unknown else "None."]


def section_of(table: Table[Any], medium: Medium, lines: Sequence[Line] = ()) -> Section:
    columns = table.columns_for(medium)
    return Section(
        table.title,
        lines,
        columns=[column.heading for column in columns],
        rows=[[column.value(row) for column in columns] for row in table.rows],
        unknown=table.unknown,
        media=medium,
        source=table,
    )


def sections_of(*tables: Table[Any], lines: Sequence[Line] = ()) -> Iterator[Section]:
    """Yield each table narrow enough for a page of notes, and again with every column."""
    for table in tables:
        yield section_of(table, Medium.PROSE, lines)
        yield section_of(table, Medium.SPREADSHEET, lines)


@dataclass(frozen=True)
class Document:
    title: str
    as_of: datetime
    caveats: Sequence[str]  # that it is invented, or incomplete
    sections: Sequence[Section]

    def sorted_by(self, sort: str) -> "Document":
        return replace(self, sections=[section.sorted_by(sort) for section in self.sections])

    def sections_for(self, medium: Medium) -> list[Section]:
        return [section for section in self.sections if medium in section.media]
