"""Whose turn an open item is, and since when. Robots' activity does not count."""

from datetime import datetime

from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import CheckState
from sigtrack.domain.lanes import Lane, Side
from sigtrack.domain.rules import Labels
from sigtrack.domain.values import value


@value
class Turn:
    who: str
    logins: tuple[str, ...]
    since: datetime  # when the turn passed to them, or when they last acted during it


def whose_turn(item: ItemAsOf, lane: Lane, labels: Labels) -> Turn:
    entered = item.lane_since or item.created_at
    if lane.side is Side.MERGE:
        if labels.cherry_pick_unapproved in item.snapshot.labels:
            return Turn("Release managers", (), entered)
        if item.checks is not CheckState.FAILURE:
            return Turn("Prow", (), entered)
    if lane.side is not Side.SIG:
        logins = (item.author,) if item.author else ()
        return Turn(
            item.author or "Its author", logins, max(entered, item.author_active_at or entered)
        )
    if lane is Lane.TRIAGE:
        return Turn(lane.waits_on, (), entered)
    # An issue's reporter may be working on it; a pull request's author cannot review it.
    assigned = tuple(sorted(item.snapshot.assignees - ({item.author} if item.is_pull else set())))
    acted = [item.others_active_at, item.author_active_at if item.author in assigned else None]
    since = max([entered, *filter(None, acted)])
    return Turn(", ".join(assigned) or lane.waits_on, assigned, since)
