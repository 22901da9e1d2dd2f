"""Report what was open in a release's milestone on each day of its cycle, and what is left."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Annotated, Any

from django.conf import settings
from pydantic import Field

from sigtrack.domain.burndown.groups import Group, group_of
from sigtrack.domain.burndown.projection import Projection
from sigtrack.domain.burndown.series import Day, ScopeChange, Series
from sigtrack.domain.forecast.odds import Record
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, Role, State
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import first_few
from sigtrack.reports.base import Report
from sigtrack.reports.burndown.cycle import Cycle, cycle_of
from sigtrack.reports.burndown.outlook import (
    ChanceRow,
    chance_rows,
    chance_table,
    code_of_issues,
    outlooks,
    projection_of,
)
from sigtrack.reports.ci.failures import TestStatus, status_of_tests
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, Coverage, coverage, release_gaps
from sigtrack.reports.forecast import days_until, deadline_ahead, forecast_of, kep_outlook
from sigtrack.reports.scope import Scope
from sigtrack.reports.subprojects.plan import Plan, PlanSource
from sigtrack.reports.tables import (
    Cell,
    Column,
    Medium,
    Table,
    kep_link,
    known,
    listed,
)
from sigtrack.reports.triage.rows import ITEM_COLUMNS, ItemRow, item_table, rows_by_urgency
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of


@dataclass(frozen=True, slots=True)
class BurndownPoint:
    at: datetime
    prs: int | None  # None if there is no data
    issues: int | None


@dataclass(frozen=True, slots=True)
class KepProgress:
    number: int
    title: str
    stage: Stage | None
    # The code pull requests that implement it.
    merged: tuple[Ref, ...]
    open: tuple[Ref, ...]
    unknown: tuple[Ref, ...]
    merge_chance: float | None  # that all of the open ones merge by code freeze


_KEP_COLUMNS: tuple[Column[KepProgress], ...] = (
    Column("KEP", lambda kep: kep_link(kep.number)),
    Column("Title", lambda kep: kep.title),
    Column("Code pull requests", lambda kep: listed(kep.open), Medium.PAGE),
    Column("Stage", lambda kep: known(kep.stage), Medium.EXPORT),
    Column("PRs merged", lambda kep: len(kep.merged), Medium.EXPORT),
    Column("PRs open", lambda kep: len(kep.open), Medium.EXPORT),
    Column("PRs unknown", lambda kep: len(kep.unknown), Medium.EXPORT),
    Column("Chance that its code merges", lambda kep: kep.merge_chance, Medium.SPREADSHEET),
)
_UNLESS_NONE = Field(exclude_if=lambda value: value is None)
# Each number of a `Day`, by the name of its field.
NUMBERS = {
    "remaining": "Left",
    "scope": "In scope",
    "added": "Added",
    "finished": "Finished",
    "pushed_out": "Pushed out",
}
_GROUP_TITLES = {
    Group.BLOCKERS: "Release blockers",
    Group.REGRESSIONS: "Regressions",
    Group.NEW_FAILURES: "Failing tests and flakes from this cycle",
    Group.OLD_FAILURES: "Failing tests and flakes from before the cycle",
    Group.LGTM_AND_APPROVED: "Pull requests with lgtm and approved",
    Group.HELD: "Pull requests with lgtm and approved, but on hold",
    Group.LGTM_ONLY: "Pull requests with lgtm only",
    Group.APPROVED_ONLY: "Pull requests approved only",
    Group.OTHER_PULLS: "Pull requests with neither lgtm nor approved",
    Group.OTHER_ISSUES: "Other issues",
    Group.NO_MILESTONE: "Approved, with no milestone",
}


@dataclass(frozen=True)
class Changes:
    """These came and went on the day of `left_at`."""

    prs: dict[ScopeChange, tuple[ItemRow, ...]]
    issues: dict[ScopeChange, tuple[ItemRow, ...]]
    keps: dict[ScopeChange, tuple[KepProgress, ...]] | None


@dataclass(frozen=True)
class InScope:
    """The scope is what remains, and all that is finished so far."""

    prs: tuple[ItemRow, ...]
    issues: tuple[ItemRow, ...]
    keps: tuple[KepProgress, ...] | None


@dataclass(frozen=True, kw_only=True)
class BurndownReport(Report):
    """The scope's filter narrows the lists of items, and no number."""

    sig: str
    release: Release | None
    coverage: Coverage
    deadlines: tuple[Deadline, ...]
    # Only a subproject has these two. The remark says where its release day comes from.
    plan: Annotated[PlanSource | None, _UNLESS_NONE]
    remark: Annotated[str | None, _UNLESS_NONE]
    is_subproject: Annotated[bool, Field(exclude=True)]
    points: tuple[BurndownPoint, ...]
    series: dict[Series, tuple[Day, ...] | None]
    strays: tuple[date, ...]  # a day for each change that the points do not reach
    projection: Projection
    # What is left, with its chance of merging by the deadline that lies ahead, or why none has one.
    chances: tuple[ChanceRow, ...]
    chances_withheld: str | None
    chances_by: Phase | None
    forecast_record: Record | None  # that of the main repository
    left_at: datetime  # the earlier of `as_of` and release day
    blockers_left: int | None
    prs_left: int | None
    issues_left: int | None
    pull_requests: tuple[ItemRow, ...]
    issues: tuple[ItemRow, ...]
    groups: dict[Group, tuple[ItemRow, ...]]
    keps: tuple[KepProgress, ...] | None  # the KEPs that remain
    in_scope: InScope
    changes: Changes
    tests: TestStatus  # lists only the failures that block the release

    @property
    def lacks_a_plan(self) -> bool:
        return self.is_subproject and self.plan is None

    @property
    def on_strays(self) -> str | None:
        """Return a sentence on the changes that the points do not reach."""
        start = self.points[0].at.date() if self.points else date.max
        before, after = [x for x in self.strays if x < start], [x for x in self.strays if x > start]
        said = [
            *(f"{len(before)} earlier, from {format_day(day)}" for day in before[:1]),
            *(f"{len(after)} later, up to {format_day(day)}" for day in after[-1:]),
        ]
        lead = "This is the time in which the work happened. The counts also include stray changes"
        return f"{lead}: {'; '.join(said)}." if said else None

    def tables(self) -> list[Table[Any]]:
        changes = (table for series in Series for table in self.change_tables(series))
        return [
            *self.left_tables(),
            chance_table(self.chances, self.chances_by),
            self.tests.table,
            *self.group_tables(),
            *(self._table(x, "scope", "in scope", getattr(self.in_scope, x)) for x in Series),
            *changes,
            self.day_table(),
        ]

    def left_tables(self) -> list[Table[Any]]:
        left = zip(Series, (self.pull_requests, self.issues, self.keps), strict=True)
        return [self._table(series, "remaining", "left", rows) for series, rows in left]

    def group_tables(self) -> list[Table[ItemRow]]:
        return [
            item_table(group.value, _GROUP_TITLES[group], rows, self.coverage)
            for group, rows in self.groups.items()
        ]

    def change_tables(self, series: Series) -> list[Table[Any]]:
        changes = getattr(self.changes, series) or {}
        return [self._table(series, x, NUMBERS[x].lower(), rows) for x, rows in changes.items()]

    def day_table(self) -> Table[BurndownPoint]:
        columns = [
            Column[BurndownPoint]("At", lambda point: point.at),
            *(column for series in Series for column in self.day_columns(series)),
        ]
        return Table("days", "Day by day", columns, self.points, not self.points, is_counted=False)

    def day_columns(self, series: Series) -> Iterator[Column[BurndownPoint]]:
        """Yield a column for each of `NUMBERS`."""
        days = {day.at: day for day in self.series[series] or ()}

        def number(name: str) -> Callable[[BurndownPoint], Cell]:
            return lambda point: known(getattr(days.get(point.at), name, None))

        yield Column(series.label, number("remaining"), is_number=True)
        for name in list(NUMBERS)[1:]:
            heading = f"{series.label} {NUMBERS[name].lower()}"
            yield Column(heading, number(name), Medium.SPREADSHEET, is_number=True)

    def _table(
        self, series: Series, number: str, what: str, rows: Sequence[Any] | None
    ) -> Table[Any]:
        columns: Sequence[Column[Any]] = _KEP_COLUMNS if series is Series.KEPS else ITEM_COLUMNS
        unknown = rows is None or self.coverage.is_unknown or self.lacks_a_plan
        return Table(
            list_key(series, number), f"{series.label} {what}", columns, rows or (), unknown
        )


def list_key(series: Series, number: str) -> str:
    """Return the key of the list behind one of a day's `NUMBERS`."""
    if number != "remaining":
        return f"{series}-{number}"
    return "pull-requests" if series is Series.PRS else series.value


def burndown_report(scope: Scope) -> BurndownReport:
    cycle, schedule = cycle_of(scope), scope.schedule
    series = {each: cycle.days(each) for each in Series}
    pulls, issues, keps = map(cycle.tally, Series)
    counted = {
        ref for x in (pulls, issues) for refs in (x.scope, *x.changes.values()) for ref in refs
    }
    items = {item.ref: item for item in _watched(cycle.scope)}
    watched = {*items, *pulls.remaining, *issues.remaining}
    items |= items_as_of(counted - items.keys(), cycle.scope.as_of)
    labels = settings.SIGTRACK.labels
    left = {*pulls.remaining, *issues.remaining}
    groups = {
        ref: group_of(items[ref], schedule, labels, is_planned=ref in left)
        for ref in watched
        if schedule
    }
    listed = [items[ref] for ref in sorted(items) if groups.get(ref) or ref in counted]
    rows = rows_by_urgency(listed, cycle.scope)
    rows = tuple(_with_their_fixes(rows, cycle.plan)) if cycle.plan else rows
    known, tests = cycle.known, status_of_tests(cycle.scope)
    blockers, at = list(groups.values()).count(Group.BLOCKERS), cycle.scope.as_of
    left_unread = coverage(scope.release_selection, at, at).is_past_the_end
    deadline, open_work = deadline_ahead(schedule, at), (items[ref] for ref in left)
    ahead = outlooks(open_work, code_of_issues(cycle), deadline, at) if deadline else {}
    forecast = deadline and forecast_of(scope.project.roles.code, at, days_until(deadline, at))
    has_keps = series[Series.KEPS] is not None
    return BurndownReport(
        as_of=scope.as_of,
        git_gaps=release_gaps(
            scope.project, NEEDED_EVERY_WEEK, cycle.scope.as_of if cycle.plan else scope.as_of
        ),
        sig=scope.sig.name,
        release=scope.release,
        coverage=cycle.coverage,
        filter_notes=scope.query.filter.notes((), scope.as_of) if scope.query.filter else (),
        deadlines=schedule.deadlines if schedule else (),
        plan=cycle.plan.source if cycle.plan else None,
        remark=scope.releases.remark_on(schedule.release) if schedule else None,
        is_subproject=scope.project.is_subproject,
        points=_points(cycle.instants, series[Series.PRS], series[Series.ISSUES]),
        series=series,
        strays=tuple(cycle.strays),
        projection=projection_of(cycle),
        chances=tuple(chance_rows(ahead, cycle.scope)),
        chances_withheld=forecast.withheld if forecast and pulls.remaining else None,
        chances_by=deadline.name if deadline else None,
        forecast_record=forecast.record if forecast and forecast.record.forecasts else None,
        left_at=cycle.scope.as_of,
        blockers_left=known(blockers) if blockers or not left_unread else None,
        prs_left=cycle.left(Series.PRS),
        issues_left=cycle.left(Series.ISSUES),
        pull_requests=_among(rows, pulls.remaining),
        issues=_among(rows, issues.remaining),
        groups={each: tuple(row for row in rows if groups.get(row.ref) is each) for each in Group},
        tests=replace(
            tests, failures=tuple(x for x in tests.failures if x.blocks_release and not cycle.plan)
        ),
        keps=_keps(cycle, keps.remaining) if has_keps else None,
        in_scope=InScope(
            prs=_among(rows, pulls.scope),
            issues=_among(rows, issues.scope),
            keps=_keps(cycle, keps.scope) if has_keps else None,
        ),
        changes=Changes(
            prs={x: _among(rows, refs) for x, refs in pulls.changes.items()},
            issues={x: _among(rows, refs) for x, refs in issues.changes.items()},
            keps={x: _keps(cycle, each) for x, each in keps.changes.items()} if has_keps else None,
        ),
    )


def _watched(scope: Scope) -> list[ItemAsOf]:
    """Return the open items that the release team may watch outside the milestone."""
    if scope.release is None:
        return []
    selection, labels = scope.release_selection, settings.SIGTRACK.labels
    blockers = by_sig.open_items(selection, scope.as_of, label=labels.release_blocker)
    if not scope.project.has_release_managers:  # no freeze then holds what lacks the milestone
        return blockers
    return [*blockers, *by_sig.open_items(selection, scope.as_of, ItemType.PR, labels.approved)]


def _with_their_fixes(rows: Sequence[ItemRow], plan: Plan) -> Iterator[ItemRow]:
    """A planned issue waits for its pull requests, and not for triage."""
    by_ref = {row.ref: row for row in rows}
    for row in rows:
        if not (row.lane and row.ref in plan.fixes):
            yield row
            continue
        pulls = [by_ref[x.ref] for x in plan.fixes[row.ref] if x.is_open and x.ref in by_ref]
        merged = [
            f"#{x.ref.number}" for x in plan.fixes[row.ref] if x.snapshot.state is State.MERGED
        ]
        if pull := next(iter(pulls), None):
            names = first_few([f"#{each.number}" for each in pulls])
            yield replace(
                row,
                turn=pull.turn,
                waiting_on=pull.waiting_on,
                waiting_since=pull.waiting_since,
                reason=f"Waits for {names}. {pull.reason}",
                next_step=f"See #{pull.number}",
                command=None,
                choices=(),
            )
        elif merged:
            yield row.because(f"Still open, though {first_few(merged)} merged")
        else:
            yield row.because(f"No open pull request says that it fixes this. {row.reason}")


def _points(
    instants: Sequence[datetime], prs: Sequence[Day] | None, issues: Sequence[Day] | None
) -> tuple[BurndownPoint, ...]:
    if prs is None or issues is None:
        return tuple(BurndownPoint(at, None, None) for at in instants)
    return tuple(
        BurndownPoint(a.at, a.remaining, b.remaining) for a, b in zip(prs, issues, strict=True)
    )


def _among(rows: tuple[ItemRow, ...], refs: Collection[Ref]) -> tuple[ItemRow, ...]:
    wanted = set(refs)
    return tuple(row for row in rows if row.ref in wanted)


def _keps(cycle: Cycle, numbers: Collection[int]) -> tuple[KepProgress, ...]:
    by_number = {each.attempt.kep.number: each for each in cycle.kep_facts or ()}
    return tuple(_kep(by_number[number]) for number in sorted(numbers))


def _kep(facts: KepFacts) -> KepProgress:
    code = [link for link in facts.live(Role.CODE) if link.implements]
    return KepProgress(
        number=facts.attempt.kep.number,
        title=facts.attempt.kep.title,
        stage=facts.stage,
        merged=tuple(link.ref for link in code if link.state is State.MERGED),
        open=tuple(link.ref for link in code if link.state is State.OPEN),
        unknown=tuple(link.ref for link in code if link.state is None),
        merge_chance=ahead[0].chance if (ahead := kep_outlook(facts)) else None,
    )
