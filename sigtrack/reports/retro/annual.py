"""A draft of the report that each SIG gives the community once a year."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import State
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import Outcome, judge
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.pace import Pace, pace
from sigtrack.domain.wording import spelled
from sigtrack.reports.base import WITH_THE_WEBSITE, Report
from sigtrack.reports.coverage import Coverage, coverage
from sigtrack.reports.keps.attempts import release_attempts
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.retro.groups import GroupRow, subprojects, working_groups
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import UNKNOWN, Cell, Column, Table, days, kep_link, known, listed
from sigtrack.store.items import by_sig

_LAST_MONTH_TO_REPORT = 4  # the reports on a year are written in the spring of the next
_STAGES = [*Stage, None]


@dataclass(frozen=True)
class KepWork:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    release: Release
    stage: Stage | None


@dataclass(frozen=True)
class PullTotals:
    opened: int | None
    merged: int | None
    closed_unmerged: int | None
    pace: Pace | None  # of those opened that have a complete timeline


_KEP_COLUMNS: tuple[Column[KepWork], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("Stage", lambda row: spelled(known(row.stage))),
    Column("Release", lambda row: str(row.release)),
)
_FIGURE_COLUMNS: tuple[Column[tuple[str, Cell]], ...] = (
    Column("Measure", lambda row: row[0]),
    Column("Value", lambda row: row[1], is_number=True),
)
_ENOUGH_OWNERS = {True: "No", False: "Yes", None: UNKNOWN}
_GROUP_COLUMNS: tuple[Column[GroupRow], ...] = (
    Column("Name", lambda row: row.name),
    Column("This year", lambda row: row.status.label),
    Column("Two active owners", lambda row: _ENOUGH_OWNERS[row.has_too_few_owners]),
    Column("Seen to be active", lambda row: listed(row.active_owners)),
)


@dataclass(frozen=True, kw_only=True)
class AnnualReport(Report):
    reads = WITH_THE_WEBSITE

    sig: str
    year: int
    releases: tuple[Release, ...]  # that came out in it
    coverage: Coverage  # of the pull requests
    keps: tuple[KepWork, ...]  # that shipped, by stage
    keps_unknown: tuple[KepWork, ...]
    pull_requests: PullTotals
    subprojects: tuple[GroupRow, ...]
    working_groups: tuple[GroupRow, ...]

    def tables(self) -> list[Table[Any]]:
        groups, lacks_keps = (*self.subprojects, *self.working_groups), bool(self.git_gaps)
        few = [row for row in groups if row.has_too_few_owners]
        is_unsure = any(row.has_too_few_owners is None for row in groups) or not groups
        return [
            Table(
                "keps",
                "KEP work that shipped",
                _KEP_COLUMNS,
                self.keps,
                lacks_keps or bool(self.keps_unknown),
            ),
            Table(
                "unknown",
                "KEP work whose outcome is unknown",
                _KEP_COLUMNS,
                self.keps_unknown,
                lacks_keps,
            ),
            Table(
                "pull-requests", "Pull requests", _FIGURE_COLUMNS, self._figures(), is_counted=False
            ),
            Table("subprojects", "Subprojects", _GROUP_COLUMNS, self.subprojects, lacks_keps),
            Table(
                "working-groups", "Working groups", _GROUP_COLUMNS, self.working_groups, lacks_keps
            ),
            Table("few-owners", "Fewer than two active owners", _GROUP_COLUMNS, few, is_unsure),
        ]

    def _figures(self) -> list[tuple[str, Cell]]:
        totals, times = self.pull_requests, self.pull_requests.pace
        return [
            ("Opened", known(totals.opened)),
            ("Merged", known(totals.merged)),
            ("Closed unmerged", known(totals.closed_unmerged)),
            ("Median days to lgtm", days(times.to_lgtm.median if times else None)),
            ("Median days to approval", days(times.to_approval.median if times else None)),
            ("Median days to merge", days(times.to_merge.median if times else None)),
        ]


def annual_report(scope: Scope) -> AnnualReport:
    as_of = scope.as_of
    year = scope.year or as_of.year - (as_of.month <= _LAST_MONTH_TO_REPORT)
    if year > as_of.year:
        raise InputError(f"{year} has not begun as of this report. Choose {as_of.year} or earlier.")
    start, end = _end_of(year - 1), min(_end_of(year), as_of)
    releases = [x for x, at in scope.release_days.items() if start < at <= end]
    work = _kep_work(releases, scope)
    covered = coverage(scope.selection, start, end)
    return AnnualReport(
        as_of=as_of,
        sig=scope.sig.name,
        year=year,
        releases=tuple(releases),
        coverage=covered,
        keps=tuple(row for row, outcome in work if outcome is Outcome.SHIPPED),
        keps_unknown=tuple(row for row, outcome in work if outcome is Outcome.UNKNOWN),
        pull_requests=_pull_totals(scope, start, end, covered),
        subprojects=tuple(subprojects(scope, start, end)),
        working_groups=tuple(working_groups(scope, start, end)),
    )


def _end_of(year: int) -> datetime:
    return datetime(year + 1, 1, 1, tzinfo=UTC) - timedelta(seconds=1)


def _kep_work(releases: list[Release], scope: Scope) -> list[tuple[KepWork, Outcome]]:
    ours = [
        attempt
        for attempt in release_attempts(releases, scope)
        if scope.covers(attempt.owners(scope.as_of)) and not attempt.was_stable_before
    ]
    ours.sort(key=lambda each: (_STAGES.index(each.stage), each.release, each.kep.number))
    return [
        (
            KepWork(x.kep.number, x.kep.title, x.kep.own_folder, x.release, x.stage),
            judge(facts).outcome,
        )
        for x, facts in zip(ours, outcome_facts(ours, scope), strict=True)
    ]


def _pull_totals(scope: Scope, start: datetime, end: datetime, covered: Coverage) -> PullTotals:
    opened, ended = by_sig.pull_totals(scope.selection, start, end)
    marks = by_sig.paces(scope.selection, start, end, scope.as_of)
    return PullTotals(
        opened=covered.known(opened),
        merged=covered.known(ended[State.MERGED]),
        closed_unmerged=covered.known(ended[State.CLOSED]),
        pace=pace(marks, scope.as_of) if marks else None,
    )
