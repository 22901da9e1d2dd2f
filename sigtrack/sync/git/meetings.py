"""Follow each meeting through the versions of sigs.yaml, most of which are never stored."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from typing import Self

from pydantic import ValidationError

from sigtrack.domain.meeting.identity import with_lasting_keys
from sigtrack.domain.sigs import Sig
from sigtrack.sources.formats.kep_template import Template
from sigtrack.sources.git import FileChange
from sigtrack.store.files.kinds import FileKind, KnownPath
from sigtrack.store.files.sigs import latest_version
from sigtrack.store.files.versions import encode
from sigtrack.store.models import FileRevision
from sigtrack.sync.git.parsing import parse

# No entry is older than sigtrack, so older versions gave no key; the margin is for stale copies.
# The start is fixed so that every installation arrives at the same keys.
_FIRST_ENTRIES = datetime(2026, 12, 1, tzinfo=UTC)
_MARGIN = 30  # versions
_ON_MEETINGS = re.compile(rb"""(?:dir|description|day|time|url)["']?:.*""")


@dataclass(frozen=True)
class MeetingHistory:
    known: tuple[Sig, ...]  # with their keys
    changes: Sequence[FileChange]  # that came after those

    @classmethod
    def of(cls, changes: Iterable[FileChange]) -> Self:
        """Go on from the stored version if it has keys, since a force push may have erased them."""
        versions = [change for change in changes if change.blob]
        try:
            held = latest_version()
        except ValidationError:  # it has the shape that other parsers gave it
            held = None
        if held and any(meeting.keys for sig in held.content for meeting in sig.meetings):
            return cls(held.content, [change for change in versions if change.at >= held.at])
        older = sum(change.at < _FIRST_ENTRIES for change in versions)
        return cls((), versions[max(older - _MARGIN, 0) :])

    def add_keys(
        self, rows: Sequence[FileRevision], read_blob: Callable[[str], bytes | None]
    ) -> None:
        """Write the keys into the newest readable row, which is the one that reports use."""
        row = next((each for each in reversed(rows) if each.json), None)
        if row is None:
            return
        known, seen = self.known, None
        for change in takewhile(lambda change: change.commit != row.commit, self.changes):
            data = read_blob(change.blob or "")
            # Most commits change only people, and parsing takes far longer than this search.
            if (lines := _ON_MEETINGS.findall(data or b"")) != seen:
                version = FileRevision(path=change.path, commit=change.commit, start=change.at)
                listed = parse(version, KnownPath(FileKind.SIGS, None, None), data, Template())
                if listed.value:
                    known, seen = with_lasting_keys(listed.value, known), lines
        newest = FileKind.SIGS.content.validate_json(row.json or "")
        row.json = encode(FileKind.SIGS, with_lasting_keys(newest, known))
