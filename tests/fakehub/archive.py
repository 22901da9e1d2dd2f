"""Reads the records of archive files."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]

VERSION = 1
_GZIP_MAGIC = b"\x1f\x8b"


class ArchiveError(Exception):
    """A file cannot be read as an archive."""


def read_archive(path: Path) -> Iterator[Record]:
    """Yield each line that is a JSON object, and skip the others."""
    for line in _lines(path):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if not isinstance(record, dict):
            continue
        if record.get("format") == "sigtrack-archive" and record.get("version") != VERSION:
            raise ArchiveError(f"{path} is of version {record.get('version')}, not {VERSION}")
        yield record


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        is_gzip = file.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC)
        try:
            yield from gzip.GzipFile(fileobj=file) if is_gzip else file
        except (EOFError, zlib.error) as error:
            raise ArchiveError(f"{path} is damaged: {error}") from error
