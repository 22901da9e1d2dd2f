"""Requests to land work after a freeze."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum
from typing import Self

from sigtrack.domain.items import Ref
from sigtrack.domain.times import end_of_day


class Freeze(StrEnum):
    ENHANCEMENTS = "enhancements"
    CODE = "code"
    DOCS = "docs"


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

    def as_of(self, moment: datetime, recorded_at: datetime) -> Self | None:
        """The request as it stood at `moment`, or None if it had not been made.

        Entries reach git weeks late, so their own dates count, each from the end of its day.
        `recorded_at`, when the entry reached git, stands in for a date that is missing.
        """
        asked = self.requested_on or self.reviewed_on
        if moment < min(end_of_day(asked) if asked else recorded_at, recorded_at):
            return None
        answered = end_of_day(self.reviewed_on) if self.reviewed_on else recorded_at
        if moment < min(answered, recorded_at):
            return replace(self, status=Verdict.PENDING, reviewed_on=None)
        return self
