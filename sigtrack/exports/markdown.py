"""A document as GitHub's Markdown."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from urllib.parse import quote

from sigtrack.domain.times import format_day, format_moment
from sigtrack.exports.document import Cell, Document, Line, Link, Section

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=\w+;|#)|(?<![^\W_])_|_(?![^\W_])")
_STARTS_A_BLOCK = re.compile(r"^(?:#(?=[#\s])|[+=-])|(?<=^\d)[.)](?=\s)")


def to_markdown(document: Document) -> bytes:
    blocks = [f"# {_escape(document.title)}", f"As of {format_moment(document.as_of)}."]
    blocks += (f"> {_escape(caveat)}" for caveat in document.caveats)
    for section in document.sections:
        blocks += _section(section)
    return ("\n\n".join(blocks) + "\n").encode()


def _section(section: Section) -> Iterator[str]:
    yield f"## {_escape(section.title)}"
    yield from map(_line, section.lines)
    if section.rows and section.as_bullets:
        bullets = (" · ".join(filter(None, map(_cell, row))) for row in section.rows)
        yield "\n".join(f"- {bullet}" for bullet in bullets)
    elif section.rows:
        head = [list(map(_escape, section.columns)), ["---"] * len(section.columns)]
        rows = [*head, *(list(map(_cell, row)) for row in section.rows)]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    elif section.columns and not section.lines:
        yield "None."


def _line(line: Line) -> str:
    return _escape(line) if isinstance(line, str) else "".join(map(_cell, line))


def _cell(cell: Cell) -> str:
    match cell:
        case Link(text, str(url)):
            return f"[{_cell(text)}]({quote(url, safe=':/?#&=%+@,;')})"
        case Link(text):
            return _cell(text)
        case datetime():
            return format_moment(cell)
        case date():
            return format_day(cell)
        case str():
            return _escape(cell)
    return "" if cell is None else f"{cell:g}" if isinstance(cell, float) else str(cell)


def _escape(text: str) -> str:
    plain = _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))
    # Pasted into GitHub, an @ in someone's title would notify whoever it names.
    return _STARTS_A_BLOCK.sub(r"\\\g<0>", plain).replace("@", "@\N{WORD JOINER}")
