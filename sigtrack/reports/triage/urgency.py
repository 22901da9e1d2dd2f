"""Work out each open item's lane at the report's moment, and the order of every list of items."""

from collections.abc import Callable, Collection
from datetime import datetime
from operator import attrgetter

from django.conf import settings

from sigtrack.domain.entries import Entry, Move, Snooze
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import CheckState
from sigtrack.domain.triage.lanes import (
    LANES,
    Lane,
    informal_issue_lane,
    is_release_blocker,
    labels_allow,
)
from sigtrack.domain.triage.turns import ends_move, ends_snooze, waiting_since
from sigtrack.reports.scope import Scope

_LANES = {lane.value: lane for lane in Lane}


def by_urgency(
    items: Collection[ItemAsOf], scope: Scope, most: int | None = None
) -> list[ItemAsOf]:
    """Order by blocker, liveliness, milestone, priority and wait. Closed items come last."""
    if most == 0:
        return []
    if order := scope.query.filter and scope.query.filter.order:
        return sorted(items, key=attrgetter(order.field), reverse=order.is_descending)[:most]
    rank = _ranking(scope)
    ranked = [(rank(item), item) for item in items]
    if most and most < len(ranked):  # a wait takes longer to tell, so rule most of them out first
        last = sorted([each for each, _ in ranked])[most - 1]
        ranked = [pair for pair in ranked if pair[0] <= last]
    ranked.sort(key=lambda pair: (pair[0], wait_began(pair[1], scope) or pair[1].last_activity))
    return [item for _, item in ranked[:most]]


def lane_now(item: ItemAsOf, scope: Scope) -> Lane | None:
    return _lane_and_wait(item, scope)[0]


def wait_began(item: ItemAsOf, scope: Scope) -> datetime | None:
    return _lane_and_wait(item, scope)[1]


def _lane_and_wait(item: ItemAsOf, scope: Scope) -> tuple[Lane | None, datetime | None]:
    known = scope.triage.lanes
    if (found := known.get(item.ref)) is None:
        lane, entered = _lane_and_entry_time(item, scope)
        found = known[item.ref] = lane, waiting_since(item, lane, entered) if lane else None
    return found


def is_blocker(item: ItemAsOf, scope: Scope) -> bool:
    now, labels = item.snapshot, settings.SIGTRACK.labels
    release = scope.release_for(item.ref.repo) if now.milestone else None
    return is_release_blocker(now, labels, release)


def is_snoozed(item: ItemAsOf, scope: Scope) -> bool:
    return standing_snooze(item, scope) is not None


def standing_snooze(item: ItemAsOf, scope: Scope) -> Entry[Snooze] | None:
    """A snooze holds until a person acts on the item, its lane changes, or a check fails."""
    entry = scope.triage.snoozes.get(item.ref)
    if entry is None or not item.is_open or is_blocker(item, scope):
        return None
    known = entry.content.failing_jobs
    has_broken = item.checks is CheckState.FAILURE and (
        known is None or not item.failing_jobs.issubset(known)
    )
    is_due = scope.as_of.date() >= entry.content.until
    if is_due or has_broken or (item.lane_since or entry.at) > entry.at:
        return None
    events = scope.triage.events_since_snoozes[item.ref] if item.last_activity > entry.at else ()
    activity = settings.SIGTRACK.file.activity
    return None if any(ends_snooze(event, activity) for event in events) else entry


def can_be_in(lane: Lane, item: ItemAsOf, scope: Scope) -> bool:
    uses_labels = item.is_pull or scope.triage.repository(item.ref.repo).uses_triage_labels
    return lane in LANES[item.type] and labels_allow(
        lane, item.snapshot, settings.SIGTRACK.labels, uses_triage_labels=uses_labels
    )


def standing_move(item: ItemAsOf, scope: Scope) -> Entry[Move] | None:
    """A move holds until it has been acted on, and only while the labels allow it."""
    entry = scope.triage.moves.get(item.ref)
    if entry is None or not item.is_open:
        return None
    lane, activity = entry.content.lane, settings.SIGTRACK.file.activity
    if (item.lane_since or entry.at) > entry.at or not can_be_in(lane, item, scope):
        return None
    events = scope.triage.events_since_moves[item.ref] if item.last_activity > entry.at else ()
    return None if any(ends_move(x, item, lane, entry.author, activity) for x in events) else entry


def _lane_and_entry_time(item: ItemAsOf, scope: Scope) -> tuple[Lane | None, datetime]:
    """The stored lane goes by the item alone. A move, or its repository's custom, outranks it."""
    if entry := standing_move(item, scope):
        return entry.content.lane, entry.at
    lane, entered = _LANES.get(item.lane or ""), item.lane_since or item.created_at
    if lane is not Lane.TRIAGE or item.is_pull:
        return lane, entered
    repo = scope.triage.repository(item.ref.repo)
    if repo.uses_triage_labels:
        return lane, entered
    answered_at = repo.answered_by_an_owner(item.ref.number)
    labels, now = settings.SIGTRACK.labels, item.snapshot
    lane = informal_issue_lane(now, labels, an_owner_answered=answered_at is not None)
    return lane, max(entered, answered_at or entered)


def _ranking(scope: Scope) -> Callable[[ItemAsOf], int]:
    labels = settings.SIGTRACK.labels

    def rank(item: ItemAsOf) -> int:
        now, repo = item.snapshot, item.ref.repo
        release = scope.release_for(repo) if now.milestone else None
        is_first = is_release_blocker(now, labels, release)
        kind = (0 if is_first else 1) if item.is_open else 2
        # Then a binary digit for each test, the weightiest first.
        digits = 2 * kind + (kind == 1 and item.is_silent(scope.as_of))
        digits = 2 * digits + (release is None or now.milestone != release.milestone)
        for label in labels.high_priority:
            digits = 2 * digits + (label not in now.labels)
        return digits

    return rank
