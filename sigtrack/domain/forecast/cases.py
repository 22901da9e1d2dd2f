"""Sort open pull requests into kinds. A case is one pull request on one Wednesday at noon."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from sigtrack.domain.history.activity import Moments
from sigtrack.domain.history.replay import ItemAsOf, Snapshot, Span
from sigtrack.domain.items import Item, State
from sigtrack.domain.rules import Labels
from sigtrack.domain.times import FOREVER
from sigtrack.domain.triage.lanes import is_wip
from sigtrack.domain.wording import counted

WEEK = timedelta(weeks=1)
_FIRST_WEDNESDAY = datetime(1969, 12, 31, 12, tzinfo=UTC)
_SILENCES = (3, 7, 14, 30)  # in days
_AGES = (3, 14, 45)


class Standing(IntEnum):
    HELD = 0
    UNREVIEWED = 1
    REVIEWED = 2
    ENDORSED = 3


class Run(NamedTuple):
    """A pull request was of one kind in each of these weeks, both ends included."""

    kind: str
    first_week: int
    last_week: int
    merged_at: datetime | None


def week_of(moment: datetime) -> int:
    """Return the number of the last Wednesday noon that is not after the moment."""
    return (moment - _FIRST_WEDNESDAY) // WEEK


def noon_of(week: int) -> datetime:
    return _FIRST_WEDNESDAY + week * WEEK


def kind_of(pull: ItemAsOf, at: datetime, labels: Labels) -> str | None:
    """Return a digit each for silence, age and standing, so that a prefix is a wider kind.

    Only an open pull request has a kind. A cherry-pick has none, since it waits for other things.
    """
    if not (pull.is_pull and pull.is_open) or pull.is_cherry_pick:
        return None
    silence = bisect_right(_SILENCES, _silent_days(pull, at))
    age = bisect_right(_AGES, (at - pull.created_at).days)
    return f"{silence}{age}{_standing(pull.snapshot, labels):d}"


def described(pull: ItemAsOf, at: datetime, labels: Labels, kind: str) -> str:
    """Say in one sentence what puts it in the kind, which may be a wider one than its own."""
    days, now = _silent_days(pull, at), pull.snapshot
    age = (at - pull.created_at).days
    standing = {
        Standing.HELD: "work in progress" if is_wip(now, labels) else "marked do-not-merge",
        Standing.UNREVIEWED: "not yet reviewed",
        Standing.REVIEWED: "reviewed",
        Standing.ENDORSED: "approved" if labels.approved in now.labels else "with lgtm",
    }
    facts = [
        f"Silent for {counted(days, 'day')}" if days >= _SILENCES[0] else "Active lately",
        f"{counted(age, 'day')} old" if age >= _AGES[0] else "new",
        f"and {standing[_standing(now, labels)]}",
    ]
    return f"{', '.join(facts[: len(kind)]) or 'Few have been like it, so all count'}."


def runs_of(item: Item, spans: Sequence[Span], moments: Moments, labels: Labels) -> Iterator[Run]:
    last = spans[-1]
    is_open = last.snapshot.state is State.OPEN
    acts = sorted([item.created_at, *moments.author, *moments.others])
    # One that stays open stops changing its kind once it is old and silent.
    end = max(last.start, acts[-1]) + timedelta(_AGES[-1]) + WEEK if is_open else last.start
    weeks = range(week_of(item.created_at - timedelta(seconds=1)) + 1, week_of(end) + 1)

    def kind_in(week: int) -> str | None:
        at = noon_of(week)
        now = spans[bisect_right(spans, at, key=attrgetter("start")) - 1].snapshot
        acted = acts[bisect_right(acts, at) - 1]
        facts = (item.ref, item.type, item.author, item.created_at, acted, now)
        pull = ItemAsOf(*facts, base=item.base, head=item.head, author_active_at=acted)
        return kind_of(pull, at, labels)

    merged_at = last.snapshot.closed_at if last.snapshot.state is State.MERGED else None
    for kind, run in groupby(((kind_in(week), week) for week in weeks), itemgetter(0)):
        its = [week for _, week in run]
        if kind:
            goes_on = is_open and its[-1] == weeks[-1]
            yield Run(kind, its[0], week_of(FOREVER) if goes_on else its[-1], merged_at)


def _silent_days(pull: ItemAsOf, at: datetime) -> int:
    """Robots do not break a silence."""
    acts = (pull.created_at, pull.author_active_at, pull.others_active_at)
    return (at - max(filter(None, acts))).days


def _standing(now: Snapshot, labels: Labels) -> Standing:
    if is_wip(now, labels) or any(x.startswith(labels.blocks_merge_prefix) for x in now.labels):
        return Standing.HELD
    if labels.lgtm in now.labels or labels.approved in now.labels:
        return Standing.ENDORSED
    return Standing.REVIEWED if now.reviewers else Standing.UNREVIEWED
