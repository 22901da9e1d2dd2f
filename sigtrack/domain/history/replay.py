"""Replay an item's past from its timeline.

The item's own fields are the truth at `updated_at`, and its events may be incomplete. Where they
disagree, estimated events fill the gap: what no event explains counts from creation, what was never
removed ends at `updated_at`, and a missing close or merge happened at `closed_at`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from typing import Any

from sigtrack.domain.errors import InputError
from sigtrack.domain.history.conversation import Conversation
from sigtrack.domain.items import (
    CheckState,
    Event,
    EventType,
    Item,
    ItemType,
    Ref,
    State,
)
from sigtrack.domain.mentions import Ask, mentioned_in
from sigtrack.domain.prow import is_release_branch, keep_commands, likely_release_branch
from sigtrack.domain.rules import Activity, Labels
from sigtrack.domain.times import FOREVER

SILENT_AFTER = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A snapshot holds everything about an item that changes over time."""

    title: str
    state: State = State.OPEN
    closed_at: datetime | None = None
    labels: frozenset[str] = frozenset()
    milestone: str | None = None
    assignees: frozenset[str] = frozenset()
    draft: bool = False
    # Reviewers who asked for changes, with no push or comment from the author since.
    changes_requested_by: frozenset[str] = frozenset()
    reviewers: frozenset[str] = frozenset()  # all who have left a review, but for the author
    # Those whose review, or question on an issue, the author has yet to answer.
    unanswered: frozenset[str] = frozenset()
    # Those whom the author answered last, and whoever was assigned since.
    answered: frozenset[str] = frozenset()
    # Reviewers who were unassigned or let off with /uncc, and have not come back.
    withdrawn: frozenset[str] = frozenset()
    # The SIGs whose label came after another had accepted the issue, and that have not triaged it.
    new_to: frozenset[str] = frozenset()
    asks: tuple[Ask, ...] = ()  # those that have had no answer
    # As GitHub's search has them, in lower case: all whom a person has named, and those whose
    # review has been requested by anyone, Prow included, and has not come.
    mentions: frozenset[str] = frozenset()
    requested: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Span:
    """An item did not change through the half-open interval [start, end)."""

    start: datetime
    end: datetime
    snapshot: Snapshot


@dataclass(frozen=True, slots=True)
class History:
    spans: tuple[Span, ...]
    estimated: bool


@dataclass(frozen=True, slots=True)
class ItemAsOf:
    """This is an item as it stood at some moment. `base` and `checks` are known only for today."""

    ref: Ref
    type: ItemType
    author: str | None
    created_at: datetime
    last_activity: datetime
    snapshot: Snapshot
    estimated: bool = False
    base: str | None = None
    checks: CheckState | None = None
    head: str | None = None
    lane: str | None = None  # by the rules, whatever a triager has said
    lane_since: datetime | None = None
    touched_at: datetime | None = None  # what the robot that marks items stale goes by
    # The last thing that people did, robots aside. None if the timeline shows nothing.
    author_active_at: datetime | None = None
    others_active_at: datetime | None = None
    responsible_active_at: datetime | None = None  # see `activity.responsible`
    failing_jobs: frozenset[str] = frozenset()
    tide: str | None = None  # None before the item's last change

    @property
    def is_open(self) -> bool:
        return self.snapshot.state is State.OPEN

    @property
    def is_pull(self) -> bool:
        return self.type is ItemType.PR

    @property
    def stirred_at(self) -> datetime:
        """Return when a person last acted on it or, with no timeline to tell, when anyone did."""
        acts = [at for at in (self.author_active_at, self.others_active_at) if at]
        return max([self.created_at, *acts]) if acts or not self.estimated else self.last_activity

    def is_silent(self, as_of: datetime) -> bool:
        return as_of - self.stirred_at > SILENT_AFTER

    @property
    def cherry_pick_to(self) -> str | None:
        if self.base or not self.is_pull:
            return self.base if is_release_branch(self.base or "") else None
        now = self.snapshot
        return likely_release_branch(now.title, self.head, now.labels, now.milestone)

    @property
    def is_cherry_pick(self) -> bool:
        return self.cherry_pick_to is not None


@dataclass(frozen=True, slots=True)
class ItemHistory:
    """This is an item with all of its past up to some moment."""

    item: ItemAsOf
    spans: tuple[Span, ...]
    events: tuple[Event, ...]  # oldest first


_CHANGES_FIELDS = frozenset(EventType) - {
    EventType.COMMENTED,
    EventType.COMMITTED,
    EventType.CROSS_REFERENCED,
    EventType.FORCE_PUSHED,
    EventType.REVIEWED,
    EventType.REVIEW_REQUESTED,
    EventType.REVIEW_REQUEST_REMOVED,
}
MAX_HISTORY_BYTES = 100_000_000
_BYTES_FOR_A_NAME = 30  # besides its letters
_USUAL_LABELS, _USUAL_ACTIVITY = Labels(), Activity()
# GitHub stamps `closed_at` and the event that it stands for separately.
_SAME_MOMENT = timedelta(minutes=1)


def check_size(item: Item) -> None:
    """Refuse an item whose history would be too large.

    Each span repeats the item's state, so the cost is its changes times its names.
    """
    events = [event for event in item.events if event.type is not EventType.CROSS_REFERENCED]
    names = {*item.labels, *item.assignees, *item.failing_jobs, *mentioned_in(item.body)}
    titles = {item.title + (item.base or "") + (item.head or "")}
    for event in events:
        if event.type is EventType.RENAMED:
            titles |= {event.subject, event.text}
        elif mentions := mentioned_in(event.text):
            names |= {event.actor or "", *mentions, *keep_commands(event.text).split()}
        elif (commands := keep_commands(event.text)) or event.subject:
            names |= {event.subject, event.actor or "", *commands.replace(",", " ").split()}
    state = max(map(len, titles)) + sum(len(name) + _BYTES_FOR_A_NAME for name in names)
    changes = len(events) + len(item.labels) + len(item.assignees)
    if changes * state > MAX_HISTORY_BYTES:
        raise InputError(
            f"its history is too large: {changes:,} events and labels, times {state:,} bytes of "
            f"title, labels and people, is over {MAX_HISTORY_BYTES:,}"
        )


def snapshot_at(spans: Iterable[Span], moment: datetime) -> Snapshot | None:
    return next((span.snapshot for span in spans if span.start <= moment < span.end), None)


def replay(
    item: Item, labels: Labels = _USUAL_LABELS, activity: Activity = _USUAL_ACTIVITY
) -> History:
    events = _in_time_order(item, item.events)
    before = list(_missing_at_creation(item, events))
    first = _at_creation(item, events)
    spans = _spans(item, first, before + events, Conversation(item, labels, activity))
    after = list(_missing_since(item, events, spans[-1].snapshot))
    if after:
        whole = _in_time_order(item, before + events + after)
        spans = _spans(item, first, whole, Conversation(item, labels, activity))
    return History(spans, estimated=bool(before or after))


def _in_time_order(item: Item, events: Iterable[Event]) -> list[Event]:
    # Commits can predate their pull request. Timeline order breaks ties, but GitHub lists reviews
    # apart, so they go first in their second wherever they came from.
    clamped = (e if e.at >= item.created_at else replace(e, at=item.created_at) for e in events)
    return sorted(clamped, key=lambda event: (event.at, event.type is not EventType.REVIEWED))


def _at_creation(item: Item, events: Sequence[Event]) -> Snapshot:
    titles = (event.text for event in events if event.type is EventType.RENAMED and event.text)
    drafts = (
        event.type is EventType.READY_FOR_REVIEW
        for event in events
        if event.type in (EventType.READY_FOR_REVIEW, EventType.CONVERTED_TO_DRAFT)
    )
    return Snapshot(title=next(titles, item.title), draft=next(drafts, item.draft))


def _memberships(of: Item | Snapshot) -> dict[tuple[EventType, EventType], set[str]]:
    """Return what is attached to an item, keyed by the events that add and remove it."""
    return {
        (EventType.LABELED, EventType.UNLABELED): set(of.labels),
        (EventType.ASSIGNED, EventType.UNASSIGNED): set(of.assignees),
        (EventType.MILESTONED, EventType.DEMILESTONED): {of.milestone} if of.milestone else set(),
    }


def _missing_at_creation(item: Item, events: Sequence[Event]) -> Iterator[Event]:
    for (added, removed), final in _memberships(item).items():
        first_seen: dict[str, EventType] = {}
        for event in events:
            if event.type in (added, removed) and event.subject:
                first_seen.setdefault(event.subject, event.type)
        removed_first = [subject for subject, how in first_seen.items() if how is removed]
        # A later milestone replaces an earlier one, so the first to be removed goes last.
        for subject in [*sorted(final - first_seen.keys()), *reversed(removed_first)]:
            yield Event(item.created_at, added, subject=subject)


def _missing_since(item: Item, events: Sequence[Event], replayed: Snapshot) -> Iterator[Event]:
    # GitHub can stamp an event a moment after the `updated_at` that already reflects it.
    changes = (event.at for event in events if event.type in _CHANGES_FIELDS)
    settled = max(item.created_at, item.updated_at, *changes)

    have = _memberships(replayed)
    for (added, removed), final in _memberships(item).items():
        for subject in sorted(have[added, removed] - final):
            yield Event(settled, removed, subject=subject)
        for subject in sorted(final - have[added, removed]):
            yield Event(settled, added, subject=subject)
    if replayed.title != item.title:
        yield Event(settled, EventType.RENAMED, subject=item.title)
    if replayed.draft != item.draft:
        kind = EventType.CONVERTED_TO_DRAFT if item.draft else EventType.READY_FOR_REVIEW
        yield Event(settled, kind)

    if replayed.state is item.state and not _closed_again(item, replayed):
        return
    if item.state is State.OPEN:
        yield Event(settled, EventType.REOPENED)
        return
    ended = item.closed_at or replayed.closed_at or settled
    if any(event.type is EventType.REOPENED and event.at > ended for event in events):
        ended = settled
    yield Event(ended, EventType.MERGED if item.state is State.MERGED else EventType.CLOSED)


def _closed_again(item: Item, replayed: Snapshot) -> bool:
    """Tell whether the timeline has an earlier close, but not the last one."""
    if item.state is not State.CLOSED or not (item.closed_at and replayed.closed_at):
        return False
    return item.closed_at - replayed.closed_at > _SAME_MOMENT


def _spans(
    item: Item, first: Snapshot, events: Sequence[Event], talk: Conversation
) -> tuple[Span, ...]:
    snapshot = replace(first, **_asked(talk))
    starts = {item.created_at: snapshot}
    for at, simultaneous in groupby(events, key=attrgetter("at")):
        before = snapshot
        for event in simultaneous:
            snapshot = _apply(snapshot, event)
            talk.hear(event, snapshot.labels)
        snapshot = replace(
            snapshot,
            changes_requested_by=talk.changes_requested_by,
            reviewers=talk.reviewers,
            unanswered=talk.unanswered,
            answered=talk.answered,
            withdrawn=talk.withdrawn,
            new_to=talk.new_to,
            **_asked(talk),
        )
        if snapshot != before:
            starts[at] = snapshot
    ends = [*list(starts)[1:], FOREVER]
    return tuple(
        Span(start, end, state) for (start, state), end in zip(starts.items(), ends, strict=True)
    )


def _asked(talk: Conversation) -> dict[str, Any]:
    asks = talk.asks
    return {"asks": asks.standing, "mentions": asks.mentions, "requested": asks.requested}


def _apply(now: Snapshot, event: Event) -> Snapshot:  # noqa: C901
    subject = event.subject
    match event.type:
        case EventType.LABELED if subject:
            return replace(now, labels=now.labels | {subject})
        case EventType.UNLABELED:
            return replace(now, labels=now.labels - {subject})
        case EventType.ASSIGNED if subject:
            return replace(now, assignees=now.assignees | {subject})
        case EventType.UNASSIGNED:
            return replace(now, assignees=now.assignees - {subject})
        case EventType.MILESTONED if subject:
            return replace(now, milestone=subject)
        case EventType.DEMILESTONED if subject == now.milestone:
            return replace(now, milestone=None)
        case EventType.RENAMED if subject:
            return replace(now, title=subject)
        case EventType.READY_FOR_REVIEW | EventType.CONVERTED_TO_DRAFT:
            return replace(now, draft=event.type is EventType.CONVERTED_TO_DRAFT)
        case EventType.CLOSED if now.state is not State.MERGED:  # GitHub follows a merge with one
            return replace(now, state=State.CLOSED, closed_at=event.at)
        case EventType.MERGED:
            return replace(now, state=State.MERGED, closed_at=event.at)
        case EventType.REOPENED:
            return replace(now, state=State.OPEN, closed_at=None)
    return now
