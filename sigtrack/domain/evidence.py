"""A verdict rests on links, and on versions of files."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Generic, TypeVar
from urllib.parse import quote

from sigtrack.domain.items import GITHUB_URL


@dataclass(frozen=True, slots=True)
class Evidence:
    """Evidence is a fact that a verdict rests on, with where to see it."""

    text: str
    url: str | None = None
    at: datetime | None = None


T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Revision(Generic[T_co]):
    """A revision is one version of a file in git, dated when it reached the main branch."""

    content: T_co
    at: datetime
    repo: str
    path: str
    commit: str
    pull_request: int | None = None

    @cached_property
    def url(self) -> str:
        return f"{GITHUB_URL}/{self.repo}/blob/{self.commit}/{quote(self.path)}"

    def cite(self, text: str) -> Evidence:
        return Evidence(text, self.url, self.at)
