"""What remained of a milestone's work each day, and what came and went."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, StrEnum, auto
from itertools import accumulate, groupby
from typing import Generic, NamedTuple, TypeVar

from sigtrack.domain.items import ItemType, State
from sigtrack.domain.times import end_of_day

T = TypeVar("T")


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
    """How a piece of work stood from `at` until its next step."""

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
class Burndown(Generic[T]):
    days: tuple[Day, ...]
    last_changes: dict[ScopeChange, list[T]]  # what the last day's numbers count


def daily_instants(start: datetime, end: datetime) -> list[datetime]:
    """The end of each UTC day from `start`'s on; the last is `end` itself."""
    if end < start:
        return []
    days = range((end.date() - start.date()).days + 1)
    return [min(end_of_day(start.date() + timedelta(day)), end) for day in days]


def progress_on_leaving(kind: ItemType, state: State | None) -> Progress:
    """By the state that an item was in once it was no longer open in the milestone."""
    done = State.MERGED if kind is ItemType.PR else State.CLOSED
    return Progress.FINISHED if state is done else Progress.OUT


def burn_down(
    instants: Sequence[datetime], work: Mapping[T, Iterable[ProgressChange]]
) -> Burndown[T]:
    """One sweep over each piece of work's steps, which must be oldest first."""
    if not instants:
        return Burndown((), {change: [] for change in ScopeChange})
    # Day 0 is the eve of the first, so that what was there already does not count as added.
    ends = [end_of_day(instants[0].date() - timedelta(days=1)), *instants]
    moves = {progress: [0] * len(ends) for progress in Progress}
    changed: dict[tuple[int, ScopeChange], list[T]] = defaultdict(list)
    for key, steps in work.items():
        before = Progress.OUT
        for day, its_steps in groupby(steps, lambda step: bisect_left(ends, step.at)):
            if day == len(ends):
                break
            during = [step.progress for step in its_steps]
            for change in _changes(before, during):
                changed[day, change].append(key)
            moves[before][day] -= 1
            before = during[-1]
            moves[before][day] += 1
    remaining = list(accumulate(moves[Progress.REMAINING]))
    finished = list(accumulate(moves[Progress.FINISHED]))
    days = tuple(
        Day(
            at=at,
            remaining=remaining[day],
            scope=remaining[day] + finished[day],
            added=len(changed[day, ScopeChange.ADDED]),
            finished=len(changed[day, ScopeChange.FINISHED]),
            pushed_out=len(changed[day, ScopeChange.PUSHED_OUT]),
        )
        for day, at in enumerate(instants, start=1)
    )
    return Burndown(days, {change: changed[len(instants), change] for change in ScopeChange})


def _changes(before: Progress, during: Sequence[Progress]) -> Iterator[ScopeChange]:
    """At most one arrival and one departure a day, so that each number is a list's length."""
    came_finished = before is Progress.OUT and Progress.FINISHED in during
    arrived = before is not Progress.REMAINING and (Progress.REMAINING in during or came_finished)
    if arrived:
        yield ScopeChange.ADDED
    if (arrived or before is Progress.REMAINING) and during[-1] is not Progress.REMAINING:
        yield ScopeChange.FINISHED if during[-1] is Progress.FINISHED else ScopeChange.PUSHED_OUT
