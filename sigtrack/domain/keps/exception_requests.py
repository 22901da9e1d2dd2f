"""An exception request asks to land work after a freeze."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum
from operator import attrgetter

from sigtrack.domain.evidence import Revision
from sigtrack.domain.items import Ref
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import end_of_day, format_day


class Freeze(StrEnum):
    PRR = "prr"
    ENHANCEMENTS = "enhancements"
    CODE = "code"
    DOCS = "docs"

    @property
    def phase(self) -> Phase:
        return Phase(f"{self}_freeze")


class Verdict(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    PENDING = "pending"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class ExceptionRequest:
    name: str
    kep: int | None
    freeze: Freeze | None
    status: Verdict
    requested_on: date | None
    reviewed_on: date | None
    thread: str | None  # an http(s) URL
    pull_requests: tuple[Ref, ...]
    until: date | None = None  # the new deadline's day, Anywhere on Earth
    entered_by: str | None = None  # set unless it is from the release team's file or board

    def __str__(self) -> str:
        what = f"{self.freeze.phase.label} exception" if self.freeze else "Exception"
        is_live = self.status in (Verdict.APPROVED, Verdict.PENDING)
        until = f", until {format_day(self.until)} AoE" if self.until and is_live else ""
        return f"{what} {'asked for' if self.status is Verdict.UNKNOWN else self.status}{until}"

    def by_its_dates(self, moment: datetime) -> "ExceptionRequest | None":
        """Return the request as it stood before it reached git. Each date counts from its end."""
        if self.reviewed_on and end_of_day(self.reviewed_on) <= moment:
            return self
        if self.requested_on and end_of_day(self.requested_on) <= moment:
            return replace(self, status=Verdict.PENDING, reviewed_on=None)
        return None


ExceptionsFile = Revision[tuple[ExceptionRequest, ...]]

# An entry that shares any of these with a later one was edited, and not deleted.
_LIKENESSES: tuple[Callable[[ExceptionRequest], object], ...] = (
    lambda request: request,
    lambda request: (request.name, request.freeze),
    lambda request: request.kep and (request.kep, request.freeze),
    attrgetter("thread"),
    attrgetter("name"),
    attrgetter("kep"),
)


def requests_as_of(versions: Sequence[ExceptionsFile], moment: datetime) -> list[ExceptionRequest]:
    """Return the requests as they stood at `moment`, from a file's versions, oldest first.

    Entries reach git weeks late, so their own dates count, each from the end of its day.
    """
    found = (
        _as_of([*_earlier_entries(request, so_far), _entry(request, so_far[-1])], moment)
        for request, so_far in _last_seen(versions, moment)
    )
    return [replace(r.content, thread=r.content.thread or r.url) for r in found if r]


def _last_seen(
    versions: Sequence[ExceptionsFile], moment: datetime
) -> Iterator[tuple[ExceptionRequest, Sequence[ExceptionsFile]]]:
    """Yield each request that was not deleted by `moment`, with the versions up to its last."""
    later = list(versions[-1].content)
    yield from ((request, versions) for request in later)
    for end in range(len(versions) - 1, 0, -1):
        if versions[end].at <= moment:
            return
        unmatched = list(versions[end - 1].content)
        # The closest likeness first, so that each later entry stands for one earlier one.
        successors = list(later)
        for likeness in _LIKENESSES:
            for request in list(unmatched):
                key = likeness(request)
                if key and (same := next((x for x in successors if likeness(x) == key), None)):
                    successors.remove(same)
                    unmatched.remove(request)
        later += unmatched
        yield from ((request, versions[:end]) for request in unmatched)


def _earlier_entries(
    request: ExceptionRequest, versions: Sequence[ExceptionsFile]
) -> Iterator[Revision[ExceptionRequest]]:
    for version in versions[:-1]:
        alike = [r for r in version.content if (r.name, r.freeze) == (request.name, request.freeze)]
        if request in alike:
            yield _entry(request, version)
        # A request that was made twice has two entries, which must not be taken for one.
        elif alike and alike[0] not in versions[-1].content:
            yield _entry(alike[0], version)


def _entry(request: ExceptionRequest, version: ExceptionsFile) -> Revision[ExceptionRequest]:
    return Revision(request, version.at, version.repo, version.path, version.commit)


def _as_of(
    entries: Sequence[Revision[ExceptionRequest]], moment: datetime
) -> Revision[ExceptionRequest] | None:
    """A verdict that was in git stands until it is edited. Otherwise the next one's dates count."""
    written = [entry for entry in entries if entry.at <= moment]
    if written and _is_decided(written[-1].content):
        return written[-1]
    later = (entry for entry in entries if entry.at > moment and _is_decided(entry.content))
    entry = next(later, entries[-1])
    stood = entry.content.by_its_dates(moment)
    if written and stood is not entry.content:
        return written[-1]
    return replace(entry, content=stood) if stood else None


def _is_decided(request: ExceptionRequest) -> bool:
    return request.status not in (Verdict.PENDING, Verdict.UNKNOWN)
