"""List the git repositories that sigtrack reads, and each kind of file that it looks for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from enum import Enum, StrEnum, auto
from typing import Any, Self

from django.conf import settings
from pydantic import TypeAdapter

from sigtrack.config import Config
from sigtrack.domain.keps.exception_requests import ExceptionRequest
from sigtrack.domain.keps.feature_gates import GateHistory
from sigtrack.domain.keps.metadata import KepMetadata, KepReadme, PrrApprovals
from sigtrack.domain.keps.public_record import Announcement
from sigtrack.domain.keps.release_notes import ReleaseNotes
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import PatchRelease, Schedule
from sigtrack.domain.sigs import Sig
from sigtrack.sources.formats.announcement_md import parse_announcement
from sigtrack.sources.formats.exceptions_yaml import parse_exceptions
from sigtrack.sources.formats.feature_gates import parse_gate_page
from sigtrack.sources.formats.kep_readme import parse_readme
from sigtrack.sources.formats.kep_template import Template
from sigtrack.sources.formats.kep_yaml import parse_kep
from sigtrack.sources.formats.links_md import parse_links
from sigtrack.sources.formats.owners_yaml import Aliases, parse_aliases
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.formats.patches_yaml import parse_patches
from sigtrack.sources.formats.prr_yaml import parse_prr
from sigtrack.sources.formats.release_notes_json import parse_release_notes
from sigtrack.sources.formats.schedule_md import parse_schedule
from sigtrack.sources.formats.sigs_yaml import parse_sigs

# Raise this when a parser or a stored shape changes. The next poll then reads all history again.
PARSERS_VERSION = 11

TEMPLATE_PATH = "keps/NNNN-kep-template/README.md"

# The folder's number outranks `kep-number`. Templates are numbered NNNN or 0000.
_KEP_FOLDER = r"keps/(?:[^/]+/)+(?!0+-[^/]*template)(?P<kep>\d{1,6})-[^/]*"
_GATE_PAGES = "content/en/docs/reference/command-line-tools-reference/feature-gates"
_POSTS = "content/en/blog/_posts"
_RELEASE_FOLDER = r"releases/release-(?P<release>[1-9]\d?\.\d{1,3})"


class KeptHistory(Enum):
    """A clone that keeps less than all the history fetches only the files that are wanted."""

    ALL = auto()
    YEAR_ENDS = auto()  # and every version that a poll sees
    NONE = auto()


@dataclass(frozen=True)
class GitRepository:
    name: str  # of its source
    holds: str  # what a report is said to lack while it is unread
    folders: tuple[str, ...]  # the parts of it that matter
    variable: str  # that says where it is
    locate: Callable[[Config], tuple[str | None, str]]  # where it is read, and its name on GitHub
    history: KeptHistory = KeptHistory.ALL

    @property
    def url(self) -> str:
        """Return the repository's address, which is empty if it is not to be read."""
        return self.locate(settings.SIGTRACK)[0] or ""

    @property
    def repo(self) -> str:
        return self.locate(settings.SIGTRACK)[1]


RELEASE = GitRepository(
    "sig-release",
    "schedules",
    ("releases",),
    "SIGTRACK_RELEASE_GIT",
    lambda config: (config.release_git, config.release_repo),
)
ENHANCEMENTS = GitRepository(
    "enhancements",
    "KEPs",
    ("keps", "OWNERS_ALIASES"),
    "SIGTRACK_ENHANCEMENTS_GIT",
    lambda config: (config.enhancements_git, config.enhancements_repo),
)
COMMUNITY = GitRepository(
    "community",
    "SIGs",
    ("sigs.yaml",),
    "SIGTRACK_COMMUNITY_GIT",
    lambda config: (config.community_git, "kubernetes/community"),
    KeptHistory.YEAR_ENDS,
)
WEBSITE = GitRepository(
    "website",
    "feature gates and announcements",
    (_GATE_PAGES, _POSTS, "data/releases"),
    "SIGTRACK_WEBSITE_GIT",
    lambda config: (config.website_location, config.website_repo),
    KeptHistory.NONE,
)


@dataclass(frozen=True)
class FileText:
    """A parser is given a file's text together with all else that it may need."""

    text: str
    path: "KnownPath"
    committed_on: date
    template: Template


class FileKind(StrEnum):
    """A member is its stored name, repository, path pattern, parser and parsed type."""

    repository: GitRepository
    pattern: re.Pattern[str]  # it may have the groups `kep` and `release`
    parse: Callable[[FileText], Parsed[Any]]
    content: TypeAdapter[Any]

    KEP = (
        "kep",
        ENHANCEMENTS,
        rf"{_KEP_FOLDER}/kep\.ya?ml",
        lambda file: parse_kep(file.text),
        KepMetadata,
    )
    README = (
        "readme",
        ENHANCEMENTS,
        rf"{_KEP_FOLDER}/README\.md",
        lambda file: parse_readme(file.text, file.template),
        KepReadme,
    )
    PRR = (
        "prr",
        ENHANCEMENTS,
        r"keps/prod-readiness/[^/]+/(?P<kep>\d{1,6})\.ya?ml",
        lambda file: parse_prr(file.text),
        PrrApprovals,
    )
    ALIASES = (
        "aliases",
        ENHANCEMENTS,
        "OWNERS_ALIASES",
        lambda file: parse_aliases(file.text),
        Aliases,
    )
    LINKS = (
        "links",
        RELEASE,
        rf"{_RELEASE_FOLDER}/links\.md",
        lambda file: parse_links(file.text),
        tuple[str, ...],
    )
    SCHEDULE = (
        "schedule",
        RELEASE,
        rf"{_RELEASE_FOLDER}/README\.md",
        lambda file: parse_schedule(file.text, file.path.release, file.committed_on),
        Schedule,
    )
    EXCEPTIONS = (
        "exceptions",
        RELEASE,
        rf"{_RELEASE_FOLDER}/exceptions?\.ya?ml",
        lambda file: parse_exceptions(file.text),
        tuple[ExceptionRequest, ...],
    )
    RELEASE_NOTES = (
        "release_notes",
        RELEASE,
        rf"{_RELEASE_FOLDER}/(?:release-notes/)?release-notes-draft\.json",
        lambda file: parse_release_notes(file.text),
        ReleaseNotes,
    )
    SIGS = ("sigs", COMMUNITY, r"sigs\.yaml", lambda file: parse_sigs(file.text), tuple[Sig, ...])
    GATE = (
        "gate",
        WEBSITE,
        rf"{_GATE_PAGES}/(?!_?index\.md)[^/]+\.md",
        lambda file: parse_gate_page(file.text),
        GateHistory,
    )
    ANNOUNCEMENT = (
        "announcement",
        WEBSITE,
        # Any post that names a release. Only its text tells whether it announces one.
        rf"{_POSTS}/(?:\d{{4}}/)?[^/]*(?<!\d)[1-9][._-]\d\d(?!\d)[^/]*(?:/index)?\.md",
        lambda file: parse_announcement(file.text),
        Announcement,
    )
    PATCHES = (
        "patches",
        WEBSITE,
        r"data/releases/schedule\.yaml",
        lambda file: parse_patches(file.text),
        tuple[PatchRelease, ...],
    )

    def __new__(
        cls,
        value: str,
        repository: GitRepository,
        pattern: str,
        parse: Callable[[FileText], Parsed[Any]],
        content: Any,
    ) -> Self:
        kind = str.__new__(cls, value)
        kind._value_, kind.repository, kind.parse = value, repository, parse
        kind.pattern = re.compile(pattern, re.IGNORECASE | re.ASCII)
        kind.content = TypeAdapter(content)
        return kind


FILE_KINDS = {kind.value: kind for kind in FileKind}
GIT_REPOSITORIES = {each.name: each for each in (RELEASE, ENHANCEMENTS, COMMUNITY, WEBSITE)}


@dataclass(frozen=True)
class KnownPath:
    kind: FileKind
    kep: int | None
    release: Release | None


def recognise(repository: GitRepository, path: str) -> KnownPath | None:
    for kind in FileKind:
        if kind.repository is repository and (found := kind.pattern.fullmatch(path)):
            parts = found.groupdict()
            kep = int(parts["kep"]) if "kep" in parts else None
            return KnownPath(kind, kep, Release.match(parts.get("release")))
    return None
