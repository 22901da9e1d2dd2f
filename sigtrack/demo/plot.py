"""A KEP's story is told in these terms. Times are days of the attempt's cycle."""

from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto

from sigtrack.demo.people import NODE, Team
from sigtrack.demo.pulls import Mark
from sigtrack.domain.keps.exception_requests import Freeze
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release


class Part(Enum):
    """A part is what a code pull request changes."""

    API = auto()
    CRI = auto()
    FEATURE = auto()
    E2E = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Code:
    title: str = ""  # by default, one that suits the stage
    parts: tuple[Part, ...] = (Part.FEATURE, Part.E2E)
    opened: int = 35
    wip_until: int | None = None
    api_asked: int | None = None
    api_first_look: int | None = None
    reaches: Mark = Mark.MERGED
    by: int = 60
    held_because: str = ""


@dataclass(frozen=True, slots=True)
class Plea:
    """A plea is an exception request."""

    freeze: Freeze
    granted: bool


@dataclass(frozen=True, slots=True)
class Removal:
    day: int
    reason: str
    by_sig: bool = False  # or else by the release team


@dataclass(frozen=True, slots=True)
class Try:
    """This is one try at one stage in one release."""

    minor: int
    stage: Stage
    code: tuple[Code, ...] = (Code(),)
    _: KW_ONLY
    proposed: int = 12  # when the KEP's pull request opens
    accepted: int | None = 29  # when it merges
    unanswered: tuple[str, ...] = ()  # headings in the README
    has_prr_file: bool = True
    has_docs: bool = True
    forgets_the_gate: bool = False
    leftovers_merge: int | None = None  # when the code left from the last attempt merges
    plea: Plea | None = None
    removal: Removal | None = None

    @property
    def release(self) -> Release:
        return Release(1, self.minor)


@dataclass(frozen=True, slots=True)
class Story:
    number: int  # also dates the tracking issue, since numbers follow the clock
    title: str
    gate: str
    package: str
    author: str
    attempts: tuple[Try, ...]
    _: KW_ONLY
    team: Team = NODE
    participating: tuple[Team, ...] = ()
    issue_filed_under: Team | None = None

    @property
    def slug(self) -> str:
        return self.title.lower().replace(" ", "-")

    @property
    def folder(self) -> str:
        return f"keps/sig-{self.team.sig}/{self.number}-{self.slug}"
