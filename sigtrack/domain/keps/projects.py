"""The release team and some SIGs track their KEPs on GitHub Projects boards.

People name a board's fields and options by hand, each cycle anew, so they are known by their words.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import LOGIN
from sigtrack.domain.items import GITHUB_URL
from sigtrack.domain.keps.citations import keps_in_text, keps_in_title
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Freeze, Verdict
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Schedule
from sigtrack.domain.sigs import match_sig
from sigtrack.domain.times import YEARS
from sigtrack.domain.urls import is_http_url

SOURCE_NAME = "project boards"
BOARD_URL = re.compile(
    r"(?:https?://)?(?:www\.)?github\.com/orgs/([\w-]{1,39})/projects/([1-9]\d{0,8})\b",
    re.ASCII | re.IGNORECASE,
)
# From 1.36 on, a release's links.md names its board.
EARLY_BOARDS = {
    Release(1, minor): f"kubernetes/{number}"
    for minor, number in enumerate((98, 117, 140, 161, 175, 183, 195, 200, 213, 229, 241, 264), 26)
}

_BOARD_NAME = re.compile(r"([\w-]{1,39})/([1-9]\d{0,8})", re.ASCII)
_NUMBER_IN_A_TITLE = re.compile(r"^\W*(\d{2,5})\b(?!\.\d)|[#(\[](\d{2,5})\b(?!\.\d)")
_DAYS = re.compile(r"(\d{1,2})(?:\.0)?(?: ?(?:calendar )?days?)?")
_FREEZES = {
    Freeze.PRR: ("prr", "readiness"),
    Freeze.ENHANCEMENTS: ("enhancement",),
    Freeze.CODE: ("code", "test"),
    Freeze.DOCS: ("doc",),
}
_VERDICTS = {
    Verdict.REJECTED: ("reject", "denied", "not approved"),
    Verdict.APPROVED: ("approved", "granted"),
    Verdict.WITHDRAWN: ("withdrawn",),
    Verdict.PENDING: ("review", "pending"),
}
_STAGES = {"ga": Stage.STABLE, "deprecation": Stage.DEPRECATED} | {x.value: x for x in Stage}


def parse_board(text: str) -> str:
    """Return `organisation/number`, given that or the address of any of the board's views."""
    if found := BOARD_URL.match(text.strip()) or _BOARD_NAME.fullmatch(text.strip()):
        return f"{found[1].lower()}/{found[2]}"
    raise InputError(f"must be a board's address, like {GITHUB_URL}/orgs/kubernetes/projects/241")


def board_url(board: str) -> str:
    return "{}/orgs/{}/projects/{}".format(GITHUB_URL, *board.split("/"))


@dataclass(frozen=True)
class Card:
    """A card is an item of a board, as it stood from `seen_at` on."""

    board: str
    id: str
    seen_at: datetime
    issue: int | None  # in the enhancements repository; None for a draft
    title: str
    fields: Mapping[str, str] | None  # None once it has left the board

    @property
    def status(self) -> str | None:
        return self._value("status")

    @property
    def is_out(self) -> bool:
        return _words(self.status or "").startswith(("deferred", "removed"))

    @property
    def freeze(self) -> Freeze | None:
        """Return the freeze that the card's status is about."""
        return _freeze_in(self.status)

    @property
    def is_tracked(self) -> bool:
        return _words(self.status or "").startswith("tracked")

    @property
    def is_at_risk(self) -> bool:
        return _words(self.status or "").startswith("at risk")

    @property
    def stage(self) -> Stage | None:
        named = {_STAGES.get(word) for word in _words(self._value("stage") or "").split()}
        return named.pop() if len(named) == 1 else None

    @property
    def sig(self) -> str | None:
        return match_sig(self._value("sig") or "")

    @property
    def contact(self) -> str | None:
        return next(iter(_logins(self._value("enhancement contact"))), None)

    @property
    def wranglers(self) -> list[str]:
        return _logins(self._value("wrangler", "kep wrangler"))

    @property
    def prr_status(self) -> str | None:
        return self._value("prr status")

    @property
    def prr_assignee(self) -> str | None:
        return next(iter(_logins(self._value("prr assignee"))), None)

    @property
    def docs_status(self) -> str | None:
        return self._value("doc status")

    @property
    def needs_no_docs(self) -> bool:
        return _words(self.docs_status or "").startswith("no doc")

    def exception(self, kep: int | None, schedule: Schedule) -> ExceptionRequest | None:
        if not (asked := self._value("exception request type", "exception type")):
            return None
        said = _words(self._value("exception status", "exception request status") or "")
        verdicts = (x for x, words in _VERDICTS.items() if any(word in said for word in words))
        freeze, link = _freeze_in(asked), self._value("exception request link", "exception link")
        deadline = schedule.get(freeze.phase) if freeze else None
        extra = self._value("additional time", "exception additional time") or ""
        days = _DAYS.fullmatch(extra.lower())
        return ExceptionRequest(
            name=self.title,
            kep=kep,
            freeze=freeze,
            status=next(verdicts, Verdict.UNKNOWN if said else Verdict.PENDING),
            requested_on=_day(self._value("exception request date", "request date")),
            reviewed_on=_day(self._value("exception decision date", "decision date")),
            thread=link if link and is_http_url(link) else board_url(self.board),
            pull_requests=(),
            until=deadline.date + timedelta(int(days[1])) if deadline and days else None,
        )

    def _value(self, *names: str) -> str | None:
        return next(filter(None, (self._by_words.get(_singular(name)) for name in names)), None)

    @cached_property
    def _by_words(self) -> dict[str, str]:
        return {_singular(name): value.strip() for name, value in (self.fields or {}).items()}


@dataclass(frozen=True)
class ProjectBoard:
    """This is a board as it was last seen by some moment."""

    name: str
    cards: tuple[Card, ...]

    @property
    def url(self) -> str:
        return board_url(self.name)

    def card_of(self, numbers: Iterable[int]) -> Card | None:
        return next(filter(None, map(self._by_issue.get, numbers)), None)

    def exceptions(self, schedule: Schedule) -> list[ExceptionRequest]:
        """A card holds one exception, so a KEP's second is a draft with its number or name."""
        by_title = {_words(card.title): card.issue for card in self.cards if card.issue}
        found = (
            card.exception(card.issue or _kep_named(card.title, by_title), schedule)
            for card in self.cards
        )
        return list(filter(None, found))

    @cached_property
    def _by_issue(self) -> dict[int, Card]:
        return {card.issue: card for card in self.cards if card.issue}


def _kep_named(title: str, by_title: Mapping[str, int]) -> int | None:
    if cited := keps_in_title(title) or keps_in_text(title):
        return cited[0]
    if found := _NUMBER_IN_A_TITLE.search(title):
        return int(found[1] or found[2])
    named = [name for name in by_title if name and f" {name} " in f" {_words(title)} "]
    return by_title[max(named, key=len)] if named else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z\d]+", text.lower()))


def _singular(name: str) -> str:
    return " ".join(word.removesuffix("s") for word in _words(name).split())


def _freeze_in(text: str | None) -> Freeze | None:
    said = _words(text or "")
    return next((x for x, words in _FREEZES.items() if any(word in said for word in words)), None)


def _logins(text: str | None) -> list[str]:
    names = (name.strip().removeprefix("@") for name in re.split(r"[,/&]| (?=@)", text or ""))
    return [name for name in names if LOGIN.fullmatch(name) and name.upper() != "TBD"]


def _day(text: str | None) -> date | None:
    try:
        day = date.fromisoformat((text or "")[:10])
    except ValueError:
        return None
    return day if day.year in YEARS else None
