"""Measure how long pull requests take to get lgtm, get approval and merge."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.history.replay import Snapshot, Span
from sigtrack.domain.items import Event, EventType, State
from sigtrack.domain.prow import SPEECH
from sigtrack.domain.rules import Labels
from sigtrack.domain.statistics import Duration, Percentile, percentile


@dataclass(frozen=True, slots=True)
class Marks:
    created_at: datetime
    lgtm_at: datetime | None
    approved_at: datetime | None
    merged_at: datetime | None
    closed_at: datetime | None


@dataclass(frozen=True, slots=True)
class Spread:
    median: Percentile | None
    p85: Percentile | None


@dataclass(frozen=True, slots=True)
class Pace:
    pull_requests: int
    to_lgtm: Spread
    to_approval: Spread
    to_merge: Spread

    @property
    def by_step(self) -> dict[str, Spread]:
        return {"lgtm": self.to_lgtm, "approval": self.to_approval, "merge": self.to_merge}


def first_time(spans: Sequence[Span], holds: Callable[[Snapshot], bool]) -> datetime | None:
    return next((span.start for span in spans if holds(span.snapshot)), None)


def are_steps_known(spans: Sequence[Span], events: Sequence[Event], labels: Labels) -> bool:
    """Tell whether events date a pull request's steps, whatever else its timeline leaves out."""
    steps = {labels.lgtm, labels.approved, labels.api_review, labels.wip}
    ever = steps.intersection(name for span in spans for name in span.snapshot.labels)
    dated = {event.subject for event in events if event.type is EventType.LABELED}
    has_its_end = spans[-1].snapshot.state is State.OPEN or any(
        event.type in (EventType.CLOSED, EventType.MERGED) for event in events
    )
    return ever <= dated and has_its_end and any(event.type in SPEECH for event in events)


def marks_of(spans: Sequence[Span], labels: Labels) -> Marks:
    return Marks(
        created_at=spans[0].start,
        lgtm_at=first_time(spans, lambda now: labels.lgtm in now.labels),
        approved_at=first_time(spans, lambda now: labels.approved in now.labels),
        merged_at=first_time(spans, lambda now: now.state is State.MERGED),
        closed_at=spans[-1].snapshot.closed_at,
    )


def pace(pulls: Collection[Marks], as_of: datetime) -> Pace:
    def spread(mark: Callable[[Marks], datetime | None]) -> Spread:
        waits = [wait(pull, mark(pull), as_of) for pull in pulls]
        return Spread(percentile(waits, 50), percentile(waits, 85))

    return Pace(
        len(pulls),
        spread(lambda pull: pull.lgtm_at),
        spread(lambda pull: pull.approved_at),
        spread(lambda pull: pull.merged_at),
    )


def wait(pull: Marks, reached: datetime | None, as_of: datetime) -> Duration:
    if reached and reached <= as_of:
        return Duration(reached - pull.created_at, is_over=True)
    return Duration(min(pull.closed_at or as_of, as_of) - pull.created_at, is_over=False)
