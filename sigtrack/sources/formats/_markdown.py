"""Markdown as the headings and lines that a reader sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import pyromark
from pyromark.event import Event, Range

from sigtrack.sources.formats._findings import too_long

MAX_CHARACTERS = 2_000_000  # the longest README has 150,000
MAX_LINES = 40_000

_COMMENT = re.compile(r"<!--(?<!`<!--).*?-->", re.DOTALL)
_FENCE = re.compile(rb"(`{3,}|~{3,}).*")
_WITHOUT_MARKS = bytes.maketrans(b"<>[]&\\", b"xxxxxx")  # of HTML, quotes, links and escapes
_DEEP_LIST = re.compile(rb"\n(?:[ \t]*+(?:[*+-]|\d++[.)])[ \t]){20}")
_TRAILING_TAB = re.compile(rb"\t(?=[ \t]{0,40}\n)")


@dataclass(slots=True)
class Block:
    """A block is a heading and the lines up to the next one."""

    level: int
    title: str
    lines: list[str]


@dataclass(slots=True)
class _Heading:
    level: int
    title: str
    start: int  # in bytes
    end: int


def excess(text: str) -> str | None:
    """Return a finding's message if the text is too long to read."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        return too_long(MAX_LINES, "lines")
    return too_long(MAX_CHARACTERS) if len(text) > MAX_CHARACTERS else None


def blocks(text: str) -> Iterator[Block]:
    # A comment that is never closed would send the search to the end, once for each opening.
    closed, end, rest = re.sub(r"\r\n?", "\n", text).replace("\0", "").rpartition("-->")
    source = (_COMMENT.sub("", closed + end) + rest).encode(errors="replace")
    block, start = Block(0, "", []), 0
    for heading in _headings(source):
        is_underlined = b"\n" in source[heading.start : heading.end - 1]
        # A rule under the last sentence of an answer must not take that answer away.
        if not (is_underlined and heading.title.endswith(".")):
            block.lines = source[start : heading.start].decode().split("\n")[:-1]
            yield block
            block, start = Block(heading.level, heading.title, []), heading.end
    block.lines = source[start:].decode().split("\n")
    yield block


def _headings(source: bytes, *, mends_fence: bool = True) -> list[_Heading]:
    headings, fence = [], None
    events = pyromark.events_with_range(_for_the_parser(source))
    for event, span in events:
        tag = event.get("Start") if isinstance(event, dict) else None
        if not isinstance(tag, dict):
            continue
        if heading := tag.get("Heading"):
            title = source[_inside(span, events)].decode().strip()
            headings.append(_Heading(int(heading["level"][1]), title, span["start"], span["end"]))
        elif tag.get("CodeBlock", "Indented") != "Indented":
            fence = span
    # A fence that is never closed is a slip, and the sections after it are still written.
    if mends_fence and fence and (event, span) == ({"End": "CodeBlock"}, fence):
        opening = _FENCE.search(source, fence["start"])
        last_line = source[: fence["end"]].removesuffix(b"\n").rpartition(b"\n")[2]
        if opening and opening[1] not in last_line:
            mended = source[: opening.start()] + b" " * len(opening[0]) + source[opening.end() :]
            return _headings(mended, mends_fence=False)
    return headings


def _for_the_parser(source: bytes) -> str:
    """Return a copy with the same offsets, in which only a code block can hide a heading."""
    # The parser's time grows with a list's depth, and it misses a closing fence before a tab.
    source = _DEEP_LIST.sub(lambda found: b"\n".ljust(len(found[0]), b"x"), b"\n" + source)[1:]
    return _TRAILING_TAB.sub(b" ", source).translate(_WITHOUT_MARKS).decode()


def _inside(heading: Range, events: Iterator[tuple[Event, Range]]) -> slice:
    """Read up to the heading's end, and return where its text lies."""
    start, end = heading["end"], 0
    for _, span in takewhile(lambda pair: pair[1] != heading, events):
        start, end = min(start, span["start"]), span["end"]
    return slice(start, end)
