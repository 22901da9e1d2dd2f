"""What a release-note draft proves: which pull requests merged, and which KEPs they cite."""

from dataclasses import dataclass

from sigtrack.domain.items import Ref


@dataclass(frozen=True, slots=True)
class KepNote:
    pull_request: Ref
    keps: tuple[int, ...]
    text: str  # the note's first line
    author: str | None


@dataclass(frozen=True, slots=True)
class ReleaseNotes:
    merged: tuple[int, ...]  # the number of every pull request in the draft
    kep_notes: tuple[KepNote, ...]
