"""List the open items that need one person, in the order in which to take them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.mentions import Asking
from sigtrack.domain.reviews.bandwidth import SIZES, size_of
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.triage.lanes import Side
from sigtrack.domain.triage.turns import Attention, attention, place_in_a_queue
from sigtrack.reports.forecast import usual_wait
from sigtrack.reports.query import Query
from sigtrack.reports.reviews.assigning import uncovered
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, command
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ITEM_COLUMNS, ItemRow
from sigtrack.reports.triage.turns import turns_of
from sigtrack.reports.triage.urgency import is_blocker, is_snoozed
from sigtrack.store.cache import memoized

_MOST_QUEUES = 3


@dataclass(frozen=True, slots=True)
class WorkRow(ItemRow):
    """This is a row on someone's own page. Its reason says why it is there."""

    size: str | None  # like XS, by its label
    came_at: datetime | None  # when it came to need them; None if it does not
    came_by: Asking | None  # None if it is just their turn
    is_new: bool  # it came after `since`
    is_silent: bool  # it needs them, but has not stirred for a month

    @property
    def since(self) -> datetime | None:
        return self.came_at if self.came_by else self.waiting_since


WORK_COLUMNS: tuple[Column[Any], ...] = (
    Column("New", lambda row: "New" if row.is_new else None, Medium.PROSE),
    *(
        x if x.heading in ("Item", "Title", "Why") else replace(x, media=Medium.SPREADSHEET)
        for x in ITEM_COLUMNS
        if x.heading == "Item" or Medium.CSV in x.media
    ),
    Column("Since", lambda row: row.since),
    Column("Size", lambda row: row.size, sort_key=lambda row: row.size and SIZES.index(row.size)),
    Column("Next step", lambda row: command(row.command) or row.next_step, Medium.PAGE),
    Column("New", lambda row: "yes" if row.is_new else "no", Medium.SPREADSHEET),
)


def work_table(key: str, title: str, rows: tuple[WorkRow, ...], unknown: bool) -> Table[WorkRow]:
    return Table(key, title, WORK_COLUMNS, rows, unknown)


class Call(NamedTuple):
    """An item calls for one person."""

    item: ItemAsOf
    attention: Attention
    is_own: bool
    is_silent: bool


def calls_for(login: str, items: Iterable[ItemAsOf], scope: Scope) -> list[Call]:
    """The login is in lower case. What is snoozed calls for nobody."""
    labels, as_of = settings.SIGTRACK.labels, scope.as_of
    awake = [item for item in items if _may_need(login, item) and not is_snoozed(item, scope)]
    turns, calls = turns_of(awake, scope), []
    for item in awake:
        lane, turn = turns[item.ref]
        if found := attention(item, lane, turn.logins, login, labels):
            is_silent = found.is_silent(item, as_of) and not is_blocker(item, scope)
            calls.append(Call(item, found, is_author(login, item), is_silent))
    return sorted(
        calls,
        key=lambda x: (not is_blocker(x.item, scope), place_in_a_queue(x.item, x.attention, as_of)),
    )


def _may_need(login: str, item: ItemAsOf) -> bool:
    now = item.snapshot
    named = (item.author or "", *now.assignees, *now.answered, *(ask.login for ask in now.asks))
    return login in map(str.lower, named)


def is_author(login: str, item: ItemAsOf | ItemRow) -> bool:
    return (item.author or "").lower() == login


def work_row(row: ItemRow) -> WorkRow:
    values = {each.name: getattr(row, each.name) for each in fields(ItemRow)}
    uncalled: dict[str, Any] = {
        "came_at": None,
        "came_by": None,
        "is_new": False,
        "is_silent": False,
    }
    return WorkRow(**values, **uncalled, size=size_of(row.labels))


def called_row(row: ItemRow, call: Call, since: datetime | None) -> WorkRow:
    found = call.attention
    told = replace(
        work_row(row),
        reason=". ".join(filter(None, [found.reason, _state(row, found)])),
        came_at=found.since,
        came_by=found.ask.how if found.ask else None,
        is_new=since is not None and found.since > since,
        is_silent=call.is_silent,
    )
    if found.is_their_turn:
        return told
    return replace(told, next_step="Answer", command=None, choices=())


def _state(row: ItemRow, found: Attention) -> str | None:
    """Of someone else's turn, only what holds a pull request up is worth the room."""
    if not found.ask:
        return row.reason
    if row.type is ItemType.ISSUE:
        return None
    if found.is_their_turn:
        return (row.reason or "").removesuffix("; the author has answered")
    return None if row.side is Side.SIG else row.reason


@dataclass(frozen=True, slots=True)
class QueuePlace:
    login: str
    place: int
    length: int

    def __str__(self) -> str:
        return f"{self.place} of {self.length} in {self.login}’s queue"


@dataclass(frozen=True, slots=True)
class Wait:
    """This is what an author can expect of a pull request that waits on the SIG."""

    queues: tuple[QueuePlace, ...]
    usual: str | None
    advice: str | None  # whom to ask, if nobody has it
    command: str | None

    @property
    def sentences(self) -> Iterator[str]:
        if self.queues:
            yield f"Number {', and '.join(map(str, self.queues))}."
        yield from filter(None, [self.usual])


@dataclass(frozen=True)
class Waits:
    """This looks up each person's queue, and each SIG's advice, once."""

    scope: Scope  # of every SIG and repository
    _queues: dict[str, list[Ref]] = field(default_factory=dict)
    _advice: dict[str, dict[Ref, ItemRow]] = field(default_factory=dict)

    def of(self, pull: ItemAsOf, row: ItemRow) -> Wait | None:
        asked = [each.login for each in row.asked]
        if not pull.is_pull or not (row.side is Side.SIG or asked):
            return None
        people = {x.lower(): x for x in (*row.waiting_on, *asked) if not is_author(x.lower(), row)}
        places = (
            self._place(key, login, pull)
            for key, login in list(people.items())[:_MOST_QUEUES]
            if key not in self.scope.triage.unavailable
        )
        is_unreviewed = not (row.reviewers or settings.SIGTRACK.labels.lgtm in row.labels)
        usual = usual_wait(pull, self.scope.as_of) if is_unreviewed else None
        present = self.scope.triage.last_active(people).keys() - self.scope.triage.unavailable
        advised = None if present else self._advised(row)
        return Wait(
            queues=tuple(filter(None, places)),
            usual=str(usual) if usual else None,
            advice=advised.reason if advised else None,
            command=advised.command if advised else None,
        )

    def _place(self, key: str, login: str, pull: ItemAsOf) -> QueuePlace | None:
        if key not in self._queues:
            items = OpenItems(self.scope, involving=key).items.values()
            calls = calls_for(key, items, self.scope)
            self._queues[key] = [x.item.ref for x in calls if not (x.is_own or x.is_silent)]
        queue = self._queues[key]
        return (
            QueuePlace(login, queue.index(pull.ref) + 1, len(queue)) if pull.ref in queue else None
        )

    def _advised(self, row: ItemRow) -> ItemRow | None:
        """Give the advice of its SIG's queue, so that the two agree."""
        sig = next(iter(row.sigs), ALL_SIGS)
        if sig not in self._advice:
            found = uncovered(OpenItems(self.scope.for_sig(sig), kind=ItemType.PR))
            self._advice[sig] = {each.ref: each for each in found.on_our_side}
        return self._advice[sig].get(row.ref)


@memoized
def waits_at(as_of: datetime) -> Waits:
    return Waits(Scope.of(Query(ALL_SIGS, as_of)))
