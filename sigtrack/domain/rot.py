"""What the triage robot will do to an idle item, and who closed one that is gone."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import Event, EventType
from sigtrack.domain.prow import COMMAND_TAKES, asks_to_close
from sigtrack.domain.rules import Activity, Labels
from sigtrack.domain.values import value

_TO_STALE = timedelta(days=90)
_TO_ROTTEN = _TO_CLOSED = timedelta(days=30)


@value
class Decay:
    what: str  # "goes stale"
    at: datetime
    command: str  # that stops it


class Closer(StrEnum):
    ROTTED = "rotted"
    MAINTAINER = "maintainer"
    AUTHOR = "author"
    UNKNOWN = "unknown"


def next_decay(item: ItemAsOf, labels: Labels) -> Decay | None:
    carried, idle_since = item.snapshot.labels, item.touched_at or item.last_activity
    if not item.is_pull and not carried.isdisjoint(labels.never_rots):
        return None
    if labels.rotten in carried:
        return Decay("is closed", idle_since + _TO_CLOSED, "/remove-lifecycle rotten")
    if labels.stale in carried:
        return Decay("goes rotten", idle_since + _TO_ROTTEN, "/remove-lifecycle stale")
    return Decay("goes stale", idle_since + _TO_STALE, "")


def closed_by(
    author: str | None, was_rotten: bool, events: Sequence[Event], activity: Activity
) -> tuple[Closer, str | None]:
    """Prow closes on anyone's /close, so the comment tells more than the event."""
    closes = [event for event in events if event.type is EventType.CLOSED]
    login = closes[-1].actor if closes else None
    if closes and activity.is_robot(login):
        at = closes[-1].at
        asked = [e for e in events if asks_to_close(e) and at - COMMAND_TAKES <= e.at <= at]
        login = asked[-1].actor if asked else None
    if login and not activity.is_robot(login):
        return (Closer.AUTHOR if login == author else Closer.MAINTAINER), login
    return (Closer.ROTTED if was_rotten else Closer.UNKNOWN), None
