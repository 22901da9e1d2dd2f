"""Every format does this to a cell before escaping it in its own way."""

import re
from datetime import date, datetime
from urllib.parse import quote

from sigtrack.domain.times import format_day, format_moment
from sigtrack.exports.document import Line
from sigtrack.reports.tables import Cell, Link, ProwCommand

# XML cannot hold these, and a terminal would obey some of them.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SPACE = re.compile(r"\s+")


def text_of(cell: Cell) -> str:
    """Return printable text, on one line unless it is a command."""
    match cell:
        case None:
            return ""
        case Link(text):
            return text_of(text)
        case ProwCommand(text):
            return "\n".join(map(text_of, text.splitlines()))
        case datetime():
            return format_moment(cell)
        case date():
            return format_day(cell)
        case float():
            return f"{cell:g}"
    return _SPACE.sub(" ", _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", str(cell)))


def escape_mentions(text: str) -> str:
    """Pasted into GitHub or Slack, an @ in someone's title would notify whoever it names."""
    return text.replace("@", "@\N{WORD JOINER}")


def url_of(cell: Cell) -> str | None:
    """Return only a web address: one read from a repository could name a script or a file."""
    if isinstance(cell, Link) and cell.url and cell.url.startswith(("https://", "http://")):
        return quote(cell.url, safe=":/?#&=%+@,;", errors="replace")
    return None


def parts_of(line: Line) -> list[Cell]:
    return [line] if isinstance(line, str) else list(line)


def as_cell(line: Line) -> Link:
    """Make one cell of a whole line, which leads where its first link does."""
    parts = parts_of(line)
    return Link("".join(map(text_of, parts)), next(filter(None, map(url_of, parts)), None))
