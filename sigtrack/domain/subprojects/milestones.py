"""A repository's milestones name its releases, and say when each is due and when it is over."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Milestone:
    """This is a version of a milestone, from when it was first seen. GitHub keeps no history."""

    repo: str
    number: int
    seen_at: datetime
    title: str | None  # None once it has been deleted
    created_at: datetime | None = None
    due_on: datetime | None = None  # only its day in UTC means anything
    closed_at: datetime | None = None
