"""The order of every list of pull requests and issues, and what triagers have said about them."""

from collections.abc import Callable, Collection
from datetime import datetime

from django.conf import settings

from sigtrack.domain.entries import Entry, Move, Snooze
from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.lanes import LANES, Lane, is_release_blocker
from sigtrack.domain.turns import whose_turn
from sigtrack.reports.scope import Scope

_LANES = {lane.value: lane for lane in Lane}


def by_urgency(
    items: Collection[ItemAsOf], scope: Scope, most: int | None = None
) -> list[ItemAsOf]:
    """Release blockers first and closed ones last; then by milestone, priority and wait."""
    labels, rank = settings.SIGTRACK.labels, _ranking(scope)
    ranked = [(rank(item), item) for item in items]
    if most and most < len(ranked):  # a wait takes longer to tell, so rule most of them out first
        last = sorted([each for each, _ in ranked])[most - 1]
        ranked = [pair for pair in ranked if pair[0] <= last]

    def waiting_since(item: ItemAsOf) -> datetime:
        lane = lane_now(item, scope)
        return whose_turn(item, lane, labels).since if lane else item.last_activity

    ranked.sort(key=lambda pair: (pair[0], waiting_since(pair[1])))
    return [item for _, item in ranked[:most]]


def lane_now(item: ItemAsOf, scope: Scope) -> Lane | None:
    entry = standing_entry(item, scope)
    if entry and isinstance(entry.content, Move):
        return entry.content.lane
    return _LANES.get(item.lane or "")


def is_snoozed(item: ItemAsOf, scope: Scope) -> bool:
    entry = standing_entry(item, scope)
    return entry is not None and isinstance(entry.content, Snooze)


def standing_entry(item: ItemAsOf, scope: Scope) -> Entry[Move | Snooze] | None:
    """A triager's move or snooze holds until the item changes. No release blocker sleeps."""
    entry = scope.triage_entries.get(item.ref)
    if entry is None or item.last_activity > entry.at or not item.is_open:
        return None
    if isinstance(entry.content, Snooze):
        is_blocker = is_release_blocker(item.snapshot, settings.SIGTRACK.labels, scope.release)
        return entry if scope.as_of.date() < entry.content.until and not is_blocker else None
    return entry if entry.content.lane in LANES[item.type] else None


def _ranking(scope: Scope) -> Callable[[ItemAsOf], int]:
    labels, release = settings.SIGTRACK.labels, scope.release
    milestone, priorities = release.milestone if release else None, labels.high_priority

    def rank(item: ItemAsOf) -> int:
        now = item.snapshot
        kind = (0 if is_release_blocker(now, labels, release) else 1) if item.is_open else 2
        # Then a binary digit for each test, the weightiest first.
        digits = 2 * kind + (milestone is None or now.milestone != milestone)
        for label in priorities:
            digits = 2 * digits + (label not in now.labels)
        return digits

    return rank
