"""Read the rows of a schedule's timeline and summary, and the deadlines that they name."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import pyromark

from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.sources.formats._dates import find_day, match_month
from sigtrack.sources.formats._values import split_lines, without_remarks

_MAX_CELL = 300  # characters of visible text; real cells reach 120

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_GAPS = {"SoftBreak": " ", "HardBreak": " ", "InlineHtml": " "}
_NO_PARAGRAPH = {("End", "Heading"), ("End", "CodeBlock")}
_LEFT_OVER = re.compile(r'[][*"]')  # as from a link whose reference is not defined
_CODE_INDENT = re.compile(r"\A(?: {4}| *\t)[ \t]*")
_DELIMITER_ROW = re.compile(r"[|:\s]*+-[|:\s-]*+")
_SUMMARY_SEPARATOR = re.compile(r" [-\u2013\u2014] ")
_WHAT_HEADINGS = frozenset({"what", "event", "milestone", "phase"})
_WHEN_HEADINGS = frozenset({"when", "date", "deadline"})

_Table = list[tuple[int, list[str]]]  # each row's line and cells, the header first

# Each must match from the start, which rules out "Brace Yourself, Code Freeze is Coming".
_NAMES = {
    Phase.CYCLE_START: re.compile(r"(?:the )?(?:release )?cycle(?: begins| starts?)?$"),
    Phase.PRR_FREEZE: re.compile(
        r"(?:production readiness(?: review)?|prr)(?: soft)? freeze|kep readiness deadline"
    ),
    Phase.ENHANCEMENTS_FREEZE: re.compile(r"(?:enhancements?|features?|keps?) freeze"),
    Phase.FEATURE_BLOG_FREEZE: re.compile(r"feature blogs?\W* freeze"),
    Phase.CODE_FREEZE: re.compile(r"code freeze"),
    Phase.TEST_FREEZE: re.compile(r"tests? freeze"),
    Phase.DOCS_PLACEHOLDER: re.compile(r"docs\b.*placeholder"),
    Phase.DOCS_READY_FOR_REVIEW: re.compile(r"docs\b.*ready (?:for|to) review"),
    Phase.DOCS_FREEZE: re.compile(r"docs (?:freeze|complete|must be completed)"),
}
_DECOY = re.compile(r"\b(?:call for|exceptions?|coming|reminder|ends?|lift\w*|thaw)\b")
_OPENING = re.compile(r"^\W*(?:(?:begin|start)s?(?: of)? )?")
_SHARED_NOUN = re.compile(r"\b(code|prr|readiness) (?:and|&) (?=\w+ freeze)")
_CONJUNCTION = re.compile(r" (?:and|&|\+|/) |, ")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    what: str
    when: str


def read_rows(text: str) -> tuple[list[Row], list[Row]]:
    """Return the rows of the timeline, and those of the summary."""
    numbered = _visible_lines(text)
    starts = list(accumulate((len(line.encode()) + 1 for _, line in numbered), initial=0))
    tables: list[_Table] = []
    summary, depth = [], 0
    for edge, tag, offset, said in _block_edges("\n".join(line for _, line in numbered)):
        line = numbered[min(bisect(starts, offset), len(numbered)) - 1][0]
        if (edge, tag) == ("Start", "Table"):
            tables.append([])
        elif edge == "Start" and tag in ("TableHead", "TableRow"):
            tables[-1].append((line, []))
        if (edge, tag) == ("End", "TableCell"):
            tables[-1][-1][1].append(said)
        elif said and depth and (edge, tag) not in _NO_PARAGRAPH:
            when, *what = _SUMMARY_SEPARATOR.split(said, maxsplit=1)
            summary += [Row(line, what[0], when)] if what else []
        if tag in ("Item", "BlockQuote"):
            depth += 1 if edge == "Start" else -1
    return [row for table in tables for row in _timeline_rows(table)], summary


def _block_edges(markdown: str) -> Iterator[tuple[str, str, int, str]]:
    """Yield each start and end of a block, with the offset and the plain text that precede it."""
    pieces: list[str] = []
    offset, hidden = 0, 0
    for event, span in pyromark.events_with_range(markdown, options=_OPTIONS):
        [(kind, value)] = event.items() if isinstance(event, dict) else [(event, "")]
        tag = next(iter(value)) if isinstance(value, dict) else str(value)
        offset = offset if pieces else span["start"]
        if kind not in ("Start", "End"):
            pieces.append(tag if kind in ("Text", "Code") and not hidden else _GAPS.get(kind, ""))
        elif tag in ("Strikethrough", "Image"):
            hidden += 1 if kind == "Start" else -1
        elif tag not in ("Emphasis", "Strong", "Link"):
            said = " ".join(_LEFT_OVER.sub(" ", "".join(pieces)).split()) if pieces else ""
            yield kind, tag, offset, said[:_MAX_CELL]
            pieces = []


def _visible_lines(text: str) -> list[tuple[int, str]]:
    """Drop the comments, and the blank lines and indents that would break a table."""
    uncommented = HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    lines = (_CODE_INDENT.sub("   ", line) for line in split_lines(uncommented))
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    visible = filled[:1]
    for index, ((above_number, above), (number, line)) in enumerate(pairwise(filled), 1):
        below = filled[index + 1][1] if index + 1 < len(filled) else ""
        continues_table = "|" in above and "|" in line
        begins_table = _is_delimiter_row(below) and (number > above_number + 1 or "|" not in above)
        if begins_table or (number > above_number + 1 and not continues_table):
            visible.append((number - 1, ""))
        visible.append((number, line))
    return visible


def _is_delimiter_row(line: str) -> bool:
    return "|" in line and _DELIMITER_ROW.fullmatch(line) is not None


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


@lru_cache(maxsize=512)  # each version of a schedule repeats the rows of the last
def phases_named(what: str, release: Release) -> tuple[Phase, ...]:
    name = without_remarks(what).lower()
    if _DECOY.search(name):
        return ()
    version = rf"(?:kubernetes )?v?{re.escape(str(release))}"
    if re.match(rf"\W*{version}(?:\.0$|(?:\.0)? (?:released\b|release(?: day)?$))", name):
        return (Phase.RELEASE,)
    name = _SHARED_NOUN.sub(r"\1 freeze and ", re.sub(rf"{version}(?:\.0)? ", "", name))
    parts = [_OPENING.sub("", part) for part in _CONJUNCTION.split(name)]
    return tuple(phase for phase, form in _NAMES.items() if any(map(form.match, parts)))
