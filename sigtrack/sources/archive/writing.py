"""Write an archive so that a file is either replaced whole or left as it was."""

import gzip
import json
import os
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from glob import escape
from pathlib import Path
from typing import Any

from sigtrack.domain.times import format_instant
from sigtrack.sources.archive.files import END, FORMAT, VERSION
from sigtrack.sources.archive.records import Record, to_json

_OWNER_ONLY = 0o600
_DRAFT_SUFFIX = ".partial"
_ABANDONED_SECONDS = 3600  # without a write


def write_archive(
    path: Path,
    records: Iterable[Record],
    description: str,
    read_through: Mapping[str, datetime] | None = None,
) -> None:
    """Write gzip if the name ends in .gz."""
    header = {"format": FORMAT, "version": VERSION, "description": description, "has_end": True}
    if read_through:
        header["read_through"] = {repo: format_instant(at) for repo, at in read_through.items()}
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with _draft_of(path) as draft, opener(draft, "wt", encoding="utf-8", newline="\n") as file:
        file.write(_line(header))
        count = 0
        for record in records:
            file.write(_line(to_json(record)))
            count += 1
        file.write(_line({"record": END, "records": count}))


def _line(fields: Mapping[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False) + "\n"


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Yield a private draft that replaces the file at the end. A stream needs none."""
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()  # replace a link's file, not the link
    prefix = f".{path.name[:100]}."
    _remove_abandoned(path.parent, prefix)
    descriptor, name = tempfile.mkstemp(_DRAFT_SUFFIX, prefix, path.parent)
    draft = Path(name)
    try:
        yield draft
        os.fsync(descriptor)
        if path.exists():
            draft.chmod(path.stat().st_mode & _OWNER_ONLY)
        draft.replace(path)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """Remove the drafts of writers that were killed."""
    for draft in folder.glob(f"{escape(prefix)}*{_DRAFT_SUFFIX}"):
        with suppress(OSError):
            if draft.stat().st_mtime + _ABANDONED_SECONDS < time.time():
                draft.unlink()
