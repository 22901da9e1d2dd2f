"""Work out what the triage robot will do to an idle item, and who closed one that is gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Event, EventType
from sigtrack.domain.prow import COMMAND_TAKES, asks_to_close, label_command
from sigtrack.domain.rules import Activity, Labels

_TO_STALE = timedelta(days=90)
_TO_ROTTEN = _TO_CLOSED = timedelta(days=30)
# An accepted issue must be triaged again, the sooner the more urgent it is.
_CRITICAL_IDLE, _URGENT_IDLE, _OTHER_IDLE = (timedelta(days=days) for days in (30, 90, 365))


@dataclass(frozen=True, slots=True)
class Decay:
    what: str  # "goes stale"
    at: datetime
    command: str | None  # the Prow command that stops it


class Closer(StrEnum):
    ROTTED = "rotted"
    MAINTAINER = "maintainer"
    AUTHOR = "author"
    UNKNOWN = "unknown"


def next_decay(item: ItemAsOf, labels: Labels) -> Decay | None:
    carried, idle_since = item.snapshot.labels, item.touched_at or item.last_activity
    if not item.is_pull and labels.accepted in carried:
        if not carried.isdisjoint(labels.stays_accepted):
            return None
        at = idle_since + _until_retriage(carried, labels)
        return Decay(f"loses {labels.accepted}", at, label_command(labels.accepted))
    if not item.is_pull and not carried.isdisjoint(labels.never_rots):
        return None
    if labels.rotten in carried:
        if not item.is_pull and not carried.isdisjoint(labels.never_closed):
            return None
        return Decay("is closed", idle_since + _TO_CLOSED, _removal(labels.rotten))
    if labels.stale in carried:
        return Decay("goes rotten", idle_since + _TO_ROTTEN, _removal(labels.stale))
    return Decay("goes stale", idle_since + _TO_STALE, None)


def _until_retriage(carried: frozenset[str], labels: Labels) -> timedelta:
    if labels.critical in carried:
        return _CRITICAL_IDLE
    return _OTHER_IDLE if carried.isdisjoint(labels.high_priority) else _URGENT_IDLE


def _removal(label: str) -> str:
    return label_command(label, remove=True)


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
