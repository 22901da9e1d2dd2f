"""The topics that people bring, and the meeting that reaches each."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from sigtrack.domain.entries import ActionItem, Decision, Entry, Topic, TopicOrder
from sigtrack.domain.times import end_of_day
from sigtrack.reports.meeting.subjects import kep_number
from sigtrack.reports.scope import Scope
from sigtrack.store import entries


@dataclass(frozen=True, slots=True)
class Discussion:
    sig: str
    meeting: str | None
    day: date
    topic: str
    decisions: tuple[str, ...]


def days_discussed(as_of: datetime) -> dict[str, set[date]]:
    """By the topic's id. A decision or an action item shows that a topic was reached."""
    days: dict[str, set[date]] = {}
    written: list[Entry[Decision | ActionItem]] = entries.in_force(as_of, Decision, ActionItem)
    for said in (entry.content for entry in written):
        if said.topic_id and said.day:
            days.setdefault(said.topic_id, set()).add(said.day)
    return days


def end_of_meeting_day(day: date, scope: Scope) -> datetime:
    return end_of_day(day, scope.calendar.zone if scope.calendar else UTC)


def all_topics(scope: Scope) -> list[Entry[Topic]]:
    """Of the scope's meeting, as they came."""
    entered = entries.in_force(scope.as_of, Topic, sig=scope.sig.name)
    return [x for x in entered if scope.own_key(x.content.meeting) == scope.meeting_key]


def _places(day: date, scope: Scope) -> dict[str, int]:
    """The chair's order on that day. Ordering a later agenda must not change its notes."""
    end = min(end_of_meeting_day(day, scope), scope.as_of)
    orders = (x.content for x in reversed(entries.in_force(end, TopicOrder, sig=scope.sig.name)))
    ids = next((x.topic_ids for x in orders if scope.own_key(x.meeting) == scope.meeting_key), ())
    return {uid: place for place, uid in enumerate(ids)}


def topics_on(day: date, scope: Scope) -> list[Entry[Topic]]:
    """A topic is on every agenda from its day until a meeting reaches it."""
    discussed, places = days_discussed(scope.as_of), _places(day, scope)
    due = (
        entry
        for entry in all_topics(scope)
        if entry.content.day <= day <= max(discussed.get(entry.id, [day]))
    )
    return sorted(due, key=lambda entry: places.get(entry.id, len(places)))


def discussions_of(kep: int, as_of: datetime) -> tuple[Discussion, ...]:
    """Newest first, in every SIG."""
    discussed, decisions = days_discussed(as_of), entries.in_force(as_of, Decision)
    found = (
        Discussion(
            sig=entry.content.sig,
            meeting=entry.content.meeting,
            day=day,
            topic=entry.content.text,
            decisions=tuple(
                said.text
                for said in (each.content for each in decisions)
                if said.text and (said.topic_id, said.day) == (entry.id, day)
            ),
        )
        for entry in entries.in_force(as_of, Topic)
        for day in discussed.get(entry.id, ())
        if kep in map(kep_number, entry.content.targets)
    )
    return tuple(sorted(found, key=lambda each: each.day, reverse=True))
