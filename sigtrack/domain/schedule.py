"""A schedule holds a release's deadlines."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from sigtrack.domain.releases import Release
from sigtrack.domain.times import end_of_day_anywhere, format_day, format_due
from sigtrack.domain.wording import spelled


class Phase(StrEnum):
    CYCLE_START = "cycle_start"
    PRR_FREEZE = "prr_freeze"
    ENHANCEMENTS_FREEZE = "enhancements_freeze"
    SOFT_FREEZE = "soft_freeze"  # a SIG's own, which only an entry can set
    FEATURE_BLOG_FREEZE = "feature_blog_freeze"
    CODE_FREEZE = "code_freeze"
    TEST_FREEZE = "test_freeze"
    DOCS_PLACEHOLDER = "docs_placeholder"
    DOCS_READY_FOR_REVIEW = "docs_ready_for_review"
    DOCS_FREEZE = "docs_freeze"
    RELEASE = "release"

    @cached_property
    def label(self) -> str:
        return spelled(self).replace("Prr", "PRR")

    @property
    def noun(self) -> str:
        """Return the name as it stands after a release's number."""
        return self.replace("_", " ").replace("prr", "PRR")

    @property
    def phrase(self) -> str:
        """Return the name as it stands in the middle of a sentence."""
        return f"the {self.noun}" if self is Phase.RELEASE else self.noun


@dataclass(frozen=True)
class Deadline:
    name: Phase
    date: dt.date  # as the schedule's table states it
    at: (
        dt.datetime
    )  # the stated instant, or else the end of `date`: AoE if the schedule says so, or Pacific
    time_stated: bool

    @cached_property
    def due(self) -> str:
        is_a_day = self.name in (Phase.CYCLE_START, Phase.RELEASE) and not self.time_stated
        return format_day(self.date) if is_a_day else format_due(self.date, self.at)


@dataclass(frozen=True)
class Schedule:
    release: Release
    deadlines: tuple[Deadline, ...]  # by `at`, then in the order of Phase

    def get(self, phase: Phase) -> Deadline | None:
        return self._by_phase.get(phase)

    @cached_property
    def _by_phase(self) -> dict[Phase, Deadline]:
        return {deadline.name: deadline for deadline in reversed(self.deadlines)}

    def at(self, phase: Phase) -> dt.datetime | None:
        deadline = self._by_phase.get(phase)
        return deadline.at if deadline else None

    def with_soft_freeze(self, day: dt.date) -> "Schedule":
        soft = Deadline(Phase.SOFT_FREEZE, day, end_of_day_anywhere(day), time_stated=True)
        deadlines = sorted((*self.deadlines, soft), key=lambda d: (d.at, list(Phase).index(d.name)))
        return Schedule(self.release, tuple(deadlines))

    def has_passed(self, phase: Phase, as_of: dt.datetime) -> bool:
        at = self.at(phase)
        return at is not None and at <= as_of

    @cached_property
    def starts(self) -> dt.datetime | None:
        """Return the first instant of the cycle's first day, in UTC."""
        return self._start_of_day(Phase.CYCLE_START)

    @cached_property
    def release_day_starts(self) -> dt.datetime | None:
        """From here on, a label or milestone that vanishes is the end-of-cycle wipe."""
        return self._start_of_day(Phase.RELEASE)

    def _start_of_day(self, phase: Phase) -> dt.datetime | None:
        deadline = self.get(phase)
        return dt.datetime.combine(deadline.date, dt.time.min, dt.UTC) if deadline else None


@dataclass(frozen=True, slots=True)
class PatchRelease:
    release: Release  # the release whose branch it is cut from
    name: str | None  # like 1.33.3; None for one that is further ahead
    cherry_pick_deadline: dt.date
    target_date: dt.date | None


def current_release(schedules: Collection[Schedule], as_of: dt.datetime) -> Release | None:
    """Return the newest release whose cycle has begun, or else the first that is planned."""
    begun = [s.release for s in schedules if s.starts and s.starts <= as_of]
    return max(begun) if begun else min((s.release for s in schedules), default=None)
