"""Compare a subproject's recent releases, by the figures of their retros."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.pace import Pace
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage, coverage, gaps_in_git
from sigtrack.reports.retro.pace import wait_columns
from sigtrack.reports.retro.trends import RELEASES_SHOWN
from sigtrack.reports.scope import Scope
from sigtrack.reports.subprojects.results import Result
from sigtrack.reports.tables import Column, Medium, Table, known


@dataclass(frozen=True, slots=True)
class ReleaseFigures:
    """A figure is None if it is unknown, as those of the plan are for a release that had none."""

    release: Release
    released_on: date | None
    cycle_days: int | None
    planned: int | None
    shipped: int | None
    missed: int | None
    unknown: int | None
    in_progress: int | None
    carried_over: int | None
    merged: int | None
    unplanned: int | None
    pace: Pace | None


def _figure(heading: str, media: Medium = Medium.ANY) -> Column[ReleaseFigures]:
    name = heading.lower().replace(" ", "_")
    return Column(heading, lambda row: known(getattr(row, name)), media, is_number=True)


_RELEASE = Column[ReleaseFigures](
    "Release", lambda row: str(row.release), sort_key=lambda x: x.release
)
_PLAN_COLUMNS = (
    _RELEASE,
    Column[ReleaseFigures]("Outcomes", lambda row: row.shipped, Medium.PAGE),
    *map(_figure, ("Planned", "Shipped", "Missed", "Unknown", "In progress", "Carried over")),
)
_PULL_COLUMNS: tuple[Column[ReleaseFigures], ...] = (
    _RELEASE,
    Column("Out on", lambda row: row.released_on),
    Column(
        "Cycle days", lambda row: known(row.cycle_days) if row.released_on else None, is_number=True
    ),
    *map(_figure, ("Merged", "Unplanned")),
    *wait_columns(lambda row: row.pace),
)


@dataclass(frozen=True, kw_only=True)
class SubprojectTrendsReport(Report):
    sig: str
    repo: str
    release: Release | None
    coverage: Coverage
    rows: tuple[ReleaseFigures, ...]  # oldest first

    @property
    def most_planned(self) -> int:
        return max((row.planned or 0 for row in self.rows), default=0)

    def tables(self) -> list[Table[Any]]:
        rows, unknown = self.rows, not self.rows
        return [
            Table("plans", "Plans", _PLAN_COLUMNS, rows, unknown, is_counted=False),
            Table("pace", "Pull requests", _PULL_COLUMNS, rows, unknown, is_counted=False),
        ]


def subproject_trends_report(scope: Scope) -> SubprojectTrendsReport:
    releases, last = scope.subproject_releases, scope.release
    shown = [x for x in releases.published if last and x <= last][-RELEASES_SHOWN:]
    results = {release: Result(releases, release) for release in shown}
    rows = [
        _figures(result, results.get(earlier) or result.beside(earlier) if earlier else None)
        for result in results.values()
        for earlier in [releases.before(result.release)]
    ]
    start = next((x.schedule.starts for x in results.values() if x.schedule.starts), scope.as_of)
    return SubprojectTrendsReport(
        as_of=scope.as_of,
        git_gaps=gaps_in_git(releases.repo, scope.as_of),
        sig=scope.sig.name,
        repo=releases.repo,
        release=last,
        coverage=coverage(scope.release_selection, min(start, scope.as_of), scope.as_of),
        rows=tuple(rows),
    )


def _figures(result: Result, before: Result | None) -> ReleaseFigures:
    planned, out_at, starts = result.rows(before, None), result.out_at, result.schedule.starts
    outcomes = Counter(row.outcome for row in planned)

    releases = result.releases
    lacks_its_tag = not (result.release in releases.tags or releases.is_coming(result.release))

    def of_plan(count: int) -> int | None:
        return count if result.plan.source else None

    return ReleaseFigures(
        release=result.release,
        released_on=out_at.date() if out_at else None,
        cycle_days=(out_at.date() - starts.date()).days if out_at and starts else None,
        planned=of_plan(len(planned)),
        shipped=None if lacks_its_tag else of_plan(outcomes[Outcome.SHIPPED]),
        missed=of_plan(outcomes[Outcome.MISSED]),
        unknown=of_plan(outcomes[Outcome.UNKNOWN]),
        in_progress=of_plan(outcomes[Outcome.IN_PROGRESS]),
        carried_over=of_plan(sum(row.carried_from is not None for row in planned)),
        merged=None if result.merges is None else len(result.merges),
        unplanned=None if result.unplanned is None else len(result.unplanned),
        pace=result.pace,
    )
