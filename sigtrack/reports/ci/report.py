"""Report what is failing, since when, and whether anyone is on it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.conf import settings

from sigtrack.domain.ci.jobs import Health, JobState, Run, health_by_day
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.items import Ref
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import format_day
from sigtrack.reports.base import Report
from sigtrack.reports.ci.failures import (
    FAILURE_COLUMNS,
    Attention,
    Failure,
    grouped,
    most_often_first,
    rows_of,
    status_of_tests,
)
from sigtrack.reports.ci.jobs import SigJobs
from sigtrack.reports.ci.links import Match
from sigtrack.reports.coverage import WITHOUT_KEPS, Coverage, source_gaps
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import NO_LIMIT, Column, Link, RowLimit, Table, item_link, known
from sigtrack.store import ci

T = TypeVar("T")

_GREEN_FOR = timedelta(weeks=2)
_CLOSED_WITHIN = timedelta(days=180)
_TITLES = {
    Attention.NO_ISSUE: "Failing, with no issue",
    Attention.UNKNOWN: "Failing, and not known to have an issue",
    Attention.NO_OWNER: "Failing, with no active owner",
    Attention.OWNED: "Failing, and being worked on",
}
_FIGURES = {
    "failing": (Health.FAILING,),
    "flaky": (Health.FLAKY,),
    "stale": (Health.STALE, Health.UNKNOWN),
    "passing": (Health.PASSING,),
}


@dataclass(frozen=True)
class JobRow:
    dashboard: str
    tab: str
    url: str
    job: str | None
    status: str  # TestGrid's, but never "passing" for one that has stopped or is unread
    health: Health
    failing_since: datetime | None
    tests: tuple[str, ...]  # the tests that are failing
    steps: tuple[str, ...]  # the job's own steps that are failing
    blocks_release: bool | None
    last_run_at: datetime | None
    runs: tuple[Run, ...]  # newest first
    issues: tuple[Ref, ...]  # the open ones


@dataclass(frozen=True, slots=True)
class IssueToRevisit:
    repo: str
    number: int
    title: str
    why: str
    url: str  # the job's address in TestGrid


@dataclass(frozen=True, slots=True)
class JobDays:
    dashboard: str
    tab: str
    read: int
    green: int
    failing: int


_REVISIT_COLUMNS: tuple[Column[IssueToRevisit], ...] = (
    Column("Issue", lambda row: item_link(row.repo, row.number)),
    Column("Title", lambda row: row.title),
    Column("Why", lambda row: Link(row.why, row.url)),
)
_JOB_COLUMNS: tuple[Column[JobRow], ...] = (
    Column("Job", lambda row: Link(row.tab, row.url)),
    Column("Dashboard", lambda row: row.dashboard),
    Column(
        "Status", lambda row: row.health.label, sort_key=lambda row: list(Health).index(row.health)
    ),
    Column("Last run", lambda row: known(row.last_run_at)),
)
DAYS_COLUMNS: tuple[Column[JobDays], ...] = (
    Column("Job", lambda row: row.tab),
    Column("Dashboard", lambda row: row.dashboard),
    Column("Days read", lambda row: row.read, is_number=True),
    Column("Green", lambda row: row.green, is_number=True),
    Column("Failing", lambda row: row.failing, is_number=True),
)


@dataclass(frozen=True, kw_only=True)
class CiReport(Report):
    sig: str
    coverage: Coverage  # how far TestGrid has been read
    issues_known: bool  # or else a failure may have an issue that has not been read
    counts: dict[Health, int] | None
    jobs: tuple[JobRow, ...]
    failures: tuple[Failure, ...]
    flaky: tuple[Failure, ...]
    stale: tuple[Failure, ...]  # includes the jobs whose state is unknown
    # The full lengths of `jobs`, `flaky` and `stale`, which a page may cut short.
    totals: dict[str, int]
    green_again: tuple[IssueToRevisit, ...]
    failing_again: tuple[IssueToRevisit, ...]

    def failure_tables(self) -> list[Table[Failure]]:
        lacking = Attention.NO_ISSUE if self.issues_known else Attention.UNKNOWN
        kinds = {"no-issue": lacking, "no-owner": Attention.NO_OWNER, "owned": Attention.OWNED}
        is_unknown = not self.coverage.is_complete
        return [
            *(
                Table(key, _TITLES[kind], FAILURE_COLUMNS, self._with(kind), is_unknown)
                for key, kind in kinds.items()
            ),
            self._cut(Table("flaky", "Flaky", FAILURE_COLUMNS, self.flaky, is_unknown)),
            self._cut(
                Table(
                    "stale",
                    "Stale or unknown",
                    FAILURE_COLUMNS,
                    self.stale,
                    self.coverage.is_unknown,
                )
            ),
        ]

    def _cut(self, table: Table[T]) -> Table[T]:
        return replace(table, left_out=self.totals[table.key] - len(table.rows))

    def _with(self, attention: Attention) -> list[Failure]:
        return [row for row in self.failures if row.attention is attention]

    def row(self, key: str) -> Failure:
        """Raise NotFoundError if no row has those very failures."""
        for row in (*self.failures, *self.flaky, *self.stale):
            if row.key == key:
                return row
        raise NotFoundError(
            "Those failures have changed since the page was opened. Go back and reload."
        )

    def tables(self) -> list[Table[Any]]:
        return [*self.main_tables(), *self.job_tables()]

    def job_tables(self) -> Iterator[Table[JobRow]]:
        """Yield the jobs behind each of the page's figures."""
        for name, healths in _FIGURES.items():
            rows = [job for job in self.jobs if job.health in healths]
            total = sum(self.counts[x] for x in healths) if self.counts else len(rows)
            title = f"{' or '.join(healths).capitalize()} jobs"
            is_unknown = self.counts is None
            yield Table(f"{name}-jobs", title, _JOB_COLUMNS, rows, is_unknown, total - len(rows))

    def main_tables(self) -> list[Table[Any]]:
        is_unknown = self.coverage.is_unknown or not self.issues_known
        return [
            *self.failure_tables(),
            Table(
                "green-again",
                "Open issues whose jobs are green",
                _REVISIT_COLUMNS,
                self.green_again,
                is_unknown,
            ),
            Table(
                "failing-again",
                "Closed issues whose test fails",
                _REVISIT_COLUMNS,
                self.failing_again,
                is_unknown,
            ),
            self._cut(Table("jobs", "All jobs", _JOB_COLUMNS, self.jobs, self.coverage.is_unknown)),
        ]


def ci_report(scope: Scope, limit: RowLimit = NO_LIMIT) -> CiReport:
    jobs = SigJobs(scope, _CLOSED_WITHIN)
    status = status_of_tests(scope, jobs)
    flaky = sorted(grouped(jobs, Health.FLAKY), key=most_often_first)
    stale = grouped(jobs, Health.STALE, Health.UNKNOWN)
    stale.sort(key=lambda group: (not jobs.blocks_release(group[0].state), group[0].state.tab))
    most_jobs = None if (limit.except_for or "").endswith("jobs") else limit.most
    return CiReport(
        as_of=scope.as_of,
        git_gaps=source_gaps(WITHOUT_KEPS, scope.as_of),
        sig=scope.sig.name,
        coverage=status.coverage,
        issues_known=status.issues_known,
        counts=status.counts,
        jobs=tuple(_job_row(state, jobs) for state in jobs.states[:most_jobs]),
        failures=status.failures,
        flaky=tuple(rows_of(flaky[: limit.of("flaky")], jobs)),
        stale=tuple(rows_of(stale[: limit.of("stale")], jobs)),
        totals={"jobs": len(jobs.states), "flaky": len(flaky), "stale": len(stale)},
        green_again=tuple(_green_again(jobs)),
        failing_again=tuple(_failing_again(jobs)),
    )


def days_green(scope: Scope) -> tuple[JobDays, ...]:
    """Count the green days of the SIG's own jobs in the release's cycle, least green first."""
    if not (scope.schedule and (start := scope.schedule.starts)):
        return ()
    end = min(scope.as_of, scope.schedule.at(Phase.RELEASE) or scope.as_of)
    readings, rows = defaultdict(list), []
    for reading in ci.every_reading():
        readings[reading.dashboard].append(reading)
    dashboards = [name for name in ci.dashboards_of(scope.sig.name) if name in readings]
    for tab, states in ci.histories(dashboards, start, end).items():
        if days := list(health_by_day(states, readings[tab.dashboard], start, end)):
            rows.append(
                JobDays(*tab, len(days), days.count(Health.PASSING), days.count(Health.FAILING))
            )
    return tuple(sorted(rows, key=lambda row: (row.green / row.read, -row.failing, row.tab)))


def _matches(state: JobState, jobs: SigJobs) -> list[Match]:
    return [x for row in state.tests or [None] for x in jobs.links.of(state, row) if x.is_sure]


def _url(state: JobState) -> str:
    return state.key.url(settings.SIGTRACK.testgrid_url)


def _job_row(state: JobState, jobs: SigJobs) -> JobRow:
    return JobRow(
        dashboard=state.dashboard,
        tab=state.tab,
        url=_url(state),
        job=state.job,
        status=state.status or "unknown",
        health=state.health,
        failing_since=state.failing_since,
        tests=tuple(row.name for row in state.failing if not row.is_a_step),
        steps=tuple(row.name for row in state.failing if row.is_a_step),
        blocks_release=jobs.blocks_release(state),
        last_run_at=state.last_run_at,
        runs=state.runs,
        issues=tuple(sorted({x.item.ref for x in _matches(state, jobs) if x.item.is_open})),
    )


def _to_revisit(match: Match, why: str, state: JobState) -> IssueToRevisit:
    ref = match.item.ref
    return IssueToRevisit(ref.repo, ref.number, match.item.snapshot.title, why, _url(state))


def _green_again(jobs: SigJobs) -> Iterator[IssueToRevisit]:
    """Yield an open issue only if every job that it is about has passed for long enough."""
    about, start = defaultdict(list), jobs.scope.as_of - _GREEN_FOR
    for state in jobs.states:
        by_hand_too = _matches(state, jobs) if state.health is Health.PASSING else []
        for match in (*by_hand_too, *jobs.links.on_job(state).values()):
            if match.is_sure and match.item.is_open:
                about[match.item.ref].append((match, state))
    for found in (each for ref, each in about.items() if ref not in jobs.links.best_fits):
        match, last = max(found, key=lambda pair: pair[1].seen_at)
        is_green = all(state.health is Health.PASSING for _, state in found)
        if is_green and max(last.seen_at, match.item.created_at) <= start:
            yield _to_revisit(
                match, f"{last.tab} has passed since {format_day(last.seen_at)}", last
            )


def _failing_again(jobs: SigJobs) -> Iterator[IssueToRevisit]:
    """Yield the closed issues on a failing test, unless an open one has taken it up."""
    found = {}
    for state in (each for each in jobs.states if each.health is Health.FAILING):
        for row in state.tests:
            matches = [x for x in jobs.links.of(state, row) if x.is_sure]
            if any(match.item.is_open for match in matches):
                continue
            for match in matches:
                closed, ran = match.item.snapshot.closed_at, state.last_run_at
                if match.names_the_test and closed and (ran is None or closed < ran):
                    why = f"Closed on {format_day(closed)}, and its test fails in {state.tab}"
                    found[match.item.ref] = _to_revisit(match, why, state)
    return iter(found.values())
