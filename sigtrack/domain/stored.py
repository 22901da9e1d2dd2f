"""A backup keeps these besides items, files and entries, since nothing could make them again."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sigtrack.domain.items import Ref, parse_repo


@dataclass(frozen=True)
class Shortcomings:
    """Shortcomings keep a stored report from being the real one."""

    is_provisional: bool  # a source had not caught up
    is_made_up: bool  # it was made from history, after the meeting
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
    """This is a meeting's report as it was written out then, whatever has changed since."""

    sig: str
    meeting_at: datetime
    stored_at: datetime
    files: dict[str, bytes]  # by format
    meeting: str | None = None  # the meeting's key, unless it is the main one

    @property
    def shortcomings(self) -> Shortcomings:
        """Read the gaps that the stored JSON records."""
        is_made_up = self.stored_at > self.meeting_at
        try:
            said = json.loads(self.files["json"])["coverage"]
            is_provisional = not said["is_settled"] or said["is_past_the_end"]
            return Shortcomings(bool(is_provisional), is_made_up, tuple(map(str, said["gaps"])))
        except (KeyError, TypeError, ValueError, RecursionError):  # an archive can bring anything
            return Shortcomings(False, is_made_up, ())

    @property
    def titles(self) -> dict[Ref, str]:
        """Read the items' titles that the stored JSON gives."""
        found = {}

        def note(row: dict[str, Any]) -> None:
            match row:
                case {"repo": str(repo), "number": int(number), "title": str(title)} if title:
                    found[Ref(parse_repo(repo), number)] = title

        with suppress(KeyError, ValueError, RecursionError):
            json.loads(self.files["json"], object_hook=note)
        return found


def repo_mention(repo: str) -> re.Pattern[str]:
    """Match an item's repository or address. A gap may name it too, and gives nothing away."""
    name = re.escape(repo)
    return re.compile(rf'"repo":\s*"{name}"|{name}(?<![\w.-]{name})(#|/pull/|/issues/)')


@dataclass(frozen=True)
class ProposedFile:
    """This is a KEP's file at a pull request's head, which a force push takes out of git."""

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
class PostedNotice:
    key: str
    sig: str
    at: datetime
    message: dict[str, Any]  # see `notify.message.Message`
    is_complete: bool = True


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
