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
from sigtrack.reports.forecast import Outlook, days_until, deadline_ahead, outlook_of
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, command, item_link
from sigtrack.reports.triage.rows import ItemRow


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


def chance_table(rows: Sequence[ChanceRow], deadline: Phase) -> Table[ChanceRow]:
    title = f"Chance of merging by {deadline.phrase}, least likely first"
    return Table("chances", title, CHANCE_COLUMNS, rows)


def projection_of(cycle: Cycle) -> Projection:
    scope = cycle.scope
    if (deadline := deadline_ahead(scope.schedule, scope.as_of)) is None:
        if scope.schedule and scope.schedule.get(Phase.CODE_FREEZE):
            return Projection("Code freeze has passed")
        is_out = scope.schedule and scope.schedule.get(Phase.RELEASE)
        return Projection("The release is out" if is_out else "No code freeze is scheduled")
    if cycle.left(Series.PRS) is None or not cycle.instants:
        return Projection("There is no data for this cycle")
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


def outlooks(
    left: Iterable[ItemAsOf],
    fixes: Mapping[Ref, Sequence[ItemAsOf]],
    deadline: Deadline,
    as_of: datetime,
) -> dict[Ref, Outlook]:
    """Return the outlooks, least likely first. A planned issue speaks for its pull requests."""
    items, days = list(left), days_until(deadline, as_of)
    code = {
        x.ref: [x] if x.is_pull else [y for y in fixes.get(x.ref, ()) if y.is_open] for x in items
    }
    brought = {pull.ref for ref, pulls in code.items() for pull in pulls if pull.ref != ref}
    found = {
        item.ref: outlook
        for item in items
        if item.ref not in brought
        if (outlook := outlook_of(code[item.ref], as_of, days, names_them=not item.is_pull))
    }
    return dict(sorted(found.items(), key=lambda pair: (pair[1].chance, pair[0])))


def chance_rows(found: Mapping[Ref, Outlook], rows: Mapping[Ref, ItemRow]) -> Iterator[ChanceRow]:
    for ref, outlook in found.items():
        if row := rows.get(ref):
            pull = rows.get(outlook.weakest, row)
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
