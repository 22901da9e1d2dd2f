"""What a verdict rests on: a link, or a version of a file."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar
from urllib.parse import quote

from sigtrack.domain.items import GITHUB_URL


@dataclass(frozen=True, slots=True)
class Evidence:
    """A fact that a verdict rests on, and where to see it."""

    text: str
    url: str | None = None
    at: datetime | None = None


T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Revision(Generic[T_co]):
    """One version of a file in git, from the moment that it reached the main branch."""

    content: T_co
    at: datetime
    repo: str
    path: str
    commit: str
    pull_request: int | None = None

    @property
    def url(self) -> str:
        return f"{GITHUB_URL}/{self.repo}/blob/{self.commit}/{quote(self.path)}"

    def cite(self, text: str) -> Evidence:
        return Evidence(text, self.url, self.at)
