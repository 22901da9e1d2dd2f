"""Write a workbook with a sheet for each section, after one that says what it all is."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import count

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from sigtrack.exports.cells import as_cell, text_of, url_of
from sigtrack.exports.document import Document, Section
from sigtrack.reports.tables import Cell, Link, Medium, ProwCommand

# Excel's limits. It counts UTF-16 units, of which a character may take two.
_MAX_TEXT = 32_767 // 2
_MAX_NAME = 31
_MAX_URL = 2_079
_MAX_LINKS = 65_530
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\'\U00010000-\U0010ffff]")

_MAX_WIDTH = 70
_FILTER_BUTTON_WIDTH = 4


def to_xlsx(document: Document) -> bytes:
    sections = document.sections_for(Medium.WORKBOOK)
    sections.insert(0, _about(document, sections))
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        # Dated by the report, so that the same report is always the same bytes.
        book.set_properties({"created": document.as_of})
        writer = _SheetWriter(book)
        for name, section in zip(_sheet_names(sections), sections, strict=True):
            writer.write(book.add_worksheet(name), *_table(section))
    return output.getvalue()


def _about(document: Document, sections: Iterable[Section]) -> Section:
    """Sentences go here, since above a table they would get in the way of sorting it."""
    rows: list[tuple[Cell, Cell]] = [("Report", document.title), ("As of (UTC)", document.as_of)]
    rows += (("Caveat", caveat) for caveat in document.caveats)
    rows += ((s.title, as_cell(line)) for s in sections if s.rows for line in s.lines)
    return Section("About", columns=("About", "Value"), rows=rows)


def _table(section: Section) -> tuple[Sequence[str], Sequence[Sequence[Cell]]]:
    if section.rows or not (section.lines or section.unknown):
        return section.columns, section.rows
    return ("Note",), [(as_cell(line),) for line in section.sentences]


def _sheet_names(sections: Iterable[Section]) -> Iterator[str]:
    taken = {"history"}  # Excel keeps that one for itself
    for section in sections:
        title = " ".join(_NOT_IN_A_NAME.sub(" ", text_of(section.title)).split()) or "Sheet"
        suffixes = (f" ({number})" if number > 1 else "" for number in count(1))
        names = (title[: _MAX_NAME - len(suffix)].rstrip() + suffix for suffix in suffixes)
        name = next(name for name in names if name.lower() not in taken)
        taken.add(name.lower())
        yield name


class _SheetWriter:
    def __init__(self, book: Workbook) -> None:
        self._header = book.add_format({"bold": True, "bottom": 1})
        self._day = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm", "align": "left"})
        self._link = book.get_default_url_format()

    def write(
        self, sheet: Worksheet, columns: Sequence[str], rows: Sequence[Sequence[Cell]]
    ) -> None:
        for x, column in enumerate(columns):
            _write_text(sheet, 0, x, text_of(column), self._header)
            widths = (len(text_of(row[x])) + 2 for row in rows)
            width = max([len(column) + _FILTER_BUTTON_WIDTH, *widths])
            sheet.set_column(x, x, min(width, _MAX_WIDTH))
        for y, row in enumerate(rows, start=1):
            for x, cell in enumerate(row):
                self._write_cell(sheet, y, x, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), max(len(columns) - 1, 0))

    def _write_cell(self, sheet: Worksheet, y: int, x: int, cell: Cell) -> None:
        """Write a cell without `sheet.write`, which takes text that starts with = for a formula."""
        style, url = None, url_of(cell)
        if url and len(url) <= _MAX_URL and sheet.hlink_count < _MAX_LINKS:
            sheet.write_url(y, x, url, string=" ")  # the link outlasts the text, replaced below
            style = self._link
        match value := cell.text if isinstance(cell, Link) else cell:
            case datetime():
                sheet.write_datetime(y, x, value.astimezone(UTC).replace(tzinfo=None), self._moment)
            case date():
                sheet.write_datetime(y, x, value, self._day)
            case int() | float():
                sheet.write_number(y, x, value, style)
            case str() | ProwCommand() if value:
                _write_text(sheet, y, x, text_of(value), style)


def _write_text(sheet: Worksheet, y: int, x: int, text: str, style: object) -> None:
    if len(text) > _MAX_TEXT:
        text = f"{text[: _MAX_TEXT - 1]}…"
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich text, and write it as XML, unescaped.
        text += "\N{WORD JOINER}"
    sheet.write_string(y, x, text, style)
