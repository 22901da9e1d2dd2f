"""Reduce the course of a KEP's code pull request to the moments that a retro asks about."""

from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.history.replay import ItemHistory, snapshot_at
from sigtrack.domain.items import Event, EventType, Files, State
from sigtrack.domain.keps.checklist.flags import has_tests
from sigtrack.domain.retro.pace import are_steps_known, first_time
from sigtrack.domain.reviews.api_review import ApiReview, ApiState
from sigtrack.domain.rules import Activity, Labels
from sigtrack.domain.triage.lanes import is_wip

_UNDER_REVIEW = (ApiState.IN_REVIEW, ApiState.CHANGES_REQUESTED, ApiState.APPROVED)


@dataclass(frozen=True, slots=True)
class Course:
    repo: str
    number: int
    url: str
    title: str
    estimated: bool  # its timeline does not date its steps, so no finding rests on it
    opened_at: datetime
    was_wip: bool
    ready_at: datetime | None  # when it last left WIP; its opening if it never was
    first_review_at: datetime | None
    needs_api_review: bool
    api_asked_at: datetime | None
    api_first_look_at: datetime | None
    api_approved_at: datetime | None
    merged_at: datetime | None
    closed_at: datetime | None
    has_tests: bool | None  # e2e or integration
    reviewers: tuple[str, ...]


def course(
    history: ItemHistory, files: Files, api: ApiReview | None, labels: Labels, activity: Activity
) -> Course:
    item, spans = history.item, history.spans
    opened = [span for span in spans if span.snapshot.state is State.OPEN]
    wip = [span for span in opened if is_wip(span.snapshot, labels)]
    left_wip = (span.start for span in opened if not wip or span.start > wip[-1].start)
    reviews = [
        event
        for event in history.events
        if _is_review(event) and event.actor != item.author and not activity.is_robot(event.actor)
    ]
    tested = has_tests(files.paths)
    return Course(
        repo=item.ref.repo,
        number=item.ref.number,
        url=item.ref.url,
        title=item.snapshot.title,
        estimated=not history.events
        or (item.estimated and not are_steps_known(spans, history.events, labels)),
        opened_at=item.created_at,
        was_wip=bool(wip),
        ready_at=next(left_wip, None),
        first_review_at=reviews[0].at if reviews else None,
        needs_api_review=api is not None,
        api_asked_at=first_time(spans, lambda now: labels.api_review in now.labels),
        api_first_look_at=api.first(*_UNDER_REVIEW) if api else None,
        api_approved_at=api.first(ApiState.APPROVED) if api else None,
        merged_at=item.snapshot.closed_at if item.snapshot.state is State.MERGED else None,
        closed_at=item.snapshot.closed_at,
        has_tests=tested if tested or files.is_complete else None,
        reviewers=tuple(sorted({event.actor for event in reviews if event.actor})),
    )


def standing_at(history: ItemHistory, moment: datetime, labels: Labels) -> tuple[bool | None, str]:
    """Tell whether a pull request was all but done, and say in a few words how it stood."""
    if history.item.estimated:
        return None, "unknown"
    now = snapshot_at(history.spans, moment)
    if now is None:
        return False, "not opened"
    if now.state is not State.OPEN:
        return now.state is State.MERGED, now.state
    if is_wip(now, labels):
        return False, "WIP"
    held = [name for name in (labels.lgtm, labels.approved) if name in now.labels]
    return bool(held), " and ".join(held) or f"no {labels.lgtm}"


def _is_review(event: Event) -> bool:
    is_verdict = event.type is EventType.COMMENTED and (
        "/lgtm" in event.text or "/approve" in event.text
    )
    return is_verdict or event.type is EventType.REVIEWED
