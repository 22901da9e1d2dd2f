"""Count what remained of a milestone's work each day, and what came and went."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import Enum, StrEnum, auto
from itertools import groupby, pairwise
from typing import Generic, NamedTuple, TypeVar

from sigtrack.domain.items import ItemType, State
from sigtrack.domain.times import end_of_day

T = TypeVar("T")

_SLOWEST_PACE = 0.1  # as a share of the pace in the middle half of the changes
_SHORTEST_MIDDLE_DAYS = 30  # or one busy day would set a pace that nothing else could match
_PAUSE_DAYS = 21  # a change that follows so soon is no stray
_QUIET_DAYS = 90  # after so long without a change, open items no longer mean that the work goes on


class Series(StrEnum):
    PRS = "prs"
    ISSUES = "issues"
    KEPS = "keps"

    @property
    def label(self) -> str:
        return {Series.PRS: "Pull requests", Series.ISSUES: "Issues", Series.KEPS: "KEPs"}[self]


class Progress(Enum):
    OUT = auto()
    REMAINING = auto()
    FINISHED = auto()


class ProgressChange(NamedTuple):
    """A piece of work has this progress from `at` until its next change."""

    at: datetime
    progress: Progress


class ScopeChange(StrEnum):
    ADDED = "added"
    FINISHED = "finished"
    PUSHED_OUT = "pushed_out"


@dataclass(frozen=True, slots=True)
class Day:
    """`remaining` is the day before's, plus `added`, less `finished` and `pushed_out`."""

    at: datetime
    remaining: int
    scope: int  # what remains, and all that is finished so far
    added: int
    finished: int
    pushed_out: int


@dataclass(frozen=True)
class Tally(Generic[T]):
    """A tally lists the work behind each number of one day."""

    at: datetime
    remaining: list[T]
    scope: list[T]
    changes: dict[ScopeChange, list[T]]

    @property
    def day(self) -> Day:
        changes = (len(self.changes[change]) for change in ScopeChange)
        return Day(self.at, len(self.remaining), len(self.scope), *changes)


def daily_instants(start: datetime, end: datetime) -> list[datetime]:
    """Return the end of each UTC day from that of `start` on. The last is `end` itself."""
    if end < start:
        return []
    days = range((end.date() - start.date()).days + 1)
    return [min(end_of_day(start.date() + timedelta(day)), end) for day in days]


def progress_on_leaving(kind: ItemType, state: State | None) -> Progress:
    """Judge an item by its state once it was no longer open in the milestone."""
    done = State.MERGED if kind is ItemType.PR else State.CLOSED
    return Progress.FINISHED if state is done else Progress.OUT


def spliced(
    earlier: Sequence[ProgressChange], later: Sequence[ProgressChange], at: datetime
) -> list[ProgressChange]:
    """Return the steps of `earlier` through `at`, and from then on those of `later`."""
    resumes = at + timedelta(seconds=1)
    then = next((x.progress for x in reversed(later) if x.at <= resumes), Progress.OUT)
    return [
        *(step for step in earlier if step.at <= at),
        ProgressChange(resumes, then),
        *(step for step in later if step.at > resumes),
    ]


def burn_down(
    instants: Sequence[datetime], work: Mapping[T, Iterable[ProgressChange]]
) -> list[Tally[T]]:
    """Return a tally for each of the consecutive days. Each item's steps must be oldest first."""
    if not instants:
        return []
    # Day 0 is the eve of the first, so that what was there already does not count as added.
    ends = [end_of_day(instants[0].date() - timedelta(days=1)), *instants]
    tallies: list[Tally[T]] = [
        Tally(at, [], [], {change: [] for change in ScopeChange}) for at in ends
    ]
    for key, steps in work.items():
        by_day = groupby(steps, lambda step: bisect_left(ends, step.at))
        days = {day: [step.progress for step in its] for day, its in by_day if day < len(ends)}
        before = Progress.OUT
        for day, following in pairwise([*days, len(ends)]):
            for change in _changes(before, days[day]):
                tallies[day].changes[change].append(key)
            before = days[day][-1]
            for tally in tallies[day:following] if before is not Progress.OUT else ():
                tally.scope.append(key)
                if before is Progress.REMAINING:
                    tally.remaining.append(key)
    return tallies[1:]


def days_of_changes(steps: Iterable[ProgressChange]) -> Iterator[date]:
    """Yield a day for each time that `burn_down` counts the item as added or gone."""
    before = Progress.OUT
    for day, its in groupby(steps, lambda step: step.at.date()):
        during = [step.progress for step in its]
        yield from (day for _ in _changes(before, during))
        before = during[-1]


def _changes(before: Progress, during: Sequence[Progress]) -> Iterator[ScopeChange]:
    """Yield at most one arrival and one departure a day, so that each count is a list's length."""
    came_finished = before is Progress.OUT and Progress.FINISHED in during
    arrived = before is not Progress.REMAINING and (Progress.REMAINING in during or came_finished)
    if arrived:
        yield ScopeChange.ADDED
    if (arrived or before is Progress.REMAINING) and during[-1] is not Progress.REMAINING:
        yield ScopeChange.FINISHED if during[-1] is Progress.FINISHED else ScopeChange.PUSHED_OUT


def working_period(
    changes: Sequence[date], today: date, *, has_open_work: bool
) -> tuple[date, date]:
    """Return the first and last day of a milestone's work, for a release that has no schedule.

    `changes` has the day of each change, oldest first. The period grows outwards from their
    middle half, as far as the work keeps some pace.
    """
    low, high = len(changes) // 4, len(changes) - 1 - len(changes) // 4
    middle_days = max((changes[high] - changes[low]).days, _SHORTEST_MIDDLE_DAYS)
    pace = _SLOWEST_PACE * (high - low + 1) / middle_days
    first, last = _reach(changes[low::-1], pace), _reach(changes[high:], pace)
    goes_on = has_open_work and (today - changes[-1]).days <= _QUIET_DAYS
    return first, today if goes_on else last


def _reach(days: Sequence[date], pace: float) -> date:
    """Return the last of `days` that belongs with the first."""
    last = max(range(len(days)), key=lambda n: n - pace * abs((days[n] - days[0]).days))
    while last + 1 < len(days) and abs((days[last + 1] - days[last]).days) <= _PAUSE_DAYS:
        last += 1
    return days[last]
