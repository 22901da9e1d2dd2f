"""How much reviewing each person has on, how soon they answer, and who could take more."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.domain.items import Event, EventType
from sigtrack.domain.owners import Owners
from sigtrack.domain.rules import Activity
from sigtrack.domain.statistics import Duration

# As DevStats weighs them. One with no size label counts as a medium one.
_WEIGHTS = {"size/XS": 0.25, "size/S": 0.5, "size/M": 1, "size/L": 2, "size/XL": 4, "size/XXL": 8}
_ASKS = (EventType.ASSIGNED, EventType.REVIEW_REQUESTED)
_RELEASES = (EventType.UNASSIGNED, EventType.REVIEW_REQUEST_REMOVED)
_ANSWERS = (EventType.COMMENTED, EventType.REVIEWED)
_ENDS = (EventType.CLOSED, EventType.MERGED)
RESPONSE_EVENTS = (*_ASKS, *_RELEASES, *_ANSWERS, *_ENDS)


@dataclass(frozen=True, slots=True)
class Suggestion:
    login: str
    reason: str


def weight(labels: Iterable[str]) -> float:
    return max((_WEIGHTS[label] for label in labels if label in _WEIGHTS), default=1)


def first_responses(
    author: str | None, events: Iterable[Event], as_of: datetime, activity: Activity
) -> Iterator[tuple[str, Duration]]:
    """On one pull request, from being asked to first speaking, by login in lower case."""
    asked: dict[str, datetime] = {}
    spoke = {(author or "").lower()}
    for event in events:
        actor, subject = (event.actor or "").lower(), event.subject.lower()
        # Prow asks two owners at random on every pull request, and nobody is held to that.
        is_random = event.type is EventType.REVIEW_REQUESTED and activity.is_robot(actor)
        if event.type in _ASKS and subject not in spoke and not is_random:
            asked.setdefault(subject, event.at)
        elif event.type in _ANSWERS:
            spoke.add(actor)  # whoever assigns themselves by a comment was never waited for
            if at := asked.pop(actor, None):
                yield actor, Duration(event.at - at, is_over=True)
        elif event.type in (*_RELEASES, *_ENDS):
            for login in asked.keys() & ({subject} if event.type in _RELEASES else asked.keys()):
                yield login, Duration(event.at - asked.pop(login), is_over=False)
    yield from ((login, Duration(as_of - at, is_over=False)) for login, at in asked.items())


def suggest(
    paths: Collection[str],
    owners: Owners,
    available: Set[str],
    loads: Mapping[str, float],
    last_active: Mapping[str, timedelta],
    handed_out: Mapping[str, float],
) -> list[Suggestion]:
    """The two least loaded of those who own about as many of the files as anyone does.

    `handed_out` is the load of earlier suggestions, so that one person does not get them all.
    """
    owned: Counter[str] = Counter()
    for names, count in Counter(owners.of(path).nearest for path in paths).items():
        for login in owners.expand(names) & available:
            owned[login] += count
    most = max(owned.values(), default=0)
    fitting = [login for login, count in owned.items() if 2 * count > most]
    fitting.sort(key=lambda login: (loads.get(login, 0) + handed_out.get(login, 0), login))
    return [
        Suggestion(
            login,
            f"owns {owned[login]} of {len(paths)} files, load {loads.get(login, 0):g}, "
            + (f"active {days} d ago" if (days := last_active[login].days) else "active today"),
        )
        for login in fitting[:2]
    ]
