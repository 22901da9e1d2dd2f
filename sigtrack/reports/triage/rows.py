"""One pull request or issue as a row of a report."""

from collections.abc import Collection, Iterable
from datetime import date, datetime

from django.conf import settings

from sigtrack.config import Config
from sigtrack.domain.entries import Move, Snooze
from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import CheckState, ItemType, Ref, State
from sigtrack.domain.lanes import Lane, Placement, Side, is_release_blocker, place
from sigtrack.domain.turns import whose_turn
from sigtrack.domain.values import altered, value
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.urgency import by_urgency, standing_entry
from sigtrack.store.links import keps_of_pulls


@value
class ItemRow:
    repo: str
    number: int
    url: str
    type: ItemType
    title: str
    author: str | None
    state: State
    draft: bool
    base: str | None
    cherry_pick_to: str | None  # inferred if `base` is not known
    created_at: datetime
    closed_at: datetime | None
    last_activity: datetime  # robots' too
    author_active_at: datetime | None  # None if the timeline does not tell
    others_active_at: datetime | None
    labels: tuple[str, ...]
    milestone: str | None
    assignees: tuple[str, ...]
    kep: int | None
    release_blocker: bool
    checks: CheckState | None  # today's, whatever the date
    estimated: bool  # its timeline is incomplete
    # The rest is None once it is closed.
    lane: Lane | None
    turn: str | None
    waiting_on: tuple[str, ...]
    waiting_since: datetime | None
    reason: str | None
    next_step: str | None
    command: str | None
    snoozed_until: date | None

    @property
    def ref(self) -> Ref:
        return Ref(self.repo, self.number)

    @property
    def side(self) -> Side | None:
        return self.lane.side if self.lane else None

    def because(self, reason: str, command: str | None = None) -> "ItemRow":
        """The row as a queue shows it, with the reason that it is there."""
        return altered(self, reason=reason, command=command or self.command)


def rows_by_urgency(items: Iterable[ItemAsOf], scope: Scope) -> tuple[ItemRow, ...]:
    """Of those that are `matching`."""
    return rows_of(by_urgency(matching(items, scope), scope), scope)


def matching(items: Iterable[ItemAsOf], scope: Scope) -> list[ItemAsOf]:
    """Those that the scope's filter lets through."""
    items = list(items)
    if not scope.filter:
        return items
    pairs = zip(items, rows_of(items, scope), strict=True)
    return [item for item, row in pairs if scope.filter.matches(row, scope.as_of)]


def rows_of(items: Collection[ItemAsOf], scope: Scope) -> tuple[ItemRow, ...]:
    config = settings.SIGTRACK
    keps = keps_of_pulls({item.ref for item in items if item.is_pull}, scope.as_of)
    return tuple([_row(item, scope, config, keps.get(item.ref)) for item in items])


def _row(item: ItemAsOf, scope: Scope, config: Config, kep: int | None) -> ItemRow:
    now, labels, is_open = item.snapshot, config.labels, item.is_open
    frozen_for = None if item.ref.repo in config.side_repos else scope.frozen_for
    placement = place(item, labels, frozen_for) if is_open else None
    entry = standing_entry(item, scope)
    said = entry.content if entry else None
    if entry and isinstance(said, Move):
        placement = Placement(said.lane, f"Moved here by {entry.author}")
    turn = whose_turn(item, placement.lane, labels) if placement else None
    # Past fifteen keywords, Python builds a dictionary for each call.
    return ItemRow(
        item.ref.repo,
        item.ref.number,
        item.ref.url,
        item.type,
        now.title,
        item.author,
        now.state,
        now.draft,
        item.base,
        item.cherry_pick_to,
        item.created_at,
        now.closed_at,
        item.last_activity,
        item.author_active_at,
        item.others_active_at,
        tuple(sorted(now.labels)),
        now.milestone,
        tuple(sorted(now.assignees)),
        kep,
        release_blocker=is_open and is_release_blocker(now, labels, scope.release),
        checks=item.checks,
        estimated=item.estimated,
        lane=placement.lane if placement else None,
        turn=turn.who if turn else None,
        waiting_on=turn.logins if turn else (),
        waiting_since=turn.since if turn else None,
        reason=placement.reason if placement else None,
        next_step=placement.next_step if placement else None,
        command=placement.command if placement else None,
        snoozed_until=said.until if isinstance(said, Snooze) else None,
    )
