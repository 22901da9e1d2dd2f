"""Requests to land work after a freeze."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from sigtrack.domain.items import Ref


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
