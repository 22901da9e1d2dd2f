"""A query holds what a page, the API or the command line asks for, as plain values."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from typing import Protocol, TypeVar

from django.conf import settings

from sigtrack.domain.errors import InputError, parse_choice
from sigtrack.domain.fields import parse_login
from sigtrack.domain.filters import Filter, parse_filter
from sigtrack.domain.items import Ref, parse_number, parse_ref, parse_repo
from sigtrack.domain.keps.checklist.gates import parse_gate
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import parse_sig
from sigtrack.domain.times import parse_day, parse_instant, parse_start, parse_year

T = TypeVar("T")

MAX_WINDOW_YEARS = 3  # a window reads every item that was active in it
STARTS_TOO_LATE = "The window's start (since) is after its end (as of)."


class Options(Protocol):
    """A query string and a command's flags both serve as options."""

    def get(self, key: str, /) -> str | None: ...


@dataclass(frozen=True)
class Query:
    """An option that was not given is None. The `Scope` works out its default."""

    sig: str
    as_of: datetime
    release: Release | None = None
    since: datetime | None = None
    last_look: datetime | None = None  # the same option, where a bare date takes in all of its day
    repo: str | None = None
    repos: tuple[str, ...] = ()  # those of a subproject's meeting, if it is about no one project
    filter: Filter | None = None  # narrows the pull requests and issues
    # These choose the KEP board's checks and rows.
    deadline: Phase | None = None
    stage: Stage | None = None
    status: Status | None = None
    person: str | None = None
    # These name one KEP. Two folders can share a number.
    kep: int | None = None
    folder: str | None = None
    year: int | None = None  # the year of the annual report
    meeting: str | None = None  # any key that the meeting has had
    day: date | None = None  # the day of the meeting whose notes are wanted
    item: Ref | None = None
    words: str | None = None  # of a search


def parse_query(sig: str | None, options: Options, now: datetime) -> Query:
    """Raise InputError if an option cannot be used. A blank option counts as absent."""

    def read(key: str, parse: Callable[[str], T]) -> T | None:
        return parse(text) if (text := (options.get(key) or "").strip()) else None

    query = Query(
        sig=parse_sig(sig) if sig else settings.SIGTRACK.sigs[0],
        as_of=read("as_of", lambda t: now if t.lower() == "now" else parse_instant(t)) or now,
        release=read("release", Release.parse),
        since=read("since", parse_instant),
        last_look=read("since", parse_start),
        repo=read("repo", parse_repo),
        filter=read("q", parse_filter),
        deadline=read("deadline", parse_gate),
        stage=read("stage", partial(parse_choice, Stage)),
        status=read("status", partial(parse_choice, Status)),
        person=read("person", parse_login),
        kep=read("kep", parse_number),
        folder=read("folder", str),
        year=read("year", parse_year),
        meeting=read("meeting", str.lower),
        day=read("day", parse_day),
        item=read("item", parse_ref),
        words=read("words", str),
    )
    if query.last_look and query.last_look > query.as_of:
        raise InputError(STARTS_TOO_LATE)
    if query.since and query.as_of - query.since > timedelta(366 * MAX_WINDOW_YEARS):
        raise InputError(
            f"The window is longer than {MAX_WINDOW_YEARS} years. "
            "Choose a later start (since) or an earlier end (as of)."
        )
    return query
