"""These are the kinds of entry that people add. A class with a `kind` is all that one takes."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import reduce
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    model_validator,
)

from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import Day, Login, Name, Number, Repo, SigName, Text, WebAddress
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.meeting.topics import Target, named_in, parse_targets
from sigtrack.domain.releases import Release
from sigtrack.domain.times import BEGINNING, format_day
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.wording import counted, first_few, sentence

ERASED = "(erased)"
MOST_REVIEWS = 999
KINDS: dict[str, type["Content"]] = {}  # each class adds itself, under its `kind`

Priority = Literal["high", "medium", "low"]


class Content(BaseModel):
    """A subclass gives the fields of one kind of entry, and its wording in `__str__`."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)
    # The fields in which a later entry can overrule this one. The others say what it is about.
    decides: ClassVar[tuple[str, ...]] = ()
    # The fields of free text, and what stands in each once it is erased.
    erases: ClassVar[dict[str, str | None]] = {}
    # The logins that the entry needs, so that only their earlier values can be erased.
    erases_earlier: ClassVar[tuple[str, ...]] = ()
    # The fields in which an edit is a correction, and so shows on every date. It gains both above.
    corrects: ClassVar[tuple[str, ...]] = ()
    recurs: ClassVar[bool] = False  # saying the same again on another day is news
    overrules: ClassVar[bool] = True  # it could overwrite an answer that its sender has not seen

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        cls.corrects = (*cls.corrects, *cls.erases, *cls.erases_earlier)
        if kind := cls.model_fields.get("kind"):
            if kind.default in KINDS:
                raise TypeError(f"Two classes have the kind {kind.default!r}")
            KINDS[kind.default] = cls

    @property
    def question(self) -> tuple[object, ...]:
        return (type(self), *(value for name, value in self if name not in self.decides))

    @property
    def free_texts(self) -> list[str]:
        return [text for name, text in self if name in self.erases and text not in (None, ERASED)]

    @property
    def logins(self) -> list[str]:
        return [login for name, login in self if name in self.erases_earlier]

    @property
    def wording(self) -> str | None:
        """Return its main free text."""
        return next((x for name, x in self if self.erases.get(name) and x != ERASED), None)

    def differs_in_substance(self, other: Self) -> bool:
        return any(x != getattr(other, name) for name, x in self if name not in self.corrects)

    def decides_anew(self, earlier: Self) -> bool:
        return bool(self.decides) and self.differs_in_substance(earlier)

    def erased(self, kept: Self | None = None) -> Self:
        """Return a copy with no free text but that which `kept` has too."""
        gone = {
            name: self.erases[name]
            for name, text in self
            if name in self.erases and text and text != getattr(kept, name, None)
        }
        logins = {name: login for name, login in kept or () if name in self.erases_earlier}
        return self.model_copy(update=gone | logins)


def _schema_of_any(_: object, handler: GetCoreSchemaHandler) -> Any:
    return handler(Annotated[reduce(operator.or_, KINDS.values()), Field(discriminator="kind")])


# Pydantic reads and writes this as whichever class its `kind` names.
AnyContent = Annotated[Content, GetPydanticSchema(_schema_of_any)]


def _is_none(value: object) -> bool:
    return value is None


def _link(text: str) -> str:
    parse_targets(text)
    return text


class AboutKep(Content):
    kep: Number
    release: Release


class AboutSig(Content):
    sig: SigName


class AboutMeeting(AboutSig):
    meeting: Text | None = Field(None, exclude_if=_is_none)  # its key; None for the main one


class AboutRepo(Content):
    repo: Repo


class AboutItem(AboutRepo):
    number: Number

    @property
    def ref(self) -> Ref:
        return Ref(self.repo, self.number)


class Wrangler(AboutKep):
    decides = erases_earlier = ("login",)

    kind: Literal["wrangler"] = "wrangler"
    login: Login

    def __str__(self) -> str:
        return f"Made {self.login} the wrangler"


class Note(AboutKep):
    erases = {"text": ERASED}
    recurs = True

    kind: Literal["note"] = "note"
    text: Text

    def __str__(self) -> str:
        return self.text


class StatusOverride(AboutKep):
    decides = ("status", "reason")
    erases = {"reason": ERASED}

    kind: Literal["status"] = "status"
    status: Literal["tracked", "waiting", "at_risk", "moved"]
    reason: Text

    def __str__(self) -> str:
        word = "dropped" if self.status == "moved" else self.status.replace("_", " ")
        return f"Set the status to {word}: {self.reason}"


class LinkCorrection(AboutKep, AboutItem):
    decides = ("linked",)

    kind: Literal["link"] = "link"
    linked: bool

    def __str__(self) -> str:
        return f"{'Linked' if self.linked else 'Unlinked'} {self.ref}"


class ExceptionEntry(AboutKep):
    decides = ("status", "until", "requested_on", "url")
    erases, corrects = {"url": None}, ("requested_on",)

    kind: Literal["exception"] = "exception"
    freeze: Freeze
    status: Verdict
    until: Day | None = None  # the new deadline's day, Anywhere on Earth
    requested_on: Day | None = Field(None, exclude_if=_is_none)
    url: WebAddress | None = Field(None, exclude_if=_is_none)  # of the request

    def __str__(self) -> str:
        until = f", until {format_day(self.until)}" if self.until else ""
        return f"{self.freeze.phase.label} exception: {self.status}{until}"


class PlanDecision(AboutKep):
    decides = ("decision", "reason", "priority", "approver")
    erases = {"reason": ERASED}

    kind: Literal["plan"] = "plan"
    decision: Literal["accepted", "declined"]
    reason: Text | None = None
    priority: Priority | None = None
    approver: Login | None = None

    def __str__(self) -> str:
        priority = f", with {self.priority} priority" if self.priority else ""
        approver = f", for {self.approver} to approve" if self.approver else ""
        reason = f": {self.reason}" if self.reason else ""
        return f"{self.decision.capitalize()} it for {self.release}{priority}{approver}{reason}"


class SoftFreeze(AboutSig):
    decides = ("day",)

    kind: Literal["soft_freeze"] = "soft_freeze"
    release: Release
    day: Day  # Anywhere on Earth

    def __str__(self) -> str:
        return f"Set the soft freeze to {format_day(self.day)}"


class ReleasePlan(AboutRepo):
    """An editor gives the dates of a subproject's release, or the issue that plans it."""

    decides = ("code_freeze", "day", "plan")

    kind: Literal["release_plan"] = "release_plan"
    release: Release
    code_freeze: Day | None = None  # Anywhere on Earth, like the release's day
    day: Day | None = None
    plan: Number | None = None

    def __str__(self) -> str:
        said = (
            f"code freeze on {format_day(self.code_freeze)}" if self.code_freeze else None,
            f"release on {format_day(self.day)}" if self.day else None,
            f"the plan in #{self.plan}" if self.plan else None,
        )
        return f"Set {self.release}: {', '.join(filter(None, said)) or 'no dates, and no plan'}"


class Move(AboutItem):
    decides, recurs = ("lane",), True

    kind: Literal["move"] = "move"
    lane: Lane

    def __str__(self) -> str:
        return f"Moved it to “{self.lane.label}”"


class Snooze(AboutItem):
    decides, recurs = ("until", "failing_jobs"), True

    kind: Literal["snooze"] = "snooze"
    until: Day  # it is back at the start of this UTC day
    # These jobs were failing already. It is None if the item's checks were not failing.
    failing_jobs: tuple[str, ...] | None = Field(None, exclude_if=_is_none)

    def __str__(self) -> str:
        return f"Snoozed it until {format_day(self.until)}"


class Availability(Content):
    """Someone says that they are away, or how many reviews they will have open at once."""

    decides = ("back_on", "most_reviews")

    kind: Literal["availability"] = "availability"
    login: Annotated[Login, AfterValidator(str.lower)]
    back_on: Day | None = None  # at the start of this UTC day
    most_reviews: int | None = Field(None, ge=0, le=MOST_REVIEWS)

    def in_words(self, today: date) -> str | None:
        """Say what still holds, if anything."""
        back_on, most = self.back_on, self.most_reviews
        said = [f"away until {format_day(back_on)}"] if back_on and back_on > today else []
        said += [] if most is None else [f"takes {counted(most, 'review')} at most"]
        return sentence(said) or None

    def __str__(self) -> str:
        return f"{self.login}: {self.in_words(date.min) or 'Here, with no limit'}"


class OutcomeCorrection(AboutKep):
    decides = ("outcome", "reason")
    erases = {"reason": ERASED}

    kind: Literal["outcome"] = "outcome"
    outcome: Literal["shipped", "missed", "unknown"]
    reason: Text

    def __str__(self) -> str:
        return f"Set the outcome to {self.outcome}: {self.reason}"


class RetroNote(AboutSig):
    erases, corrects = {"text": ERASED}, ("went_well",)
    recurs = True

    kind: Literal["retro_note"] = "retro_note"
    release: Release
    repo: Repo | None = Field(None, exclude_if=_is_none)  # set if the release is a subproject's
    went_well: bool
    text: Text

    def __str__(self) -> str:
        return f"{'Went well' if self.went_well else 'Could be better'}: {self.text}"


class ActionItem(AboutMeeting):
    """An action item is raised in a release's retro, or in the meeting of a day."""

    erases, erases_earlier = {"text": ERASED}, ("owner",)
    recurs = True

    kind: Literal["action"] = "action"
    release: Release | None = Field(None, exclude_if=_is_none)
    repo: Repo | None = Field(None, exclude_if=_is_none)  # set if the release is a subproject's
    text: Text
    owner: Login
    day: Day | None = Field(None, exclude_if=_is_none)
    topic_id: Text | None = Field(None, exclude_if=_is_none)

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.release is None) == (self.day is None):
            raise InputError("An action item needs either a release or a meeting's day.")
        return self

    def __str__(self) -> str:
        return f"Action item for {self.owner}: {self.text}"


class ActionDone(AboutSig):
    kind: Literal["action_done"] = "action_done"
    action_id: Text

    def __str__(self) -> str:
        return "Marked an action item as done"


class JobIssue(AboutSig):
    """An editor says whether an issue is about some failures, whatever its text says."""

    decides = ("linked",)

    kind: Literal["job_issue"] = "job_issue"
    dashboard: Text
    tab: Text
    # Empty for the job itself. None stands for every failure that the SIG sees in it.
    tests: tuple[str, ...] | None = Field(None, exclude_if=_is_none)
    repo: Repo
    number: Number
    linked: bool

    @property
    def ref(self) -> Ref:
        return Ref(self.repo, self.number)

    def __str__(self) -> str:
        tests = f": {first_few(self.tests, 1)}" if self.tests else ""
        return f"Said that {self.ref} is {'' if self.linked else 'not '}about {self.tab}{tests}"


class Cancellation(AboutMeeting):
    kind: Literal["cancellation"] = "cancellation"
    day: Day  # of the meeting, in its own zone

    def __str__(self) -> str:
        return f"Cancelled the meeting of {format_day(self.day)}"


class MeetingWeeks(AboutMeeting):
    """The day of any one meeting says which weeks they all take."""

    decides = ("day",)

    kind: Literal["meeting_weeks"] = "meeting_weeks"
    day: Day

    def __str__(self) -> str:
        return f"Set the meeting’s weeks by that of {format_day(self.day)}"


class Topic(AboutMeeting):
    erases = {"text": ERASED, "link": None, "presenter": None}

    kind: Literal["topic"] = "topic"
    day: Day  # of the first meeting that may reach it
    text: Text
    link: Annotated[Text, AfterValidator(_link)] | None = Field(None, exclude_if=_is_none)
    presenter: Name | None = Field(None, exclude_if=_is_none)
    # It was written into the notes of a meeting that was over, and belongs to that one alone.
    afterwards: bool = Field(False, exclude_if=operator.not_)

    @property
    def targets(self) -> list[Target]:
        return list(dict.fromkeys([*parse_targets(self.link or ""), *named_in(self.text)]))

    def __str__(self) -> str:
        presented = f", presented by {self.presenter}" if self.presenter else ""
        return f"Topic for {format_day(self.day)}{presented}: {self.text}"


class TopicOrder(AboutMeeting):
    decides, overrules = ("topic_ids",), False  # it is made from the order that holds

    kind: Literal["topic_order"] = "topic_order"
    topic_ids: tuple[Text, ...]

    def __str__(self) -> str:
        return "Put the topics in another order"


class Decision(AboutSig):
    """A decision with no text says only that the topic was discussed."""

    erases = {"text": ERASED}

    kind: Literal["decision"] = "decision"
    topic_id: Text
    day: Day  # of the meeting
    text: Text | None = None

    def __str__(self) -> str:
        return f"Decided: {self.text}" if self.text else "Marked a topic as discussed"


C_co = TypeVar("C_co", bound=Content, covariant=True)
C = TypeVar("C", bound=Content)


@dataclass(frozen=True)
class Entry(Generic[C_co]):
    """It holds an entry's state at one moment. `EntryHistory` holds all that was done to it."""

    id: str  # random, so that entries from two installations can be merged
    at: datetime  # when it was added, or when its decision was changed
    author: str
    content: C_co
    retracted_at: datetime | None = None
    retracted_by: str | None = None
    # Its history gives these two.
    added_at: datetime = field(default=BEGINNING, compare=False)
    is_edited: bool = False

    def repeats(self, other: "Entry[Content]") -> bool:
        """Tell whether it only says the same again, as a double click or a second tab would."""
        if self.content != other.content:
            return False
        is_close = self.author == other.author and abs(self.at - other.at) < timedelta(days=1)
        return is_close or not self.content.recurs


def of_kind(entries: Iterable[Entry[Content]], kind: type[C]) -> list[Entry[C]]:
    return [entry for entry in entries if isinstance(entry.content, kind)]  # type: ignore[misc]


def latest(entries: Iterable[Entry[Content]], kind: type[C]) -> Entry[C] | None:
    """Return the last entry of a kind, which is in force if they come oldest first."""
    return next(reversed(of_kind(entries, kind)), None)
