"""Measure how much reviewing each person has on, and how soon they answer."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import lru_cache

from sigtrack.domain.items import Event, EventType
from sigtrack.domain.prow import is_a_retest, review_requests
from sigtrack.domain.rules import Activity
from sigtrack.domain.statistics import Duration

# As DevStats weighs them. One with no size label counts as a medium one.
_WEIGHTS = {"size/XS": 0.25, "size/S": 0.5, "size/M": 1, "size/L": 2, "size/XL": 4, "size/XXL": 8}
SIZES = [label.removeprefix("size/") for label in _WEIGHTS]  # smallest first
_ASKS = (EventType.ASSIGNED, EventType.REVIEW_REQUESTED)
_RELEASES = (EventType.UNASSIGNED, EventType.REVIEW_REQUEST_REMOVED)
_ANSWERS = (EventType.COMMENTED, EventType.REVIEWED)
_ENDS = (EventType.CLOSED, EventType.MERGED)
RESPONSE_EVENTS = (*_ASKS, *_RELEASES, *_ANSWERS, *_ENDS)


@lru_cache(maxsize=4096)  # a page weighs every open pull request, and many have the same labels
def weight(labels: frozenset[str]) -> float:
    return max((_WEIGHTS[label] for label in labels.intersection(_WEIGHTS)), default=1)


def size_of(labels: Collection[str]) -> str | None:
    return next((size for size in reversed(SIZES) if f"size/{size}" in labels), None)


def first_responses(
    author: str | None, events: Iterable[Event], as_of: datetime, activity: Activity
) -> Iterator[tuple[str, Duration]]:
    """Yield each login, in lower case, with its time from being asked to first speaking."""
    asked: dict[str, datetime] = {}
    spoke = {(author or "").lower()}
    for event in events:
        actor, subject = (event.actor or "").lower(), event.subject.lower()
        if event.type in _ASKS:
            # Prow asks two owners at random on every pull request, and nobody is held to that.
            is_random = event.type is EventType.REVIEW_REQUESTED and activity.is_robot(actor)
            if subject not in spoke and not is_random:
                asked.setdefault(subject, event.at)
        elif event.type in _ANSWERS and not is_a_retest(event):
            spoke.add(actor)  # whoever assigns themselves by a comment was never waited for
            if at := asked.pop(actor, None):
                yield actor, Duration(event.at - at, is_over=True)
            for login, is_asked in review_requests(event.text, actor) if event.text else ():
                if is_asked and login not in spoke and not activity.is_robot(actor):
                    asked.setdefault(login, event.at)
        elif asked and event.type in (*_RELEASES, *_ENDS):
            for login in asked.keys() & ({subject} if event.type in _RELEASES else asked.keys()):
                yield login, Duration(event.at - asked.pop(login), is_over=False)
    yield from ((login, Duration(as_of - at, is_over=False)) for login, at in asked.items())
