"""List the pull requests that were opened in a cycle, and how long they waited."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TypeVar

from sigtrack.domain.retro.pace import Pace, pace, wait
from sigtrack.domain.statistics import Percentile
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import UNKNOWN, Cell, Column, Medium, days, item_link
from sigtrack.store.items import by_sig

T = TypeVar("T")

_STEPS = ("lgtm", "approval", "merge")


@dataclass(frozen=True, slots=True)
class OpenedPull:
    repo: str
    number: int
    opened_at: datetime
    to_lgtm: Percentile | None
    to_approval: Percentile | None
    to_merge: Percentile | None


def _wait_column(step: str) -> Column[OpenedPull]:
    return Column(
        f"Days to {step}",
        lambda row: days(getattr(row, f"to_{step}")),
        is_number=True,
        sort_key=lambda row: getattr(row, f"to_{step}").days,
    )


OPENED_COLUMNS: tuple[Column[OpenedPull], ...] = (
    Column("Item", lambda row: item_link(row.repo, row.number)),
    Column("Opened", lambda row: row.opened_at.date()),
    *map(_wait_column, _STEPS),
)


def pace_columns(pace_of: Callable[[T], Pace | None]) -> Iterator[Column[T]]:
    yield Column(
        "Opened", lambda row: x.pull_requests if (x := pace_of(row)) else UNKNOWN, is_number=True
    )
    yield from wait_columns(pace_of)


def wait_columns(pace_of: Callable[[T], Pace | None]) -> Iterator[Column[T]]:
    def waited(step: str, rank: str, row: T) -> Cell:
        found = pace_of(row)
        return days(getattr(found.by_step[step], rank) if found else None)

    for step in _STEPS:
        median = partial(waited, step, "median")
        yield Column(f"To {step}", median, Medium.PAGE, is_number=True)
        yield Column(f"Days to {step}, median", median, Medium.EXPORT)
        yield Column(
            f"Days to {step}, 85th percentile", partial(waited, step, "p85"), Medium.EXPORT
        )


def cycle_pace(scope: Scope) -> Pace | None:
    pulls = by_sig.paces(scope.release_selection, *_cycle(scope), scope.as_of)
    return pace(pulls, scope.as_of) if pulls else None


def opened_pulls(scope: Scope) -> tuple[OpenedPull, ...]:
    as_of = scope.as_of
    return tuple(
        OpenedPull(
            ref.repo,
            ref.number,
            pull.created_at,
            *(
                wait(pull, reached, as_of).in_days
                for reached in (pull.lgtm_at, pull.approved_at, pull.merged_at)
            ),
        )
        for ref, pull in by_sig.paces_by_ref(scope.release_selection, *_cycle(scope), as_of).items()
    )


def _cycle(scope: Scope) -> tuple[datetime, datetime]:
    """Return the time from the cycle's start to the next one's, which is empty if unknown."""
    assert scope.release
    end = min(scope.releases.schedule_of(scope.release + 1).starts or scope.as_of, scope.as_of)
    return scope.releases.schedule_of(scope.release).starts or end, end
