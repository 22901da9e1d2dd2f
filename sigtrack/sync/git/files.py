"""Which files of the git repositories matter, and which parser reads each."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from typing import Any

from sigtrack.domain.keps.metadata import KepMetadata
from sigtrack.domain.releases import Release
from sigtrack.sources.formats.exceptions_yaml import parse_exceptions
from sigtrack.sources.formats.kep_readme import parse_readme
from sigtrack.sources.formats.kep_template import Template
from sigtrack.sources.formats.kep_yaml import parse_kep
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.formats.prr_yaml import parse_prr
from sigtrack.sources.formats.release_notes_json import parse_release_notes
from sigtrack.sources.formats.schedule_md import parse_schedule
from sigtrack.sources.formats.sigs_yaml import parse_sigs
from sigtrack.store.models import FileKind

# Raise this when a parser or a stored shape changes. The next poll then reads all history again.
PARSERS_VERSION = 3

TEMPLATE_PATH = "keps/NNNN-kep-template/README.md"

# The folder's number outranks `kep-number`. Templates are numbered NNNN or 0000.
_KEP_FOLDER = r"keps/(?:[^/]+/)+(?!0+-[^/]*template)(?P<kep>\d{1,6})-[^/]*"
_RELEASE_FOLDER = r"releases/release-(?P<release>[1-9]\d?\.\d{1,3})"
_PATHS = {
    kind: re.compile(pattern, re.IGNORECASE | re.ASCII)
    for kind, pattern in {
        FileKind.KEP: rf"{_KEP_FOLDER}/kep\.ya?ml",
        FileKind.README: rf"{_KEP_FOLDER}/README\.md",
        FileKind.PRR: r"keps/prod-readiness/[^/]+/(?P<kep>\d{1,6})\.ya?ml",
        FileKind.SCHEDULE: rf"{_RELEASE_FOLDER}/README\.md",
        FileKind.EXCEPTIONS: rf"{_RELEASE_FOLDER}/exceptions?\.ya?ml",
        FileKind.RELEASE_NOTES: rf"{_RELEASE_FOLDER}/(?:release-notes/)?release-notes-draft\.json",
        FileKind.SIGS: r"sigs\.yaml",
    }.items()
}
_TEXT_PARSERS: dict[FileKind, Callable[[str], Parsed[Any]]] = {
    FileKind.KEP: parse_kep,
    FileKind.PRR: parse_prr,
    FileKind.EXCEPTIONS: parse_exceptions,
    FileKind.RELEASE_NOTES: parse_release_notes,
    FileKind.SIGS: parse_sigs,
}


@dataclass(frozen=True)
class KnownFile:
    kind: FileKind
    kep: int | None
    release: Release | None

    def parse(self, text: str, committed_on: date, template: Template) -> Parsed[Any]:
        if self.kind is FileKind.README:
            return parse_readme(text, template)
        if self.kind is FileKind.SCHEDULE and self.release:
            return parse_schedule(text, self.release, committed_on)
        return _TEXT_PARSERS[self.kind](text)

    def releases(self, content: object) -> Collection[Release]:
        """Those that the file is about."""
        if isinstance(content, KepMetadata):
            return content.releases_named
        return [self.release] if self.release else []


def recognise(path: str) -> KnownFile | None:
    for kind, pattern in _PATHS.items():
        if found := pattern.fullmatch(path):
            parts = found.groupdict()
            kep = int(parts["kep"]) if "kep" in parts else None
            return KnownFile(kind, kep, Release.match(parts.get("release")))
    return None
