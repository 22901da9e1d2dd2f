"""Whole archives, streamed so that memory stays flat."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from pydantic import TypeAdapter, ValidationError

from sigtrack.domain.entries import Repo
from sigtrack.domain.errors import InputError, describe_invalid
from sigtrack.domain.findings import Finding
from sigtrack.domain.times import format_instant
from sigtrack.sources.archive import limits
from sigtrack.sources.archive.records import Instant, Record, from_json, to_json
from sigtrack.sources.json_text import load_json

FORMAT = "sigtrack-archive"
VERSION = 1

_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_READ_THROUGH = TypeAdapter(dict[Repo, Instant])


class _VersionError(InputError):
    """The lines that follow may mean something else than they seem to."""


@dataclass(frozen=True)
class Archive:
    description: str
    read_through: dict[str, datetime]  # by repository, where the archive says so
    entries: Iterator[Record | Finding]  # a line that cannot be read comes as a Finding


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Raises InputError if the file is no archive that this version can read."""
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
        yield Archive(description, _read_through(header), _entries(lines, budget))


def write_archive(
    path: Path,
    records: Iterable[Record],
    description: str,
    read_through: Mapping[str, datetime] | None = None,
) -> None:
    """Write gzip if the name ends in .gz. A failure leaves an earlier file as it was."""
    is_stream = path.exists() and not path.is_file()
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    path = path if is_stream else path.resolve()  # replace a link's file, not the link
    target = path if is_stream else path.with_name(f".{path.name}.partial")
    try:
        with opener(target, "wt", encoding="utf-8", newline="\n") as file:
            header = {"format": FORMAT, "version": VERSION, "description": description}
            if read_through:
                header["read_through"] = {r: format_instant(at) for r, at in read_through.items()}
            file.write(json.dumps(header) + "\n")
            for record in records:
                file.write(json.dumps(to_json(record), ensure_ascii=False) + "\n")
        if not is_stream:
            target.replace(path)
    finally:
        if not is_stream:
            target.unlink(missing_ok=True)


def _open_text(file: io.RawIOBase, stack: ExitStack) -> TextIO:
    data: io.BufferedReader[io.RawIOBase] | gzip.GzipFile = stack.enter_context(
        io.BufferedReader(file)
    )
    if data.peek(2).startswith(_GZIP_MAGIC):
        data = stack.enter_context(gzip.GzipFile(fileobj=data))
    is_utf16 = data.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_utf16 else "utf-8-sig"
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
        yield Finding(f"{error}; stopped here", number)
    except (OSError, EOFError, UnicodeError, zlib.error):
        yield Finding("the file is cut off or damaged from here on", number)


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
        raise _VersionError(
            f"the archive has format version {version}, and this sigtrack reads version {VERSION}. "
            "A newer archive needs a newer sigtrack."
        )


def _entries(
    lines: Iterator[tuple[int, str] | Finding], budget: limits.Budget
) -> Iterator[Record | Finding]:
    for line in lines:
        if isinstance(line, Finding):
            yield line
            continue
        number, text = line
        try:
            fields = _read_object(text)
            if fields.get("format") == FORMAT:  # archives may be joined end to end
                _check_version(fields)
            elif record := from_json(fields):
                budget.records += 1
                yield record
        except _VersionError as error:
            yield Finding(f"{error} Stopped here.", number)
            return
        except ValidationError as error:
            yield Finding(describe_invalid(error), number)
        except ValueError as error:
            yield Finding(str(error), number)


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
