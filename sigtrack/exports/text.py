"""Write a document for a terminal: short cells in columns, and each row's address at its end."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from unicodedata import east_asian_width

from sigtrack.domain.times import format_day, format_moment
from sigtrack.domain.wording import shortened
from sigtrack.exports.cells import as_cell, text_of, url_of
from sigtrack.exports.document import Document, Line, Section
from sigtrack.reports.tables import Cell, Medium, ProwCommand

_WIDEST = 48


def to_text(document: Document) -> bytes:
    lines = [f"{text_of(document.title)}, as of {format_moment(document.as_of)}"]
    lines += map(text_of, document.caveats)
    for section in document.sections_for(Medium.PROSE):
        lines += _section(section)
    return ("\n".join(lines) + "\n").encode()


def _section(section: Section) -> Iterator[str]:
    yield f"\n{text_of(section.title)}"
    yield from (f"  {_line(line)}" for line in section.sentences)
    if section.sub_bullets:
        for row, under in section.bullets:
            yield f"  {' · '.join(filter(None, map(text_of, row)))}"
            yield from (f"    {_line(line)}" for line in under)
    elif section.rows:
        yield from _table(section.columns, section.rows)


def _line(line: Line) -> str:
    whole = as_cell(line)
    return " ".join(filter(None, [text_of(whole), url_of(whole)]))


def _table(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
    """Leave out the columns that are empty."""
    cells = [[*map(_cell, row), next(filter(None, map(url_of, row)), "")] for row in rows]
    used = [n for n, column in enumerate(zip(*cells, strict=False)) if any(column)]
    lines = [
        [row[n] for n in used] for row in [[*map(_cell, headings), ""]] * bool(headings) + cells
    ]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (x + " " * (width - _width(x)) for x, width in zip(line, widths, strict=True))
        yield f"  {'  '.join(padded)}".rstrip()


def _cell(cell: Cell) -> str:
    if isinstance(cell, ProwCommand):  # cut short, it could name someone else
        return "; ".join(text_of(cell).splitlines())
    return format_day(cell) if isinstance(cell, datetime) else shortened(text_of(cell), _WIDEST)


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)
