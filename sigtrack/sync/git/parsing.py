"""Turn a file's bytes into the columns of its row."""

import json
import logging
from collections.abc import Callable
from typing import Any

from sigtrack.domain.errors import Finding
from sigtrack.domain.keps.metadata import KepMetadata
from sigtrack.domain.keps.public_record import Announcement
from sigtrack.sources.formats.kep_template import Template
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.git import MAX_FILE_BYTES, FileChange, Mirror
from sigtrack.store.fields import join_tags
from sigtrack.store.files.kinds import TEMPLATE_PATH, FileText, KnownPath
from sigtrack.store.files.versions import encode
from sigtrack.store.models import ParsedFile

logger = logging.getLogger(__name__)


def fill(row: ParsedFile, file: KnownPath, data: bytes | None, template: Template) -> None:
    """Parse the file into a row that already has its path, commit and start."""
    parsed = parse(row, file, data, template)
    row.kind, row.kep = file.kind, file.kep
    if isinstance(parsed.value, KepMetadata | Announcement):
        row.releases = join_tags(parsed.value.releases_named)
    else:
        row.releases = join_tags([file.release] if file.release else [])
    row.findings = [str(finding) for finding in parsed.findings]
    row.json = encode(file.kind, parsed.value)


def template_up_to(
    mirror: Mirror, commit: str | None, read_blob: Callable[[str], bytes | None]
) -> Template:
    """Learn every version of the KEP template up to the commit, or else the branch's tip."""
    template = Template()
    for change in mirror.changes(None, [TEMPLATE_PATH], up_to=commit):
        learn(template, change, read_blob)
    return template


def learn(template: Template, change: FileChange, read_blob: Callable[[str], bytes | None]) -> None:
    if change.path == TEMPLATE_PATH and change.blob:
        template.learn(as_text(read_blob(change.blob) or b""))


def parse(row: ParsedFile, file: KnownPath, data: bytes | None, template: Template) -> Parsed[Any]:
    if data is None:
        return Parsed(None, (Finding(f"the file is larger than {MAX_FILE_BYTES:,} bytes"),))
    try:
        return file.kind.parse(FileText(as_text(data), file, row.start.date(), template))
    except Exception as error:  # even a parser's bug must cost only the one file
        logger.exception("Could not parse %s at %s", row.path, row.commit)
        return Parsed(None, (Finding(f"sigtrack failed on this file ({type(error).__name__})"),))


def as_text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")
