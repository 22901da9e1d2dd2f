"""Work out when an item was active, whose doing that was, and when it mattered to each SIG."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from sigtrack.domain.history.conversation import NOBODY_KNOWN
from sigtrack.domain.history.replay import Snapshot, Span
from sigtrack.domain.items import EventType, Item, ItemType, State
from sigtrack.domain.prow import PUSHES, SPEECH, approval_in, is_a_retest, says_lgtm
from sigtrack.domain.rules import Activity
from sigtrack.domain.sigs import ALL_SIGS, groups_of


@dataclass(frozen=True, slots=True)
class Moments:
    """Each list has the oldest moment first."""

    anyone: list[datetime]  # robots included
    # Kept apart, since the robot that marks items stale does not see mentions.
    mentioned: list[datetime]
    author: list[datetime]
    others: list[datetime]
    responsible: list[datetime]  # when those responsible took the item on, or acted

    def during(self, span: Span) -> "Moments":
        """Keep only the moments needed to tell, at any time in the span, when each last acted."""
        # The span's start is itself activity, so nothing earlier is needed for these two.
        anyone, mentioned = (
            [at for at in _through(moments, span) if at > span.start]
            for moments in (self.anyone, self.mentioned)
        )
        people = (_through(each, span) for each in (self.author, self.others, self.responsible))
        return Moments(anyone, mentioned, *people)


@dataclass(frozen=True, slots=True)
class Involvement:
    login: str
    since: datetime
    responded_at: datetime | None = None  # their first review, or first answer on an issue


def assignees(now: Snapshot, kind: ItemType, author: str | None, rules: Activity) -> list[str]:
    """An issue's reporter may be working on it, but a pull request's author cannot review it."""
    people = now.assignees - {author} if kind is ItemType.PR else now.assignees
    return sorted(login for login in people if not rules.is_robot(login))


def responsible(now: Snapshot, kind: ItemType, author: str | None, rules: Activity) -> list[str]:
    """Return the SIG's side: the people whom the author has answered, or else the assignees."""
    return sorted(now.answered - {NOBODY_KNOWN}) or assignees(now, kind, author, rules)


def active_moments(item: Item, spans: Sequence[Span], rules: Activity) -> Moments:
    anyone = {item.updated_at}  # the only trace of activity that the timeline lacks
    mentioned, author, others, theirs = set(), set(), set(), set()
    held = [set(responsible(span.snapshot, item.type, item.author, rules)) for span in spans]
    for span, people, before in zip(spans, held, [set(), *held], strict=False):
        if people and people.isdisjoint(before):
            theirs.add(span.start)
    for event in item.events:
        if event.type is EventType.CROSS_REFERENCED:
            mentioned.add(event.at)
            continue
        anyone.add(event.at)
        if is_a_retest(event):
            continue
        if event.type in PUSHES or (event.actor and event.actor == item.author):
            author.add(max(event.at, item.created_at))
        elif event.actor and not rules.is_robot(event.actor):
            others.add(event.at)
        place = max(bisect_right(spans, event.at, key=attrgetter("start")) - 1, 0)
        if event.actor in held[place] and event.type not in PUSHES:
            theirs.add(event.at)
    return Moments(*map(sorted, (anyone, mentioned, author, others, theirs)))


def participants(item: Item, rules: Activity) -> Iterator[Involvement]:
    """Yield everyone whom the item names."""
    named = [(item.created_at, item.author)]
    responded: dict[str, datetime] = {}
    for event in sorted(item.events, key=attrgetter("at")):
        at, actor = max(event.at, item.created_at), event.actor
        named.append((at, actor))
        if event.type in (EventType.ASSIGNED, EventType.REVIEW_REQUESTED):
            named.append((at, event.subject))
        if actor and event.type in SPEECH and not rules.is_robot(actor):
            is_review = event.type is EventType.REVIEWED or says_lgtm(event) or approval_in(event)
            if item.type is ItemType.PR:
                is_response = actor != item.author and bool(is_review)
            else:  # a reporter can answer only once someone else has spoken
                is_response = actor != item.author or bool(responded)
            if is_response:
                responded.setdefault(actor, at)
    named += ((item.created_at, login) for login in item.assignees)
    first: dict[str, datetime] = {}
    for at, login in named:
        if login:
            first.setdefault(login, at)
    return (Involvement(login, at, responded.get(login)) for login, at in first.items())


def _through(moments: list[datetime], span: Span) -> list[datetime]:
    last_before = max(bisect_right(moments, span.start) - 1, 0)
    return moments[last_before : bisect_left(moments, span.end)]


def presences_of(
    spans: Sequence[Span], activity: Sequence[datetime]
) -> Iterator[tuple[str, datetime, datetime]]:
    """Yield each SIG with a half-open interval in which the item matters to it.

    It matters while it is open and has the SIG's label. While closed with the label, it matters at
    each moment that something happens to it: an empty interval, which is in force at no time.
    Every item also belongs to ALL_SIGS.
    """
    starts_by_end: dict[str, dict[datetime, datetime]] = defaultdict(dict)
    for span in spans:
        is_open = span.snapshot.state is State.OPEN
        stirred = () if is_open else [at for at in activity if span.start < at < span.end]
        for sig in {ALL_SIGS, *groups_of(span.snapshot.labels)}:
            found = starts_by_end[sig]
            if is_open:
                found[span.end] = found.pop(span.start, span.start)  # extends the last interval
            else:
                for at in (span.start, *stirred):
                    found.setdefault(at, at)
    return ((sig, start, end) for sig, of in starts_by_end.items() for end, start in of.items())
