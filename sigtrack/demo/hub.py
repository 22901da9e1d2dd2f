"""The invented GitHub numbers items, and shows them as they stood at `now`."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import attrgetter
from random import Random

from sigtrack.demo.cycles import DAY, HOUR, SCHEDULED, DemoRelease
from sigtrack.domain.items import Event, EventType, Item, Ref, State

CODE_REPO = "example/orbit"
ENHANCEMENTS_REPO = "example/enhancements"
WEBSITE_REPO = "example/website"
SUBPROJECT_REPO = "example-sigs/thermal-agent"  # of SIG Node

# Each repository's number when the first scheduled cycle begins, and the time between numbers.
_NUMBERING = {
    CODE_REPO: (41_000, HOUR),
    ENHANCEMENTS_REPO: (8_000, DAY / 2),
    WEBSITE_REPO: (12_000, DAY / 4),
    SUBPROJECT_REPO: (7_650, DAY),  # so that its numbers are also those of KEPs
}
_SEED = 52


@dataclass(slots=True)
class Script:
    """A script is an item as it was opened, and all that will ever happen to it, in any order."""

    opened: Item
    events: list[Event] = field(default_factory=list)

    def as_of(self, now: datetime) -> Item:
        item, happened = self.opened, []
        for scripted in sorted(self.events, key=attrgetter("at")):
            if scripted.at > now:
                break
            event = _completed(scripted, item)
            after = _after(event, item)
            # GitHub records no event for a change that changes nothing.
            if after is None or after != item:
                item = after or item
                happened.append(event)
        return replace(item, events=tuple(happened), updated_at=happened[-1].at)


class Hub:
    """Scripts run on past `now` and are cut there, which leaves work at every stage."""

    def __init__(self, now: datetime) -> None:
        self.now = now
        self.cycle = DemoRelease.current(now)
        self.history_start = self.cycle.of(SCHEDULED[0]).start
        self.random = Random(_SEED)
        self.scripts: list[Script] = []
        self.taken: set[Ref] = set()

    def take_number(self, repo: str, at: datetime) -> int:
        """Numbers follow the clock, so they rise with time in whatever order we script."""
        first, interval = _NUMBERING[repo]
        number = first + (at - self.history_start) // interval
        while Ref(repo, number) in self.taken:
            number += 1
        self.taken.add(Ref(repo, number))
        return number

    def time_of(self, ref: Ref) -> datetime:
        first, interval = _NUMBERING[ref.repo]
        return self.history_start + (ref.number - first) * interval

    def between(self, start: datetime, end: datetime) -> datetime:
        return (start + (end - start) * self.random.random()).replace(microsecond=0)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def items(self) -> list[Item]:
        begun = (script for script in self.scripts if script.opened.created_at <= self.now)
        return sorted((script.as_of(self.now) for script in begun), key=attrgetter("ref"))


def _completed(event: Event, item: Item) -> Event:
    """A script cannot know which milestone it clears."""
    if event.type is EventType.DEMILESTONED:
        return replace(event, subject=item.milestone or "")
    return event


def _after(event: Event, item: Item) -> Item | None:  # noqa: C901 - one flat case per type
    """Return the item once the event has happened, or None for an event that sets no field."""
    match event.type:
        case EventType.LABELED:
            return replace(item, labels=tuple(sorted({*item.labels, event.subject})))
        case EventType.UNLABELED:
            return replace(item, labels=tuple(sorted({*item.labels} - {event.subject})))
        case EventType.ASSIGNED:
            return replace(item, assignees=tuple(sorted({*item.assignees, event.subject})))
        case EventType.MILESTONED:
            return replace(item, milestone=event.subject)
        case EventType.DEMILESTONED:
            return replace(item, milestone=None)
        case EventType.RENAMED:
            return replace(item, title=event.subject)
        case EventType.CONVERTED_TO_DRAFT | EventType.READY_FOR_REVIEW:
            return replace(item, draft=event.type is EventType.CONVERTED_TO_DRAFT)
        case EventType.MERGED:
            return replace(item, state=State.MERGED, closed_at=event.at)
        case EventType.CLOSED if item.state is State.OPEN:
            return replace(item, state=State.CLOSED, closed_at=event.at)
        case EventType.REOPENED:
            return replace(item, state=State.OPEN, closed_at=None)
        case _:
            return None
