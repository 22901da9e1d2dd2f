"""Read whole archives as streams, so that memory stays flat."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from pydantic import TypeAdapter, ValidationError

from sigtrack.domain.errors import Finding, InputError, describe_invalid
from sigtrack.domain.fields import Repo
from sigtrack.sources.archive import limits
from sigtrack.sources.archive.checking import Instant
from sigtrack.sources.archive.records import Record, from_json, to_json
from sigtrack.sources.json_text import load_json

FORMAT = "sigtrack-archive"
VERSION = 1
END = "end"  # the last record, where the header has `has_end`

_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_SIGN_OF_DATA = re.compile(r'\ASQLite format |"record"\s*:')
_READ_THROUGH = TypeAdapter(dict[Repo, Instant])


class VersionError(InputError):
    """The lines that follow may mean something else than they seem to."""


class Incomplete(Finding):
    """Some of the archive is missing, or was not read."""


@dataclass(frozen=True)
class Archive:
    description: str
    read_through: dict[str, datetime]  # by repository, where the archive says so
    entries: Iterator[Record | Finding]  # a line that cannot be read comes as a Finding


@contextmanager
def open_archive(path: Path, *, is_strict: bool = False) -> Iterator[Archive]:
    """Open an archive. Raise InputError if the file is no archive that this version can read.

    With `is_strict`, a record of an unknown kind is a bad line, and is not passed over.
    """
    with ExitStack() as stack:
        try:
            file = limits.CountedFile(stack.enter_context(path.open("rb", buffering=0)))
            budget = limits.Budget(file)
            lines = _numbered_lines(_open_text(file, stack), budget)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the file is cut off or damaged") from None
        except OSError as error:
            raise InputError(error.strerror or str(error)) from None
        header = _read_header(next(lines, None))
        description = str(header.get("description") or "")
        yield Archive(
            description, _read_through(header), _entries(header, lines, budget, is_strict)
        )


def may_hold_data(path: Path) -> bool:
    """Say whether a file that does not open as an archive is a damaged one, or a database."""
    with ExitStack() as stack, suppress(OSError, EOFError, UnicodeError, zlib.error):
        file = _open_text(stack.enter_context(path.open("rb", buffering=0)), stack)
        return bool(_SIGN_OF_DATA.search(file.read(limits.MAX_LINE_LENGTH)))
    return False


def faults_in(records: Iterable[Record]) -> Iterator[str]:
    """Say why any of these records would be a bad line, if they were written and read back."""
    for record in records:
        try:
            from_json(_read_object(json.dumps(to_json(record))))
        except ValueError as error:
            yield _describe(error)


def _open_text(file: io.RawIOBase, stack: ExitStack) -> TextIO:
    data: io.BufferedReader[io.RawIOBase] | gzip.GzipFile = stack.enter_context(
        io.BufferedReader(file)
    )
    if data.peek(2).startswith(_GZIP_MAGIC):
        data = stack.enter_context(gzip.GzipFile(fileobj=data))
    encoding = json.detect_encoding(data.peek(4))
    return stack.enter_context(io.TextIOWrapper(data, encoding, errors="surrogateescape"))


def _numbered_lines(file: TextIO, budget: limits.Budget) -> Iterator[tuple[int, str] | Finding]:
    number = 1
    try:
        while line := file.readline(limits.MAX_LINE_LENGTH + 1):
            budget.spend(line)
            if not line.isspace():
                yield number, line
            number += 1
    except InputError as error:
        yield Incomplete(f"{error}; stopped here", number)
    except (OSError, EOFError, UnicodeError, zlib.error):
        yield Incomplete("the file is cut off or damaged from here on", number)


def _read_header(first: tuple[int, str] | Finding | None) -> dict[str, Any]:
    if first is None:
        raise InputError("the file is empty")
    if isinstance(first, Finding):
        raise InputError(str(first))
    try:
        header = _read_object(first[1])
    except ValueError:
        header = {}
    if header.get("format") != FORMAT:
        raise InputError(
            f'not a sigtrack archive: line 1 must be {{"format": "{FORMAT}", "version": {VERSION}}}'
        )
    _check_version(header)
    return header


def _read_through(header: dict[str, Any]) -> dict[str, datetime]:
    try:
        return _READ_THROUGH.validate_python(header.get("read_through") or {})
    except ValidationError as error:
        raise InputError(f"line 1: read_through: {describe_invalid(error)}") from None


def _check_version(header: dict[str, Any]) -> None:
    version = header.get("version")
    if version not in (VERSION, str(VERSION)):
        raise VersionError(
            f"the archive has format version {version}, and this sigtrack reads version {VERSION}. "
            "A newer archive needs a newer sigtrack."
        )


def _entries(
    header: dict[str, Any],
    lines: Iterator[tuple[int, str] | Finding],
    budget: limits.Budget,
    is_strict: bool,
) -> Iterator[Record | Finding]:
    tally = _Tally(header)
    for line in lines:
        if isinstance(line, Finding):
            yield line
            return
        number, text = line
        tally.lines += 1
        try:
            fields = _read_object(text)
            if fields.get("format") == FORMAT:  # archives may be joined end to end
                _check_version(fields)
                yield from tally.cut_off(number)
                tally = _Tally(fields)
            elif fields.get("record") == END:
                yield from tally.end(fields.get("records"), number)
            elif record := from_json(fields):
                budget.records += 1
                yield record
            elif is_strict:
                yield Finding(f"record: {fields['record'][:40]!r} is unknown", number)
        except VersionError as error:
            yield Incomplete(f"{error} Stopped here.", number)
            return
        except ValueError as error:
            yield Finding(_describe(error), number)
    yield from tally.cut_off(None)


def _describe(error: ValueError) -> str:
    return describe_invalid(error) if isinstance(error, ValidationError) else str(error)


class _Tally:
    """A tally says whether an archive is whole, if its header promises an end record."""

    def __init__(self, header: dict[str, Any]) -> None:
        self.awaits_end = header.get("has_end") is True
        self.lines = 0

    def end(self, written: object, line: int) -> Iterator[Finding]:
        if self.awaits_end and isinstance(written, int) and self.lines <= written:
            held = f"{self.lines - 1:,} of the {written:,}"
            yield Incomplete(f"the archive holds only {held} records that were written", line)
        self.awaits_end = False

    def cut_off(self, line: int | None) -> Iterator[Finding]:
        if self.awaits_end:
            yield Incomplete("the archive is cut off: its end record is missing", line)


def _read_object(line: str) -> dict[str, Any]:
    if _UNDECODED_BYTE.search(line):
        raise InputError("not UTF-8; save the file as UTF-8")
    limits.check_breadth(line)
    try:
        value = load_json(line)
    except json.JSONDecodeError as error:
        hint = "" if line.endswith("\n") else "; the file may be cut off"
        raise InputError(f"not valid JSON at column {error.colno}: {error.msg}{hint}") from None
    if not isinstance(value, dict):
        raise InputError("not a JSON object")
    limits.check_depth(value)
    return value
