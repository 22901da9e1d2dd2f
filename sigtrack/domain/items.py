"""These types hold pull requests and issues as a source last saw them."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from pydantic_core import CoreSchema, core_schema

from sigtrack.domain.errors import InputError

GITHUB_URL = "https://github.com"
REPO_NAME = re.compile(r"[\w.-]{1,39}/[\w.-]{1,100}", re.ASCII)
MAX_NUMBER = 2**31 - 1
APP_SUFFIX = "[bot]"  # ends the login of every GitHub App


def parse_repo(text: str) -> str:
    """GitHub ignores case in a repository's name, so we keep it in lower case."""
    if not REPO_NAME.fullmatch(name := text.strip()):
        raise InputError(f"{text[:60]!r} is not a repository. Write it like kubernetes/kubernetes.")
    return name.lower()


def parse_number(text: str) -> int:
    if not re.fullmatch(r"\d{1,9}", text.strip(), re.ASCII):
        raise InputError(f"{text[:40]!r} is not the number of a KEP, pull request or issue.")
    return int(text)


class ItemType(StrEnum):
    PR = "pr"
    ISSUE = "issue"


class State(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    MERGED = "merged"


class CheckState(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    PENDING = "pending"


class ReviewState(StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    COMMENTED = "commented"
    DISMISSED = "dismissed"


class EventType(StrEnum):
    LABELED = "labeled"
    UNLABELED = "unlabeled"
    MILESTONED = "milestoned"
    DEMILESTONED = "demilestoned"
    ASSIGNED = "assigned"
    UNASSIGNED = "unassigned"
    REVIEW_REQUESTED = "review_requested"
    REVIEW_REQUEST_REMOVED = "review_request_removed"
    REVIEWED = "reviewed"
    COMMENTED = "commented"
    RENAMED = "renamed"
    CROSS_REFERENCED = "cross_referenced"
    CLOSED = "closed"
    REOPENED = "reopened"
    MERGED = "merged"
    COMMITTED = "committed"
    FORCE_PUSHED = "force_pushed"
    READY_FOR_REVIEW = "ready_for_review"
    CONVERTED_TO_DRAFT = "converted_to_draft"


class Ref(NamedTuple):
    """A reference is a tuple, since pages hash and compare tens of thousands."""

    repo: str  # "owner/name", in lower case
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def url(self) -> str:
        """GitHub redirects this to the pull request, if that is what the number names."""
        return f"{GITHUB_URL}/{self.repo}/issues/{self.number}"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        """Write a reference as an object in JSON, and not as a list."""
        fields = {"repo": core_schema.str_schema(), "number": core_schema.int_schema()}
        as_object = core_schema.typed_dict_schema(
            {name: core_schema.typed_dict_field(schema) for name, schema in fields.items()},
            ref=f"{cls.__module__}.{cls.__name__}",
        )
        return core_schema.no_info_after_validator_function(
            lambda values: cls(**values),
            core_schema.no_info_before_validator_function(
                lambda given: given._asdict() if isinstance(given, cls) else given, as_object
            ),
            serialization=core_schema.plain_serializer_function_ser_schema(
                cls._asdict, return_schema=as_object
            ),
        )


def parse_ref(text: str) -> Ref:
    """Read `owner/name#123`, or the item's address on GitHub."""
    path = text.strip().removeprefix(f"{GITHUB_URL}/")
    if not (found := re.fullmatch(r"(.+?)(?:#|/(?:pull/|issues/)?)(\d{1,9})/?", path, re.ASCII)):
        raise InputError(
            f"{text[:60]!r} is no pull request or issue. Write it like owner/name#123."
        )
    return Ref(parse_repo(found[1]), int(found[2]))


class Role(StrEnum):
    """A role says what a repository's pull requests are to a KEP."""

    KEP = "kep"
    CODE = "code"
    DOCS = "docs"


@dataclass(frozen=True, slots=True)
class Repos:
    code: str  # the main repository of code
    enhancements: str
    website: str

    def of(self, role: Role) -> str:
        return {Role.KEP: self.enhancements, Role.DOCS: self.website}.get(role, self.code)

    def role_of(self, repo: str) -> Role:
        return {self.enhancements: Role.KEP, self.website: Role.DOCS}.get(repo, Role.CODE)

    def expand(self, name: str) -> str:
        """People write k/k for the code, and k/website for its neighbour."""
        owner, _, rest = name.partition("/")
        if owner != "k":
            return name
        return self.code if rest == "k" else f"{self.code.partition('/')[0]}/{rest}"


@dataclass(frozen=True, slots=True)
class Event:
    at: datetime
    type: EventType
    actor: str | None = None
    # The label, milestone, user, review state, new title or referring item.
    # Empty for a type that has none, and for a label or user that was since deleted.
    subject: str = ""
    # A comment's or review's body, or the title before a rename.
    text: str = ""


@dataclass(frozen=True, slots=True)
class EarlierBody:
    text: str
    until: datetime


@dataclass(frozen=True, slots=True)
class Item:
    """The fields are the truth at `updated_at`. The events may not explain all of them."""

    repo: str
    number: int
    type: ItemType
    title: str
    author: str | None
    created_at: datetime
    updated_at: datetime
    state: State
    body: str = ""
    closed_at: datetime | None = None
    labels: tuple[str, ...] = ()
    milestone: str | None = None
    assignees: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    draft: bool = False
    base: str | None = None
    head: str | None = None
    additions: int | None = None
    deletions: int | None = None
    changed_files: int | None = None
    files: tuple[str, ...] = ()  # fewer than changed_files means the rest are unknown
    checks: CheckState | None = None
    failing_jobs: tuple[str, ...] = ()
    tide: str | None = None  # what Tide, which merges for Prow, says of it
    gone_at: datetime | None = None  # when it was found deleted or transferred
    earlier_bodies: tuple[EarlierBody, ...] = ()  # oldest first; only of tracking issues

    @property
    def ref(self) -> Ref:
        return Ref(self.repo, self.number)


@dataclass(frozen=True, slots=True)
class Files:
    """These are the paths that a pull request changes, as far as they are known."""

    paths: tuple[str, ...]
    is_complete: bool


@dataclass(frozen=True, slots=True)
class RepoFile:
    """This is a file of a code repository, such as OWNERS."""

    repo: str
    path: str
    text: str
    seen_at: datetime | None = None  # set only for a file whose changes are kept
