"""Builds an item whose fields agree with its events."""

from dataclasses import dataclass, field
from datetime import datetime

from sigtrack.demo.people import PROW
from sigtrack.domain.items import Event, EventType, Item, ItemType, State

_ENDINGS = {EventType.CLOSED: State.CLOSED, EventType.MERGED: State.MERGED}


@dataclass
class Timeline:
    created_at: datetime
    events: list[Event] = field(default_factory=list)

    def add(
        self, at: datetime, kind: EventType, subject: str = "", actor: str = PROW, text: str = ""
    ) -> None:
        self.events.append(Event(at.replace(microsecond=0), kind, actor, subject, text))

    def item(
        self, repo: str, number: int, kind: ItemType, title: str, author: str, until: datetime
    ) -> Item:
        """The item as it stood at `until`."""
        created_at = self.created_at.replace(microsecond=0)
        events = sorted((e for e in self.events if e.at <= until), key=lambda event: event.at)
        ending = next((event for event in events if event.type in _ENDINGS), None)
        milestones = _held(events, EventType.MILESTONED, EventType.DEMILESTONED)
        return Item(
            repo=repo,
            number=number,
            type=kind,
            title=title,
            author=author,
            created_at=created_at,
            updated_at=events[-1].at if events else created_at,
            state=_ENDINGS[ending.type] if ending else State.OPEN,
            closed_at=ending.at if ending else None,
            labels=_held(events, EventType.LABELED, EventType.UNLABELED),
            milestone=next(iter(milestones), None),
            assignees=_held(events, EventType.ASSIGNED, EventType.UNASSIGNED),
            events=tuple(events),
        )


def _held(events: list[Event], adds: EventType, removes: EventType) -> tuple[str, ...]:
    last = {event.subject: event.type for event in events if event.type in (adds, removes)}
    return tuple(sorted(subject for subject, kind in last.items() if kind is adds))
