"""Foresee what a release will have left at its deadline, and which work that will be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.burndown.projection import EARLIER_RELEASES, Days, Projection, project
from sigtrack.domain.burndown.series import Series
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.wording import percent
from sigtrack.reports.burndown.cycle import Cycle, cycle_of
from sigtrack.reports.forecast import (
    Outlook,
    days_until,
    deadline_ahead,
    open_code,
    outlook_of,
    staleness,
)
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, command, item_link
from sigtrack.reports.triage.rows import matching, rows_of
from sigtrack.store.items.by_ref import items_as_of


@dataclass(frozen=True, slots=True)
class ChanceRow:
    """A row holds a pull request, or a planned issue with those that say they fix it."""

    repo: str
    number: int
    url: str
    title: str
    chance: float  # that all of its code merges by the deadline
    why: str
    # These say what would help its least likely pull request.
    turn: str | None
    next_step: str | None
    command: str | None
    choices: tuple[str, ...]


CHANCE_COLUMNS: tuple[Column[ChanceRow], ...] = (
    Column("Item", lambda row: item_link(row.repo, row.number)),
    Column("Title", lambda row: row.title),
    Column(
        "Chance",
        lambda row: percent(row.chance),
        Medium.PAGE | Medium.PROSE,
        sort_key=lambda row: row.chance,
    ),
    Column("Chance", lambda row: row.chance, Medium.SPREADSHEET),
    Column("Why", lambda row: row.why),
    Column("Whose turn", lambda row: row.turn, Medium.EXPORT),
    Column("What would help", lambda row: command(row.command) or row.next_step),
)


def chance_table(rows: Sequence[ChanceRow], deadline: Phase | None) -> Table[ChanceRow]:
    title = f"Chance of merging {f'by {deadline.phrase}' if deadline else 'in time'}"
    return Table("chances", title, CHANCE_COLUMNS, rows)


def projection_of(cycle: Cycle) -> Projection:
    scope = cycle.scope
    if (deadline := deadline_ahead(scope.schedule, scope.as_of)) is None:
        if scope.schedule and scope.schedule.get(Phase.CODE_FREEZE):
            return Projection("Code freeze has passed")
        if scope.release and scope.releases.overdue_since(scope.release):
            return Projection("The release is overdue")
        is_out = scope.schedule and scope.schedule.get(Phase.RELEASE)
        return Projection("The release is out" if is_out else "No code freeze is scheduled")
    if cycle.left(Series.PRS) is None or not cycle.instants:
        return Projection("There is no data for this cycle")
    if stale := staleness(scope.project.roles.code, scope.as_of):
        return Projection(stale.rstrip("."))
    days = cycle.open_pulls([*cycle.instants[:-1], scope.as_of])
    return project(days, list(_earlier_days(scope)), scope.as_of, deadline)


def _earlier_days(scope: Scope) -> Iterator[Days]:
    """Yield the days that led up to the deadlines of the releases before."""
    release = scope.release
    for _ in range(EARLIER_RELEASES):
        if not (release := release and scope.releases.before(release)):
            return
        cycle = cycle_of(scope.but(release=release))
        freeze = cycle.scope.schedule and cycle.scope.schedule.at(Phase.CODE_FREEZE)
        instants = [at for at in cycle.instants if not freeze or at <= freeze]
        if not cycle.coverage.is_unknown and cycle.coverage.is_settled:
            yield cycle.open_pulls(instants)


def code_of_issues(cycle: Cycle | None) -> dict[Ref, list[ItemAsOf]]:
    """Return each planned issue's open code. That of a KEP's issue is the KEP's."""
    if not (cycle and cycle.plan):
        return {}
    scope, fixes = cycle.scope, cycle.plan.fixes
    attempts = release_work(scope, [ref.number for ref in fixes]).attempts
    of_keps = {x.attempt.kep.number: open_code(x) for x in outcome_facts(attempts, scope)}
    return {
        ref: of_keps.get(ref.number) or [pull for pull in pulls if pull.is_open]
        for ref, pulls in fixes.items()
    }


def outlooks(
    left: Iterable[ItemAsOf],
    of_issues: Mapping[Ref, Sequence[ItemAsOf]],
    deadline: Deadline,
    as_of: datetime,
) -> dict[Ref, Outlook]:
    """Return the outlooks, least likely first. A planned issue speaks for its pull requests."""
    items, days = list(left), days_until(deadline, as_of)
    code = {x.ref: [x] if x.is_pull else of_issues.get(x.ref, ()) for x in items}
    brought = {pull.ref for ref, pulls in code.items() for pull in pulls if pull.ref != ref}
    found = {
        item.ref: outlook
        for item in items
        if item.ref not in brought
        if (outlook := outlook_of(code[item.ref], as_of, days, names_them=not item.is_pull))
    }
    return dict(sorted(found.items(), key=lambda pair: (pair[1].chance, pair[0])))


def chance_rows(found: Mapping[Ref, Outlook], scope: Scope) -> Iterator[ChanceRow]:
    """Yield a row for each that the scope's filter lets through."""
    items = items_as_of({*found, *(each.weakest for each in found.values())}, scope.as_of)
    rows = {row.ref: row for row in rows_of(items.values(), scope)}
    for item in matching((items[ref] for ref in found), scope):
        row, outlook = rows[item.ref], found[item.ref]
        pull = rows[outlook.weakest]
        is_own = pull is row
        yield ChanceRow(
            repo=row.repo,
            number=row.number,
            url=row.url,
            title=row.title,
            chance=outlook.chance,
            why=outlook.why,
            turn=pull.turn,
            next_step=pull.next_step if is_own else f"#{pull.number}: {pull.next_step}",
            command=pull.command if is_own else None,
            choices=pull.choices if is_own else (),
        )
