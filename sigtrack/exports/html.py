"""Write a document as an HTML fragment.

With no style of its own, it takes that of where it is pasted.
"""

from collections.abc import Iterable, Iterator
from html import escape

from sigtrack.domain.times import format_moment
from sigtrack.exports.cells import parts_of, text_of, url_of
from sigtrack.exports.document import Document, Line, Section
from sigtrack.reports.tables import Cell, Medium


def to_html(document: Document) -> bytes:
    blocks = [f"<h1>{_cell(document.title)}</h1>", f"<p>As of {format_moment(document.as_of)}.</p>"]
    blocks += (f"<p><strong>{_cell(caveat)}</strong></p>" for caveat in document.caveats)
    for section in document.sections_for(Medium.PROSE):
        blocks += _section(section)
    # A fragment has no head in which to name its encoding.
    return ("\n".join(blocks) + "\n").encode("ascii", "xmlcharrefreplace")


def _section(section: Section) -> Iterator[str]:
    yield f"<h2>{_cell(section.title)}</h2>"
    yield from (f"<p>{_line(line)}</p>" for line in section.sentences)
    if section.rows and section.as_bullets:
        yield "<ul>"
        yield from (_bullet(row, under) for row, under in section.bullets)
        yield "</ul>"
    elif section.rows:
        yield f"<table><thead>{_row('th', section.columns)}</thead><tbody>"
        yield from (_row("td", row) for row in section.rows)
        yield "</tbody></table>"


def _bullet(row: Iterable[Cell], under: Iterable[Line]) -> str:
    nested = "".join(f"<li>{_line(line)}</li>" for line in under)
    return f"<li>{' · '.join(filter(None, map(_cell, row)))}{nested and f'<ul>{nested}</ul>'}</li>"


def _line(line: Line) -> str:
    return "".join(map(_cell, parts_of(line)))


def _row(tag: str, cells: Iterable[Cell]) -> str:
    return f"<tr>{''.join(f'<{tag}>{_cell(cell)}</{tag}>' for cell in cells)}</tr>"


def _cell(cell: Cell) -> str:
    text = escape(text_of(cell)).replace("\n", "<br>")
    return f'<a href="{escape(url)}">{text}</a>' if (url := url_of(cell)) else text
