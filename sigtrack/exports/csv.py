"""Write a document as one table of comma-separated values, for Excel and for scripts."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import date, datetime

from sigtrack.domain.times import format_instant
from sigtrack.exports.cells import as_cell, text_of, url_of
from sigtrack.exports.document import Document, Section
from sigtrack.reports.tables import Cell, Link, Medium

# Where lists are separated by semicolons, Excel starts a new cell after each one.
_STARTS_A_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+@-])')

Record = dict[str, str]


def to_csv(document: Document) -> bytes:
    sections = document.sections_for(Medium.CSV)
    records = [record for section in sections for record in _records(section)]
    # In a column, so that they outlast any sorting and filtering, and add no row to count.
    if caveats := " ".join(document.caveats):
        records = [record | {"Caveat": _value(caveats)} for record in records or [{}]]
    declared = (column for section in sections for column in section.columns)
    used = (column for record in records for column in record)
    columns = dict.fromkeys(["Section", *declared, "URL", *used])
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a legacy encoding


def _records(section: Section) -> Iterator[Record]:
    for line in section.sentences if section.unknown else section.lines:
        yield _record(section, {"Note": as_cell(line)})
    for row in section.rows:
        yield _record(section, dict(zip(section.columns, row, strict=True)))


def _record(section: Section, cells: dict[str, Cell]) -> Record:
    record = {"Section": _value(section.title)} | {name: _value(c) for name, c in cells.items()}
    links = (name for name, cell in cells.items() if isinstance(cell, Link))
    for position, name in enumerate(links):
        record[f"{name} URL" if position else "URL"] = url_of(cells[name]) or ""
    return record


def _value(cell: Cell) -> str:
    match cell:
        case datetime():
            return format_instant(cell)
        case date():
            return cell.isoformat()
        case int() | float():
            return text_of(cell)
    return _STARTS_A_FORMULA.sub("'", text_of(cell))
