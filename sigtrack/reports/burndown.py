"""What was open in a release's milestone on each day of its cycle, and what is left."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sigtrack.domain.burndown import count_at, daily_instants
from sigtrack.domain.items import ItemType
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.times import end_of_day
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage, coverage
from sigtrack.reports.rows import ItemRow, rows_by_urgency
from sigtrack.reports.scope import Scope
from sigtrack.store import history

# With no schedule the chart spans the milestone's activity, but never more than this.
_LONGEST_UNSCHEDULED = timedelta(days=365)


@dataclass(frozen=True, slots=True)
class Point:
    at: datetime
    prs: int | None  # None if there is no data
    issues: int | None


@dataclass(frozen=True, kw_only=True)
class BurndownReport(Report):
    sig: str
    release: Release | None
    coverage: Coverage
    deadlines: tuple[Deadline, ...]
    points: tuple[Point, ...]
    left_at: datetime  # the earlier of `as_of` and release day
    pull_requests: tuple[ItemRow, ...]
    issues: tuple[ItemRow, ...]


def burndown_report(scope: Scope) -> BurndownReport:
    schedule = scope.schedule
    release_day = schedule.get(Phase.RELEASE) if schedule else None
    end = min(scope.as_of, end_of_day(release_day.date)) if release_day else scope.as_of
    instants: list[datetime] = []
    counts: dict[ItemType, list[int]] = {kind: [] for kind in ItemType}
    left: tuple[ItemRow, ...] = ()
    if schedule:
        milestone = schedule.release.milestone
        intervals = history.milestone_intervals(scope.selection, milestone, end)
        start = schedule.starts
        if start is None and (spans := [span for kind in ItemType for span in intervals[kind]]):
            end = min(end, end_of_day(min(max(stop for _, stop in spans), end).date()))
            start = max(min(begin for begin, _ in spans), end - _LONGEST_UNSCHEDULED)
        instants = daily_instants(start, end) if start else []
        counts = {kind: count_at(instants, intervals[kind]) for kind in ItemType}
        # A later release's freeze says nothing about what this one left.
        then = scope
        if end < scope.as_of:
            then = replace(scope, as_of=end, chosen_release=schedule.release)
        left = rows_by_urgency(history.open_in_milestone(scope.selection, milestone, end), then)

    known = coverage(scope.selection, instants[0] if instants else end, end)
    return BurndownReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        release=scope.release,
        coverage=known,
        deadlines=schedule.deadlines if schedule else (),
        points=tuple(
            Point(at, None, None) if known.is_unknown else Point(at, prs, issues)
            for at, prs, issues in zip(
                instants, counts[ItemType.PR], counts[ItemType.ISSUE], strict=True
            )
        ),
        left_at=end,
        pull_requests=tuple(row for row in left if row.type is ItemType.PR),
        issues=tuple(row for row in left if row.type is ItemType.ISSUE),
    )
