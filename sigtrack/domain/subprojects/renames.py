"""Follow a milestone through its titles.

When one is renamed, GitHub records nothing. Each event keeps the title of its day, and each item
has the present one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from sigtrack.domain.items import Event, EventType, Item
from sigtrack.domain.rules import spelt_milestone
from sigtrack.domain.subprojects.milestones import Milestone, histories
from sigtrack.domain.times import FOREVER

# A move to another milestone is two events, which come in either order.
_ONE_MOVE = timedelta(seconds=5)


class Rename(NamedTuple):
    before: datetime  # it happened earlier than this
    old: str
    new: str
    is_present: bool  # if not, the new title may have been changed too


class Timeline(NamedTuple):
    events: Sequence[Event]
    milestone: str | None  # the item's, now


@dataclass
class _Stay:
    began: Event
    title: str  # the last that the item knew it by
    is_over: bool = False

    @property
    def was_renamed(self) -> bool:
        return self.title != self.began.subject


def with_later_titles(item: Item) -> Item:
    """Return the item as if each milestone had always had the last title that it shows."""
    stays = _stays(Timeline(item.events, item.milestone))
    later = {x.began: replace(x.began, subject=x.title) for x in stays if x.was_renamed}
    return replace(item, events=tuple(later.get(x, x) for x in item.events)) if later else item


def _stays(timeline: Timeline) -> list[_Stay]:
    stays: list[_Stay] = []
    for event in sorted(filter(_names_a_milestone, timeline.events), key=lambda x: x.at):
        if event.type is EventType.MILESTONED:
            stays.append(_Stay(event, event.subject))
            continue
        named = [x for x in stays if x.title == event.subject and not x.is_over]
        last = [x for x in stays if x.began.at + _ONE_MOVE < event.at][-1:]
        for stay in named or (x for x in last if not x.is_over):
            stay.title, stay.is_over = event.subject, True
    if stays and timeline.milestone and not stays[-1].is_over:
        stays[-1].title = timeline.milestone
    return stays


def _names_a_milestone(event: Event) -> bool:
    return event.type in (EventType.MILESTONED, EventType.DEMILESTONED) and bool(event.subject)


def inferred(timelines: Sequence[Timeline]) -> Iterator[Rename]:
    """Yield the renames that a repository's items show. An old title may be in use again."""
    got: dict[str, dict[str, list[datetime]]] = defaultdict(lambda: defaultdict(list))
    standing = set()
    for timeline in timelines:
        for stay in _stays(timeline):
            if stay.was_renamed or (not stay.is_over and stay.title == timeline.milestone):
                got[stay.began.subject][stay.title].append(stay.began.at)
            if not stay.is_over:
                standing.add((stay.began.subject, stay.title))
    events = [x for timeline in timelines for x in timeline.events]
    for old, by_title in got.items():
        for new in by_title.keys() - {old}:
            last = max(by_title[new])
            # If an item has kept the title since before that, some events are merely missing.
            if all(at > last for at in by_title.get(old, ())):
                reused = (at for times in by_title.values() for at in times)
                shown = [event.at for event in events if event.subject == new]
                if got.get(new, {}).keys() - {new}:  # another milestone had that title first
                    shown = got[new].get(new, [])
                signs = (at for at in (*reused, *shown) if at > last)
                yield Rename(min(signs, default=FOREVER), old, new, (old, new) in standing)


def seen(versions: Iterable[Milestone]) -> Iterator[Rename]:
    """Yield the renames that polls saw."""
    for history in histories(versions):
        titled = [(spelt_milestone(x.title), x.seen_at) for x in history if x.title]
        for (old, _), (new, at) in pairwise(titled):
            if old != new:
                yield Rename(at, old, titled[-1][0], is_present=True)


def present_title(title: str, left_at: datetime, renames: Iterable[Rename]) -> str:
    """Return the title now of the milestone that an item left. The renames are oldest first."""
    for rename in renames:
        if title == rename.old and left_at < rename.before:
            title = rename.new
            if rename.is_present:
                break
    return title
