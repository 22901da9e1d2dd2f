"""What a release-note draft proves: which pull requests merged, and which KEPs they cite."""

from dataclasses import dataclass

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.metadata import Stage


@dataclass(frozen=True, slots=True)
class KepNote:
    pull_request: Ref
    keps: tuple[int, ...]
    text: str  # the note's first line
    author: str | None
    stages: tuple[Stage, ...] = ()  # that it says something has reached
    is_feature: bool = False  # as against a bug fix or a clean-up


@dataclass(frozen=True, slots=True)
class NoteHint:
    """Most notes link no KEP, but many name its feature gate or link its pull request."""

    pull_request: Ref
    names: tuple[str, ...]  # in lower case; any of them may be a feature gate
    stages: tuple[Stage, ...]
    kep_pulls: tuple[int, ...]  # in the enhancements repository
    is_feature: bool = False


@dataclass(frozen=True, slots=True)
class ReleaseNotes:
    merged: tuple[int, ...]  # the number of every pull request in the draft
    kep_notes: tuple[KepNote, ...]
    hints: tuple[NoteHint, ...] = ()
