"""GitHub ignores letter case in labels and milestones, so the rules have to as well."""

from dataclasses import replace
from functools import lru_cache

from sigtrack.domain.items import Event, EventType, Item
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels

_OF_LABELS = (EventType.LABELED, EventType.UNLABELED)
_OF_MILESTONES = (EventType.MILESTONED, EventType.DEMILESTONED)


class Spelling:
    """A label is respelled as the rules spell it. One that no rule knows stays as it is."""

    def __init__(self, labels: Labels) -> None:
        values = (value if isinstance(value, tuple) else (value,) for _, value in labels)
        self._names = {x.lower(): x for each in values for x in each if isinstance(x, str)}
        self._prefixes = (labels.blocks_merge_prefix, labels.priority_prefix, labels.stage_prefix)
        self.label = lru_cache(maxsize=4096)(self._label)

    def item(self, item: Item) -> Item:
        return replace(
            item,
            labels=tuple(dict.fromkeys(map(self.label, item.labels))),
            milestone=item.milestone and _milestone(item.milestone),
            events=tuple(map(self._event, item.events)),
        )

    def _label(self, name: str) -> str:
        lowered = name.lower()
        under = (x + lowered[len(x) :] for x in self._prefixes if lowered.startswith(x.lower()))
        return self._names.get(lowered) or next(under, name)

    def _event(self, event: Event) -> Event:
        subject = event.subject
        if event.type in _OF_LABELS:
            subject = self.label(subject)
        elif event.type in _OF_MILESTONES:
            subject = _milestone(subject)
        return event if subject == event.subject else replace(event, subject=subject)


def _milestone(title: str) -> str:
    release = Release.match(title)
    return release.milestone if release else title
