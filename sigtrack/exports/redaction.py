"""Take a repository's rows out of a report that has already been written to files."""

import csv
import html
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from sigtrack.domain.stored import StoredReport, repo_mention
from sigtrack.exports import markdown
from sigtrack.exports.cells import text_of
from sigtrack.exports.document import Document, Section
from sigtrack.exports.xlsx import to_xlsx

NOTE = "The rows of a forgotten repository were taken out later. The totals still count them."
_WITHHELD = "Withheld."

_BARE_NUMBER = re.compile(r"\B#(\d{1,10})")
_MARKDOWN_ROW = re.compile(r"^.*\n?(?:  - .*\n?)*", re.MULTILINE)  # with its sub-bullets
_SUB_BULLET = re.compile(r"^  - .*\n?", re.MULTILINE)
_INNERMOST_ITEM = re.compile(r"<li>(?:(?!<li>).)*?</li>")
_LINE = re.compile(r".*\n?")


def without_repo(report: StoredReport, repo: str, numbers: Collection[int]) -> StoredReport:
    """Clear files of a repository and its items' `numbers`. Leave out any that cannot be."""
    titles = {ref.number: title for ref, title in report.titles.items() if ref.repo == repo}
    # A cell that lists several items has only the first one's address.
    named = (re.escape(text_of(f"#{number} {title}")) for number, title in titles.items())
    mention, files = re.compile("|".join([repo_mention(repo).pattern, *named])), {}
    reasons = _reasons_citing(report, {*numbers, *titles})
    for name, (clear, spell) in _FORMATS.items():
        if name in report.files:
            text = report.files[name].decode(errors="replace")
            for reason in reasons:
                text = text.replace(spell(reason), _WITHHELD)
            with suppress(ValueError, RecursionError, csv.Error):  # an archive can bring anything
                if not mention.search(text := clear(text, mention)):
                    files[name] = text.encode()
    if "xlsx" in report.files and "csv" in files:
        files["xlsx"] = _workbook(files["csv"].decode("utf-8-sig"), report.stored_at)
    return replace(report, files=files or {"md": NOTE.encode()})


def _reasons_citing(report: StoredReport, numbers: Collection[int]) -> list[str]:
    """Find what is said of KEPs, which names a pull request by its bare number, and its people."""
    found = []

    def note(row: dict[str, Any]) -> None:
        match row:
            case {"is_kep": True, "reason": str(said)} | {"kep": int(), "detail": str(said)}:
                if any(int(number) in numbers for number in _BARE_NUMBER.findall(said)):
                    found.append(said)

    with suppress(KeyError, ValueError, RecursionError):
        json.loads(report.files["json"], object_hook=note)
    return found


def _drop(text: str, mention: re.Pattern[str], *parts: re.Pattern[str]) -> str:
    """Remove each part that has a mention. Give the smallest kind of part first."""
    for part in parts:
        text = part.sub(lambda found: "" if mention.search(found[0]) else found[0], text)
    return text


def _markdown(text: str, mention: re.Pattern[str]) -> str:
    return f"{_drop(text, mention, _SUB_BULLET, _MARKDOWN_ROW)}\n> {NOTE}\n"


def _html(text: str, mention: re.Pattern[str]) -> str:
    return f"{_drop(text, mention, _INNERMOST_ITEM, _LINE)}<p><strong>{NOTE}</strong></p>\n"


def _json(text: str, mention: re.Pattern[str]) -> str:
    def clear(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: clear(each) for key, each in value.items()}
        if isinstance(value, list):
            return [each for each in map(clear, value) if not mention.search(json.dumps(each))]
        return value

    if not isinstance(report := clear(json.loads(text)), dict):
        raise ValueError("It is not a report.")
    return json.dumps(report | {"redacted": NOTE}, indent=2) + "\n"


def _csv(text: str, mention: re.Pattern[str]) -> str:
    rows = [row for row in csv.reader(io.StringIO(text)) if not any(map(mention.search, row))]
    written = io.StringIO()
    csv.writer(written).writerows([*rows, [NOTE, *[""] * (len(rows[0]) - 1 if rows else 0)]])
    return written.getvalue()


def _workbook(table: str, as_of: datetime) -> bytes:
    """Make the workbook again from the CSV, which has the same rows and can be read back."""
    by_section = defaultdict(list)
    for row in csv.DictReader(io.StringIO(table)):
        by_section[row.pop("Section", "")].append(row)
    by_section.pop(NOTE, None)
    sections = []
    for title, rows in by_section.items():
        columns = [name for name in rows[0] if name and any(row.get(name) for row in rows)]
        cells = [[row[name] for name in columns] for row in rows]
        sections.append(Section(title, columns=columns, rows=cells))
    return to_xlsx(Document("A stored report", as_of, [NOTE], sections))


def _as_html(text: str) -> str:
    return html.escape(text_of(text)).encode("ascii", "xmlcharrefreplace").decode()


# How to clear each format, and how it spells a sentence.
_FORMATS: dict[str, tuple[Callable[[str, re.Pattern[str]], str], Callable[[str], str]]] = {
    "md": (_markdown, markdown.escape),
    "html": (_html, _as_html),
    "json": (_json, lambda text: json.dumps(text, ensure_ascii=False)[1:-1]),
    "csv": (_csv, lambda text: text_of(text).replace('"', '""')),
}
