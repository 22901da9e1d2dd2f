"""Take erased text out of stored reports and messages, which are otherwise left as they are."""

import csv
import html
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from itertools import groupby
from typing import Any
from urllib.parse import quote

from sigtrack.domain.entries import ERASED, AboutKep, AboutSig, Content
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.items import REPO_NAME
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.stored import StoredReport
from sigtrack.domain.urls import is_http_url

Clear = Callable[[str], str]

# A shorter line, such as "Yes", may well be part of other words.
_DISTINCTIVE = 12
# What the layouts put before and after a line that a person wrote.
_BEFORE = r"(?:^|(?<=[-:.|·•—] )|(?<=&#183; )|(?<=by )|(?<=Action for )|(?<=^')|(?<=\]\())"
_AFTER = r"(?=\.?$|\)|: |\.? (?:[·|(—]|&#183;|Decided:|Set by))"
_KEYS_OF_TEXT = ("text", "reason", "presenter", "detail", "url", "owner")
_NAMES_ALONE = re.compile(rf"(?:\s*(?:KEP-|(?:{REPO_NAME.pattern})?#)\d+)+", re.IGNORECASE)
# Each leaves out the headings.
_MARKDOWN_TEXT = re.compile(r"^(?!#+ ).+", re.MULTILINE)
_HTML_TEXT = re.compile(r'(?<=>)(?<!<h[12]>)(?<!<th>)[^<]+|(?<=href=")[^"]+')
_XLSX_TEXT = re.compile(r'(?<=>)[^<>]+(?=</t>)|(?:(?<=Target=")|(?<=location="))[^"]+')


@dataclass(frozen=True)
class Erasure:
    entries: tuple[EntryHistory[Content], ...]  # as they are left
    lines: tuple[str, ...]  # longest first, since one may contain another

    @classmethod
    def of(cls, texts: Iterable[str], left: Sequence[EntryHistory[Content]]) -> "Erasure | None":
        """Return what must go of the texts that some entries had, given what is `left` of them."""
        kept = {line for history in left for text in history.texts for line in _lines(text)}
        lines = {line for text in texts for line in _lines(text)} - kept
        return cls(tuple(left), tuple(sorted(lines, key=len, reverse=True))) if lines else None

    @property
    def since(self) -> datetime:
        """Return the moment before which nothing can hold the text."""
        return min(history.added.at for history in self.entries)

    def applied_to(self, report: StoredReport) -> StoredReport:
        """Clear a report. Its JSON tells these entries' words from the same words elsewhere."""
        files, others = dict(report.files), set[str]()
        with suppress(KeyError, ValueError, RecursionError):  # an archive can bring anything
            cleared = self._in_json(said := json.loads(files["json"]))
            if cleared == said:
                return report
            files["json"] = f"{json.dumps(cleared, indent=2, ensure_ascii=False)}\n".encode()
            others = set(_strings(cleared))
        # What is a whole value elsewhere, such as a login, is no secret and cannot be told apart.
        own = replace(self, lines=tuple(line for line in self.lines if line not in others))
        anywhere = [line for line in own._long if not any(line in text for text in others)]
        clear = partial(own._cleared, anywhere=anywhere)
        for name in files.keys() - ({"json"} if others else set()):
            files[name] = _cleared_file(name, files[name], clear)
        return replace(report, files=files)

    def in_message(self, sig: str, payload: Any) -> Any:
        """Return a SIG's Slack message without the text, which it may have cut short."""
        said = self.entries[0].latest.content
        if isinstance(said, AboutSig) and sig not in (said.sig, ALL_SIGS):
            return payload

        def clear(text: str) -> str:
            for line in self._long:
                cut_short = re.compile(f"{_however_written(line[:_DISTINCTIVE])}[^\n…]*…")
                text = cut_short.sub(ERASED, text)
            return self._cleared(text, self._long)

        return _with_strings(payload, clear)

    def _in_json(self, value: Any, *, is_ours: bool = False) -> Any:
        if isinstance(value, list):
            return [self._in_json(each, is_ours=is_ours) for each in value]
        if not isinstance(value, dict):
            return value
        if "id" in value:
            is_ours = any(history.id == value["id"] for history in self.entries)
        kep = value.get("number" if value.get("is_kep") else "kep")
        is_ours = is_ours or (isinstance(kep, int) and kep in self._keps)
        return {
            key: self._cleared(each, self._long)
            if is_ours and key in _KEYS_OF_TEXT and isinstance(each, str)
            else self._in_json(each, is_ours=is_ours)
            for key, each in value.items()
        }

    def _cleared(self, text: str, anywhere: Sequence[str]) -> str:
        """Erase each line where it stands alone, and those in `anywhere` wherever they occur."""
        for line, (alone, plain) in self._patterns.items():
            text = (plain if line in anywhere else alone).sub(ERASED, text)
        return text

    @cached_property
    def _keps(self) -> set[int]:
        contents = (history.latest.content for history in self.entries)
        return {said.kep for said in contents if isinstance(said, AboutKep)}

    @cached_property
    def _long(self) -> list[str]:
        return [line for line in self.lines if len(line) >= _DISTINCTIVE]

    @cached_property
    def _patterns(self) -> dict[str, tuple[re.Pattern[str], re.Pattern[str]]]:
        written = {line: _however_written(line) for line in self.lines}
        return {
            line: (re.compile(f"{_BEFORE}{x}{_AFTER}", re.MULTILINE), re.compile(x))
            for line, x in written.items()
        }


def _lines(text: str) -> Iterator[str]:
    """Yield the pieces in which a report may show a text. A KEP's or item's name is no secret."""
    for piece in (text, *text.splitlines()):
        line = piece.strip().removeprefix("- ").removeprefix("* ").strip()
        if any(map(str.isalnum, line)) and not _NAMES_ALONE.fullmatch(line):
            yield line
            for url in filter(is_http_url, line.split()):
                yield from filter(None, (url, *url.split("#", 1)))  # a workbook splits it


def _cleared_file(extension: str, data: bytes, clear: Clear) -> bytes:
    def within(texts: re.Pattern[str], data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        return texts.sub(lambda found: clear(found[0]), text).encode(errors="surrogateescape")

    with suppress(ValueError, csv.Error, zipfile.BadZipFile):
        if extension == "csv":
            rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
            csv.writer(text := io.StringIO()).writerows(map(clear, row) for row in rows)
            return text.getvalue().encode("utf-8-sig")
        if extension == "xlsx":
            book = io.BytesIO()
            with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(book, "w") as new:
                for part in old.infolist():
                    new.writestr(part, within(_XLSX_TEXT, old.read(part)))
            return book.getvalue()
    return within(_HTML_TEXT if extension == "html" else _MARKDOWN_TEXT, data)


def _with_strings(value: Any, change: Clear) -> Any:
    if isinstance(value, dict):
        return {key: x if key == "type" else _with_strings(x, change) for key, x in value.items()}
    if isinstance(value, list):
        return [_with_strings(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _however_written(line: str) -> str:
    """Match a line as any format, of any release, escapes it."""

    def run_of(char: str, length: int) -> str:
        if char.isascii() and char.isalnum():
            return char * length
        forms = [
            html.escape(char),
            f"&#{ord(char)};",
            quote(char, safe="", errors="replace"),
            *(["_x005F_"] if char == "_" else []),
            *([] if char.isprintable() else ["\ufffd", "&#65533;", " "]),
            f"\\{char}",
            f"'{char}",
            char,
        ]
        longest_first = sorted(set(forms), key=len, reverse=True)
        one = f"(?:{'|'.join(map(re.escape, longest_first))})(?:\u2060|'(?=[\\s\"]*[=+@-]))?"
        # These two also escape others, so counting a long run of them would never end.
        return f"(?:{one})++" if char in "\\'" else one * length

    runs = ((run_of(char, len(list(same))) for char, same in groupby(x)) for x in line.split())
    return r"\s+".join(map("".join, runs))
