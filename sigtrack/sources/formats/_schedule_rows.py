"""The rows of a release README's timeline table and summary list, as plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.sources.formats._dates import find_day, match_month
from sigtrack.sources.formats._values import split_lines

_MAX_CELL = 300  # characters of visible text; real cells reach 120

# Without indented code blocks, a stray indent cannot hide the table.
_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["code", "inline"])
_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_DELIMITER_ROW = re.compile(r"[|:\s]*+-[|:\s-]*+")
_SUMMARY_SEPARATOR = re.compile(r" [-\u2013\u2014] ")
_WHAT_HEADINGS = frozenset({"what", "event", "milestone", "phase"})
_WHEN_HEADINGS = frozenset({"when", "date", "deadline"})

_Table = list[tuple[int, list[str]]]  # each row's line and cells, the header first


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    what: str
    when: str


def read_rows(text: str) -> tuple[list[Row], list[Row]]:
    """The rows of the timeline and of the summary."""
    numbered = _visible_lines(text)
    line_numbers = [number for number, _ in numbered]
    defined: dict[str, Any] = {}
    tokens = _BLOCKS.parse("\n".join(line for _, line in numbered), defined)
    links = frozenset(defined.get("references", ()))

    tables: list[_Table] = []
    summary = []
    for previous, token in pairwise([Token("start", "", 0), *tokens]):
        line = line_numbers[token.map[0]] if token.map else 0
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open":
            tables[-1].append((line, []))
        elif previous.type in {"th_open", "td_open"}:
            tables[-1][-1][1].append(_plain_text(token.content, links))
        elif previous.type == "paragraph_open" and previous.level > 0:
            when, *what = _SUMMARY_SEPARATOR.split(_plain_text(token.content, links), maxsplit=1)
            summary += [Row(line, what[0], when)] if what else []
    return [row for table in tables for row in _timeline_rows(table)], summary


def _visible_lines(text: str) -> list[tuple[int, str]]:
    """Without comments, and without the blank lines that would cut a table short."""
    uncommented = HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    filled = [(n, line) for n, line in enumerate(split_lines(uncommented), 1) if line]
    visible = filled[:1]
    for index, ((above_number, above), (number, line)) in enumerate(pairwise(filled), 1):
        below = filled[index + 1][1] if index + 1 < len(filled) else ""
        continues_table = "|" in above and "|" in line and not _is_delimiter_row(below)
        if number > above_number + 1 and not continues_table:
            visible.append((number - 1, ""))
        visible.append((number, line))
    return visible


def _is_delimiter_row(line: str) -> bool:
    return "|" in line and _DELIMITER_ROW.fullmatch(line) is not None


@lru_cache(maxsize=1024)
def _plain_text(markdown: str, links: frozenset[str]) -> str:
    """`links` are the references that the file defines. Its versions share most of their cells."""
    references = {name: {"href": "", "title": ""} for name in links}
    [inline] = _INLINE.parseInline(markdown, {"references": references})
    pieces = []
    struck_out = False
    for child in inline.children or ():
        if child.type in {"s_open", "s_close"}:
            struck_out = child.type == "s_open"
        elif child.type in {"softbreak", "html_inline"}:
            pieces.append(" ")
        elif child.type in {"text", "code_inline"} and not struck_out:
            pieces.append(child.content)
    # Brackets are left over from links whose reference is not defined.
    return " ".join(re.sub(r"[][*\"]", " ", "".join(pieces)).split())[:_MAX_CELL]


def _timeline_rows(table: _Table) -> Iterator[Row]:
    headings = [cell.lower() for cell in table[0][1]]
    what = next((i for i, heading in enumerate(headings) if heading in _WHAT_HEADINGS), None)
    when = next((i for i, heading in enumerate(headings) if heading in _WHEN_HEADINGS), None)
    months = [i for i, heading in enumerate(headings) if match_month(heading)]
    if what is None or (when is None and not months):
        return
    for line, cells in table[1:]:
        if when is None:
            # Up to 1.16 each month has a column, whose cells hold the day.
            stated = next((f"{cells[i]} {headings[i]}" for i in months if cells[i]), "")
        else:
            # A row that lacks a cell has its date in the column next door.
            others = (cell for i, cell in enumerate(cells) if i != what)
            stated = next((cell for cell in (cells[when], *others) if find_day(cell)), cells[when])
        yield Row(line, cells[what], stated)
