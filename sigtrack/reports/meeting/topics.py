"""The topics that people bring, and the meeting that reaches each."""

from dataclasses import dataclass
from datetime import date, datetime

from sigtrack.domain.entries import ActionItem, Decision, Entry, Topic, TopicOrder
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


def all_topics(scope: Scope) -> list[Entry[Topic]]:
    """Of the scope's meeting, in the chair's order and then as they came."""
    as_of, sig, key = scope.as_of, scope.sig.name, scope.meeting_key
    orders = (entry.content for entry in reversed(entries.in_force(as_of, TopicOrder, sig=sig)))
    ids = next((x.topic_ids for x in orders if scope.own_key(x.meeting) == key), ())
    places = {uid: place for place, uid in enumerate(ids)}
    entered = entries.in_force(as_of, Topic, sig=sig)
    ours = (entry for entry in entered if scope.own_key(entry.content.meeting) == key)
    return sorted(ours, key=lambda entry: places.get(entry.id, len(places)))


def topics_on(day: date, scope: Scope) -> list[Entry[Topic]]:
    """A topic is on every agenda from its day until a meeting reaches it."""
    discussed = days_discussed(scope.as_of)
    return [
        entry
        for entry in all_topics(scope)
        if entry.content.day <= day <= max(discussed.get(entry.id, [day]))
    ]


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
        if kep_number(entry.content.target) == kep
        for day in discussed.get(entry.id, ())
    )
    return tuple(sorted(found, key=lambda each: each.day, reverse=True))
