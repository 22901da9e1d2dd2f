"""Write a document as GitHub's Markdown."""

import re
from collections.abc import Iterator, Sequence

from sigtrack.domain.times import format_moment
from sigtrack.exports.cells import escape_mentions, parts_of, text_of, url_of
from sigtrack.exports.document import Document, Line, Section
from sigtrack.reports.tables import Cell, Medium, ProwCommand

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=\w+;|#)|(?<![^\W_])_|_(?![^\W_])")
_STARTS_A_BLOCK = re.compile(r"^(?:#(?=[#\s])|[+=-])|(?<=^\d)[.)](?=\s)")


def to_markdown(document: Document) -> bytes:
    blocks = [f"# {escape(document.title)}", f"As of {format_moment(document.as_of)}."]
    blocks += (f"> {escape(caveat)}" for caveat in document.caveats)
    for section in document.sections_for(Medium.PROSE):
        blocks += _section(section)
    return ("\n\n".join(blocks) + "\n").encode()


def _section(section: Section) -> Iterator[str]:
    yield f"## {escape(section.title)}"
    yield from map(_line, section.sentences)
    if section.rows and section.as_bullets:
        yield "\n".join(_bullet(row, under) for row, under in section.bullets)
    elif section.rows:
        head = [list(map(escape, section.columns)), ["---"] * len(section.columns)]
        rows = [*head, *(list(map(_cell, row)) for row in section.rows)]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _bullet(row: Sequence[Cell], under: Sequence[Line]) -> str:
    return "\n  - ".join([f"- {' · '.join(filter(None, map(_cell, row)))}", *map(_line, under)])


def _line(line: Line) -> str:
    return "".join(map(_cell, parts_of(line)))


def _cell(cell: Cell) -> str:
    if isinstance(cell, ProwCommand):  # GitHub notifies nobody whom a code span names
        lines = text_of(cell).replace("`", "'").replace("|", r"\|").splitlines()
        return "<br>".join(f"`{line}`" for line in lines)
    text = text_of(cell) if isinstance(cell, int | float) else escape(text_of(cell))
    return f"[{text}]({url})" if (url := url_of(cell)) else text


def escape(text: str) -> str:
    plain = _MARKUP.sub(r"\\\g<0>", text_of(text))
    return escape_mentions(_STARTS_A_BLOCK.sub(r"\\\g<0>", plain))
