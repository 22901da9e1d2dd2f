"""Make a report's row for a pull request or issue."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.conf import settings

from sigtrack.domain.filters import Filter
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import CheckState, ItemType, Ref, State
from sigtrack.domain.mentions import Asking
from sigtrack.domain.triage.lanes import Lane, Side
from sigtrack.domain.triage.turns import Turn
from sigtrack.domain.wording import spelled
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Column,
    Link,
    Medium,
    Table,
    command,
    item_link,
    known,
    listed,
)
from sigtrack.reports.triage.turns import turns_of
from sigtrack.reports.triage.urgency import (
    by_urgency,
    is_blocker,
    standing_snooze,
    wait_began,
)
from sigtrack.store.items.by_ref import descriptions
from sigtrack.store.keps.links import keps_of_pulls
from sigtrack.store.subprojects import keps as own_keps


@dataclass(frozen=True, slots=True)
class Asked:
    login: str  # in lower case
    by: str
    at: datetime
    how: Asking


@dataclass(frozen=True, slots=True)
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
    last_activity: datetime  # robots included
    author_active_at: datetime | None  # None if the timeline does not tell
    others_active_at: datetime | None
    labels: tuple[str, ...]
    milestone: str | None
    assignees: tuple[str, ...]
    reviewers: tuple[str, ...]  # the people who have left a review
    mentions: tuple[str, ...]  # all whom a person has named, in lower case like the next
    review_requested: tuple[str, ...]  # as GitHub has it, with Prow's random picks
    sigs: tuple[str, ...]  # by its repository or its labels
    kep: int | None  # one of Kubernetes'
    subproject_kep: int | None  # one that its own repository keeps
    release_blocker: bool
    new_to_sig: bool  # another SIG accepted it before this one's label came
    failing_jobs: tuple[str, ...]
    checks: CheckState | None  # today's, whatever the date
    estimated: bool  # its timeline is incomplete
    # The rest is None once it is closed.
    lane: Lane | None
    turn: str | None
    waiting_on: tuple[str, ...]
    asked: tuple[Asked, ...]  # by name, whoever's turn it is, and yet to answer
    waiting_since: datetime | None
    reason: str | None
    next_step: str | None
    command: str | None
    choices: tuple[str, ...]  # further commands, of which someone picks those that fit
    snoozed_until: date | None
    merge_chance: float | None  # within 14 days; None where the forecast is withheld

    @property
    def ref(self) -> Ref:
        return Ref(self.repo, self.number)

    @property
    def side(self) -> Side | None:
        return self.lane.side if self.lane else None

    def because(self, reason: str, command: str | None = None) -> "ItemRow":
        """Return the row as a queue shows it, with the reason that it is there."""
        if command:
            return replace(self, reason=reason, command=command, choices=())
        return replace(self, reason=reason)


_SHEET = Medium.SPREADSHEET
ITEM_COLUMNS: tuple[Column[ItemRow], ...] = (
    Column("Item", lambda row: item_link(row.repo, row.number), Medium.PAGE | Medium.PROSE),
    Column("Repository", lambda row: row.repo, _SHEET),
    Column("Number", lambda row: Link(row.number, row.url), _SHEET),
    Column("Title", lambda row: row.title),
    Column("Author", lambda row: known(row.author), _SHEET),
    Column("State", lambda row: row.state, _SHEET),
    Column("Lane", lambda row: row.lane.label if row.lane else None, _SHEET),
    Column("Lane", lambda row: row.lane.label if row.lane else spelled(row.state), Medium.PROSE),
    Column("Whose turn", lambda row: row.turn),
    Column("Waited", lambda row: row.waiting_since, Medium.PAGE),
    Column("Why", lambda row: row.reason),
    Column("Next step", lambda row: command(row.command) or row.next_step, Medium.PAGE),
    Column("Next step", lambda row: row.next_step, _SHEET),
    Column("Command", lambda row: command(row.command), _SHEET),
    Column("Release blocker", lambda row: "yes" if row.release_blocker else "no", _SHEET),
    Column("Milestone", lambda row: row.milestone, _SHEET),
    Column("KEP", lambda row: row.kep, _SHEET),
    Column("Assignees", lambda row: listed(row.assignees), _SHEET),
    Column("Labels", lambda row: listed(row.labels), _SHEET),
    Column("Created", lambda row: row.created_at, _SHEET),
    Column("Last activity", lambda row: row.last_activity, _SHEET),
    Column("Closed", lambda row: row.closed_at, _SHEET),
    Column("Snoozed until", lambda row: row.snoozed_until, _SHEET),
    Column("History", lambda row: "estimated" if row.estimated else "complete", _SHEET),
    Column("Failing jobs", lambda row: listed(row.failing_jobs), _SHEET),
    Column("Waiting since", lambda row: row.waiting_since, _SHEET),
    Column("Asked by name", lambda row: listed(x.login for x in row.asked), _SHEET),
    Column("Chance of merging in 14 days", lambda row: row.merge_chance, _SHEET),
)


def item_table(key: str, title: str, rows: Sequence[ItemRow], coverage: Coverage) -> Table[ItemRow]:
    return Table(key, title, ITEM_COLUMNS, rows, coverage.is_unknown)


def short_name(repo: str, number: int) -> str:
    """The main repository goes without saying, and so does the others' owner."""
    return f"{'' if repo in settings.SIGTRACK.repos[:1] else repo.partition('/')[2]}#{number}"


def rows_by_urgency(items: Iterable[ItemAsOf], scope: Scope) -> tuple[ItemRow, ...]:
    """Return the rows of the items that match the scope's filter, most urgent first."""
    return rows_of(by_urgency(matching(items, scope), scope), scope)


def matching(items: Iterable[ItemAsOf], scope: Scope) -> list[ItemAsOf]:
    """Return the items that the scope's filter lets through."""
    items = list(items)
    if not scope.query.filter:
        return items
    kept = {row.ref for row in filtered(rows_of(items, scope), scope.query.filter, scope.as_of)}
    return [item for item in items if item.ref in kept]


def filtered(rows: Collection[ItemRow], wanted: Filter, as_of: datetime) -> list[ItemRow]:
    bodies = descriptions([row.ref for row in rows]) if wanted.reads_bodies else {}
    return [row for row in rows if wanted.matches(row, as_of, bodies.get(row.ref, ""))]


def keps_of(items: Iterable[ItemAsOf], scope: Scope) -> dict[Ref, int]:
    return keps_of_pulls({item.ref for item in items if item.is_pull}, scope.as_of, scope.release)


def rows_of(
    items: Collection[ItemAsOf], scope: Scope, keps: Mapping[Ref, int] | None = None
) -> tuple[ItemRow, ...]:
    keps = keps_of(items, scope) if keps is None else keps
    turns = turns_of(items, scope)
    own = own_keps.keps_of_items(items, scope.as_of)
    return tuple(
        _row(x, scope, keps.get(x.ref), own.get(x.ref), *turns.get(x.ref, (None, None)))
        for x in items
    )


def _row(
    item: ItemAsOf,
    scope: Scope,
    kep: int | None,
    subproject_kep: int | None,
    lane: Lane | None,
    turn: Turn | None,
) -> ItemRow:
    now, entry = item.snapshot, standing_snooze(item, scope)
    return ItemRow(
        repo=item.ref.repo,
        number=item.ref.number,
        url=item.ref.url,
        type=item.type,
        title=now.title,
        author=item.author,
        state=now.state,
        draft=now.draft,
        base=item.base,
        cherry_pick_to=item.cherry_pick_to,
        created_at=item.created_at,
        closed_at=now.closed_at,
        last_activity=item.last_activity,
        author_active_at=item.author_active_at,
        others_active_at=item.others_active_at,
        labels=tuple(sorted(now.labels)),
        milestone=now.milestone,
        assignees=tuple(sorted(now.assignees)),
        reviewers=tuple(sorted(now.reviewers)),
        mentions=tuple(sorted(now.mentions)),
        review_requested=tuple(sorted(now.requested)),
        sigs=scope.triage.sigs_of(item),
        kep=kep,
        subproject_kep=subproject_kep,
        release_blocker=item.is_open and is_blocker(item, scope),
        new_to_sig=item.is_open and scope.sig.name in now.new_to,
        failing_jobs=tuple(sorted(item.failing_jobs)),
        checks=item.checks,
        estimated=item.estimated,
        lane=lane,
        turn=(turn.role or ", ".join(turn.logins)) if turn else None,
        waiting_on=turn.logins if turn else (),
        asked=tuple(Asked(*x) for x in now.asks if turn and x.how is not Asking.REPLY),
        waiting_since=wait_began(item, scope),
        reason=turn.reason if turn else None,
        next_step=turn.step if turn else None,
        command=turn.command if turn else None,
        choices=turn.choices if turn else (),
        snoozed_until=entry.content.until if entry else None,
        merge_chance=_merge_chance(item, scope) if item.is_pull and item.is_open else None,
    )


def is_frozen_out(pull: ItemAsOf, scope: Scope) -> bool:
    """Tell whether code freeze keeps it from merging, which its past would not foresee."""
    is_held = scope.project.has_release_managers and pull.ref.repo in scope.project.code_repos
    frozen = scope.releases.frozen if is_held else None
    return frozen is not None and pull.snapshot.milestone != frozen.milestone


def _merge_chance(pull: ItemAsOf, scope: Scope) -> float | None:
    share = scope.triage.repository(pull.ref.repo).forecast.share(pull, scope.as_of)
    return round(share.chance, 3) if share and not is_frozen_out(pull, scope) else None
