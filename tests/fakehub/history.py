"""What an archived item looked like at an earlier moment."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple, Self

from tests.fakehub.archive import Record
from tests.fakehub.events import EVENT_TYPES
from tests.fakehub.times import parse_time


class Event(NamedTuple):
    at: int
    type: str
    record: Record


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A snapshot holds the fields of an item that change with time."""

    title: str
    state: str
    closed_at: int | None
    draft: bool
    labels: list[str]
    milestone: str | None
    assignees: list[str]


@dataclass(frozen=True, slots=True)
class History:
    created_at: int
    updated_at: int
    final: Snapshot
    events: list[Event]  # in the archive's order, which need not be the order of time

    @classmethod
    def from_record(cls, record: Record) -> Self:
        known_types = EVENT_TYPES[record["type"]]
        closed_at = record.get("closed_at")
        final = Snapshot(
            title=record.get("title") or "",
            state=record["state"],
            closed_at=parse_time(closed_at) if closed_at else None,
            draft=bool(record.get("draft")),
            labels=record.get("labels") or [],
            milestone=record.get("milestone"),
            assignees=record.get("assignees") or [],
        )
        events = [
            Event(parse_time(event["at"]), event["type"], event)
            for event in record.get("events") or ()
            if event.get("type") in known_types
        ]
        return cls(
            parse_time(record["created_at"]), parse_time(record["updated_at"]), final, events
        )

    def changes(self) -> list[int]:
        """Return every value that `updatedAt` takes, in order, starting with creation."""
        moments = {self.created_at, self.updated_at}
        moments.update(event.at for event in (*self.events, *self._missing_close()))
        return sorted(moment for moment in moments if moment >= self.created_at)

    def at(self, now: int) -> Snapshot:
        if now >= self.updated_at:
            return self.final
        final = self.final
        events = _chronological([*self.events, *self._missing_close()])
        state, closed_at = _state(event for event in events if event.at <= now)
        final_milestones = [final.milestone] if final.milestone else []
        milestones = _members(final_milestones, events, now, "milestone")
        return Snapshot(
            title=_title(final.title, events, now),
            state=state,
            closed_at=closed_at,
            draft=_is_draft(final.draft, events, now),
            labels=_members(final.labels, events, now, "label"),
            milestone=milestones[-1] if milestones else None,
            assignees=_members(final.assignees, events, now, "user"),
        )

    def _missing_close(self) -> list[Event]:
        """Return the close or merge that the final state implies, if the events lack it."""
        replayed_state, _ = _state(_chronological(self.events))
        if self.final.state in ("open", replayed_state):
            return []
        return [Event(self.final.closed_at or self.updated_at, self.final.state, {})]


# By the key that names the member: the events that add and remove it.
_MEMBERSHIP_EVENTS = {
    "label": ("labeled", "unlabeled"),
    "milestone": ("milestoned", "demilestoned"),
    "user": ("assigned", "unassigned"),
}


def _chronological(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=attrgetter("at"))


def _state(events: Iterable[Event]) -> tuple[str, int | None]:
    """Return the state that the events lead to, and when the item was closed."""
    state, closed_at = "open", None
    for event in events:
        if event.type == "merged":
            return "merged", event.at
        if event.type == "closed":
            state, closed_at = "closed", event.at
        elif event.type == "reopened":
            state, closed_at = "open", None
    return state, closed_at


def _members(final: list[str], events: list[Event], now: int, key: str) -> list[str]:
    """Return the labels, milestones or assignees held at `now`, oldest first."""
    added, removed = _MEMBERSHIP_EVENTS[key]
    changes = [
        (event.at, event.type, name)
        for event in events
        if event.type in (added, removed) and (name := event.record.get(key))
    ]
    first_change = {name: change for _, change, name in reversed(changes)}
    # What is never added, or is removed before it is added, was there from creation.
    held = dict.fromkeys(
        name for name in (*final, *first_change) if first_change.get(name) != added
    )
    for at, change, name in changes:
        if at > now:
            break
        held.pop(name, None)
        if change == added:
            held[name] = None
    return list(held)


def _title(final: str, events: list[Event], now: int) -> str:
    renames = [event for event in events if event.type == "renamed"]
    if past := [event for event in renames if event.at <= now]:
        return past[-1].record.get("to") or final
    return (renames[0].record.get("from") or final) if renames else final


def _is_draft(final: bool, events: list[Event], now: int) -> bool:
    switches = [e for e in events if e.type in ("ready_for_review", "converted_to_draft")]
    if past := [event for event in switches if event.at <= now]:
        return past[-1].type == "converted_to_draft"
    return switches[0].type == "ready_for_review" if switches else final
