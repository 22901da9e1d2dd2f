"""Read Markdown as the headings and lines that a reader sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import pyromark
from pyromark.event import Event, Range

from sigtrack.sources.formats._findings import too_long

MAX_CHARACTERS = 2_000_000  # the longest README has 150,000
MAX_LINES = 40_000

_COMMENT = re.compile(r"<!--(?<!`<!--)(?:[^-]++|-(?!->))*+-->")
_LAST_HEADING = b"\n# end"  # is added to every text, and only an open fence can hide it
_WITHOUT_MARKS = bytes.maketrans(b"<>[]&\\", b"xxxxxx")  # of HTML, quotes, links and escapes
_DEEP_LIST = re.compile(rb"\n(?:[ \t]*+(?:[*+-]|\d++[.)])[ \t]){20}")
_TRAILING_TAB = re.compile(rb"\t(?=[ \t]{0,40}\n)")


@dataclass(slots=True)
class Block:
    """A block is a heading and the lines up to the next one."""

    level: int
    title: str
    lines: list[str]


def excess(text: str) -> str | None:
    """Return a finding's message if the text is too long to read."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        return too_long(MAX_LINES, "lines")
    return too_long(MAX_CHARACTERS) if len(text) > MAX_CHARACTERS else None


def blocks(text: str) -> list[Block]:
    """Return the lines before the first heading, and then each heading with its lines."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    # A comment that is never closed would send the search to the end, once for each opening.
    closed, end, rest = text.rpartition("-->")
    text = _COMMENT.sub("", closed + end) + rest
    found, open_fence = _parse(text)
    # A fence that is never closed is a slip, and the sections after it are still written.
    return found if open_fence is None else _parse(text, ignored_fence=open_fence)[0]


def _parse(text: str, ignored_fence: int | None = None) -> tuple[list[Block], int | None]:
    """Return the blocks, and the offset of a fence that is still open at the end."""
    source = text.encode(errors="replace") + _LAST_HEADING
    found, level, title, start, fence = [], 0, "", 0, None
    events = pyromark.events_with_range(_for_the_parser(source, ignored_fence))
    for event, span in events:
        tag = event.get("Start") if isinstance(event, dict) else None
        if not isinstance(tag, dict):
            continue
        if "CodeBlock" in tag:
            fence = span["start"]
        elif heading := tag.get("Heading"):
            said = source[_inside(span, events)].decode().strip()
            # A rule under the last sentence of an answer must not take that answer away.
            if not (said.endswith(".") and b"\n" in source[span["start"] : span["end"] - 1]):
                found.append(Block(level, title, _lines(source[start : span["start"]])))
                level, title, start = int(heading["level"][1]), said, span["end"]
    if start == len(source):
        return found, None
    return [*found, Block(level, title, _lines(source[start:]))], fence


def _lines(source: bytes) -> list[str]:
    return source.decode().split("\n")[:-1]


def _for_the_parser(source: bytes, ignored_fence: int | None) -> str:
    """Return a copy with the same offsets, in which only a code block can hide a heading."""
    if ignored_fence is not None:
        end = source.index(b"\n", ignored_fence)
        source = source[:ignored_fence].ljust(end) + source[end:]
    # The parser's time grows with a list's depth, and it misses a closing fence before a tab.
    source = _DEEP_LIST.sub(lambda found: b"\n".ljust(len(found[0]), b"x"), b"\n" + source)[1:]
    return _TRAILING_TAB.sub(b" ", source).translate(_WITHOUT_MARKS).decode()


def _inside(heading: Range, events: Iterator[tuple[Event, Range]]) -> slice:
    """Read up to the heading's end, and return where its text lies."""
    start, end = heading["end"], 0
    for _, span in takewhile(lambda pair: pair[1] != heading, events):
        start, end = min(start, span["start"]), span["end"]
    return slice(start, end)
