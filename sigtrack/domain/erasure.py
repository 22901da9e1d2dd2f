"""Taking erased text out of a stored report, whose files are otherwise left as they are."""

import csv
import html
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

from sigtrack.domain.entries import ERASED, Content
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.errors import InputError
from sigtrack.domain.meeting.links import parse_targets
from sigtrack.domain.stored import StoredReport
from sigtrack.domain.urls import is_http_url

# A shorter line, such as "Yes", goes only where it stands alone, or other words would go with it.
_DISTINCTIVE = 12
_ALONE = r"(?:^|(?<=[-:.|] )|(?<=by )|(?<=^'))(?:{})(?=\.?$|\.? (?:[·|(]|&#183;|Decided:|Set by))"
_KEYS_OF_ENTRIES = ("text", "reason", "presenter", "detail")
_HTML_TEXT = re.compile(r'(?<=>)[^<]+|(?<=href=")[^"]+')
_XLSX_TEXT = re.compile(r'[^<>]+(?=</t>)|(?:(?<=Target=")|(?<=location="))[^"]+')


@dataclass(frozen=True)
class Erasure:
    since: datetime  # nothing that was made earlier can hold the text
    lines: frozenset[str]

    @classmethod
    def of(cls, texts: Iterable[str], left: EntryHistory[Content]) -> "Erasure | None":
        """Return what must go of the texts that an entry has had, given what is `left` of it."""
        kept = "\n".join(left.texts)
        lines = frozenset(line for text in texts for line in _lines(text) if line not in kept)
        return cls(left.added.at, lines) if lines else None

    def applied_to(self, report: StoredReport) -> StoredReport:
        if report.stored_at < self.since:
            return report
        files = {name: self._file(name, data) for name, data in report.files.items()}
        # The JSON tells an entry's words from the same words in a title.
        if "json" in files and files["json"] == report.files["json"]:
            return report
        return replace(report, files=files)

    def may_be_in(self, payload: object) -> bool:
        """Tell whether a message has the start of any line, since it may have cut one short."""
        said = json.dumps(payload)
        starts = (" ".join(line.split())[:_DISTINCTIVE] for line in self.lines)
        return any(json.dumps(start)[1:-1] in said for start in starts)

    def _file(self, extension: str, data: bytes) -> bytes:
        with suppress(ValueError, RecursionError, csv.Error, zipfile.BadZipFile):
            match extension:
                case "json":
                    erased = self._json(said := json.loads(data))
                    text = json.dumps(erased, indent=2, ensure_ascii=False)
                    return data if erased == said else f"{text}\n".encode()
                case "csv":
                    rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
                    csv.writer(out := io.StringIO()).writerows(map(self._text, x) for x in rows)
                    return out.getvalue().encode("utf-8-sig")
                case "html":
                    return self._markup(_HTML_TEXT, data)
                case "xlsx":
                    return self._workbook(data)
        # Markdown, and whatever an archive brought under a wrong name.
        return self._text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _json(self, value: Any, key: str = "text") -> Any:
        if isinstance(value, dict):
            return {name: self._json(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self._json(each, key) for each in value]
        if isinstance(value, str) and key != "title":
            return self._text(value, short_too=key in _KEYS_OF_ENTRIES)
        return value

    def _workbook(self, data: bytes) -> bytes:
        out = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w") as new:
            for part in old.infolist():
                new.writestr(part, self._markup(_XLSX_TEXT, old.read(part)))
        return out.getvalue()

    def _markup(self, texts: re.Pattern[str], data: bytes) -> bytes:
        return texts.sub(lambda found: self._text(found[0]), data.decode()).encode()

    def _text(self, text: str, *, short_too: bool = True) -> str:
        for is_short, pattern in self._patterns:
            if short_too or not is_short:
                text = pattern.sub(ERASED, text)
        return text

    @cached_property
    def _patterns(self) -> list[tuple[bool, re.Pattern[str]]]:
        """Put the longest first, since it may contain another."""
        return [
            (is_short, re.compile(_ALONE.format(pattern) if is_short else pattern, re.MULTILINE))
            for line in sorted(self.lines, key=len, reverse=True)
            for is_short in [len(line) < _DISTINCTIVE]
            for pattern in [r"\s+".join(map(_however_written, line.split()))]
        ]


def _lines(text: str) -> Iterator[str]:
    """Yield the pieces in which a report may show a text. A KEP's or item's name is no secret."""
    for piece in (text, *text.splitlines()):
        line = piece.strip().removeprefix("- ").removeprefix("* ").strip()
        if any(map(str.isalnum, line)) and not all(map(_is_public, line.split())):
            yield line
            for url in (x for x in line.split() if is_http_url(x) and not _is_public(x)):
                yield from filter(None, (url, *url.split("#", 1)))  # a workbook splits it


def _is_public(word: str) -> bool:
    try:
        return not any(isinstance(target, str) for target in parse_targets(word))
    except InputError:
        return False


def _however_written(word: str) -> str:
    """Match a word as any format, of any release, escapes it."""

    def character(char: str) -> str:
        if char.isascii() and char.isalnum():
            return char
        forms = [
            html.escape(char),
            f"&#{ord(char)};",
            quote(char, safe="", errors="replace"),
            *(["_x005F_"] if char == "_" else []),
            *([] if char.isprintable() else ["\ufffd", "&#65533;"]),
            f"\\{char}",
            f"'{char}",
            char,
        ]
        longest_first = sorted(set(forms), key=len, reverse=True)
        return f"(?:{'|'.join(map(re.escape, longest_first))})(?:\u2060|'(?=[\\s\"]*[=+@-]))?"

    return "".join(map(character, word))
