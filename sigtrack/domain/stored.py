"""What a backup keeps besides items, files and entries, since nothing could make it again."""

import json
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Shortcomings:
    """What keeps a stored report from being the real one."""

    is_provisional: bool  # a source had not caught up
    is_made_up: bool  # from history, after the meeting
    gaps: tuple[str, ...]

    def are_fewer_than(self, other: "Shortcomings") -> bool:
        return self._weight < other._weight

    @property
    def _weight(self) -> tuple[int, ...]:
        # A gap that no poll can close weighs less than being late, and any other more.
        if self.is_provisional:
            return (1, len(self.gaps), self.is_made_up)
        return (0, self.is_made_up, len(self.gaps))


@dataclass(frozen=True)
class StoredReport:
    """A meeting's report as it was written out then, whatever has changed since."""

    sig: str
    meeting_at: datetime
    stored_at: datetime
    files: dict[str, bytes]  # by format

    @property
    def shortcomings(self) -> Shortcomings:
        """By its own account."""
        is_made_up = self.stored_at > self.meeting_at
        try:
            said = json.loads(self.files["json"])["coverage"]
            is_provisional = not said["is_settled"] or said["is_past_the_end"]
            return Shortcomings(bool(is_provisional), is_made_up, tuple(map(str, said["gaps"])))
        except (KeyError, TypeError, ValueError, RecursionError):  # an archive can bring anything
            return Shortcomings(False, is_made_up, ())


@dataclass(frozen=True)
class ProposedFile:
    """A KEP's file at a pull request's head, which a force push takes out of git."""

    pull_request: int
    commit: str
    path: str
    start: datetime
    kind: str
    kep: int
    releases: tuple[str, ...]
    findings: tuple[str, ...]
    content: str | None  # as it was parsed, in JSON


@dataclass(frozen=True)
class SentMessage:
    key: str
    sig: str
    kind: str
    sent_at: datetime


@dataclass(frozen=True)
class RepoStatus:
    repo: str
    private: bool = False
    dropped_at: datetime | None = None  # when polling it stopped


@dataclass(frozen=True)
class Forgotten:
    """All that had been read of a repository was deleted on purpose."""

    repo: str
    at: datetime
