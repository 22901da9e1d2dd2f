"""A cycle holds a release's days, and the work that moved through them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.utils.functional import cached_property

from sigtrack.domain.burndown.series import (
    Day,
    Progress,
    ProgressChange,
    Series,
    Tally,
    burn_down,
    daily_instants,
    days_of_changes,
    working_period,
)
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import end_of_day
from sigtrack.reports.burndown.keps import are_tracking_issues_read, kep_history, opted_in
from sigtrack.reports.coverage import Coverage, coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.subprojects.plan import Plan
from sigtrack.store.items import by_sig


@dataclass(frozen=True)
class Cycle:
    scope: Scope  # as of the moment whose lists are shown
    instants: list[datetime]
    coverage: Coverage
    items: dict[ItemType, dict[Ref, list[ProgressChange]]]
    strays: list[date]  # the days of the changes outside the time in which the work happened
    plan: Plan | None  # a subproject's

    @cached_property
    def kep_facts(self) -> list[KepFacts] | None:
        return opted_in(self.scope) if are_tracking_issues_read(self.scope) else None

    @cached_property
    def kep_steps(self) -> dict[int, list[ProgressChange]]:
        first = self.instants[0] if self.instants else self.scope.as_of
        return kep_history(self.kep_facts or (), self.scope, first.date())

    def known(self, count: int) -> int | None:
        """Return the count, unless there is no release, no plan or no data to count."""
        is_planned = self.scope.schedule and (self.plan is None or self.plan.source)
        return self.coverage.known(count) if is_planned else None

    def days(self, series: Series) -> tuple[Day, ...] | None:
        if self.known(sum(map(len, self.items.values()))) is None:
            return None
        if series is Series.KEPS and self.kep_facts is None:
            return None
        return tuple(tally.day for tally in burn_down(self.instants, self._work(series)))

    def left(self, series: Series) -> int | None:
        return self.known(len(self.tally(series).remaining))

    def tally(self, series: Series) -> Tally[Any]:
        """Return the lists of the scope's moment, to which that day's points lead."""
        return burn_down([self.scope.as_of], self._work(series))[0]

    def open_pulls(self, instants: Sequence[datetime]) -> list[frozenset[Ref]]:
        return [frozenset(x.remaining) for x in burn_down(instants, self._work(Series.PRS))]

    def _work(self, series: Series) -> Mapping[Any, list[ProgressChange]]:
        if series is Series.KEPS:
            return self.kep_steps
        return self.items[ItemType.PR if series is Series.PRS else ItemType.ISSUE]


@dataclass(frozen=True)
class Overlay:
    release: Release
    days: tuple[Day, ...]
    shift: timedelta  # brings its `phase` to the day of this release's
    phase: Phase


def cycle_of(scope: Scope) -> Cycle:
    schedule, end = scope.schedule, scope.as_of
    work: dict[ItemType, dict[Ref, list[ProgressChange]]] = {kind: {} for kind in ItemType}
    instants: list[datetime] = []
    strays: list[date] = []
    plan = None
    if schedule:
        day = schedule.get(Phase.RELEASE)
        if scope.subproject:
            plan = Plan(scope.subproject_releases, schedule.release)
            work, end = plan.steps(), min(end, day.at if day else end)
        else:
            end = min(end, end_of_day(day.date)) if day else end
            work = by_sig.milestone_steps(scope.release_selection, schedule.release.milestone, end)
        if schedule.starts:
            instants = daily_instants(schedule.starts, end)
        else:
            instants, strays = _unscheduled_days(
                [x for y in work.values() for x in y.values()], end
            )
        if end < scope.as_of:
            # A later release's freeze says nothing about what this one left.
            scope = scope.but(as_of=end, release=schedule.release)
    return Cycle(
        scope=scope,
        instants=instants,
        coverage=coverage(scope.release_selection, instants[0] if instants else end, end),
        items=work,
        strays=strays,
        plan=plan,
    )


def previous_overlay(scope: Scope, series: Series) -> Overlay | None:
    """Return None unless both releases have the deadline, and the previous release has data."""
    if scope.schedule is None:
        return None
    release = scope.releases.before(scope.schedule.release)
    earlier = scope.releases.schedule_of(release) if release else None
    # Few subprojects have a code freeze.
    for phase in (Phase.CODE_FREEZE, *[Phase.RELEASE] * scope.project.is_subproject):
        if (ours := scope.schedule.get(phase)) and (theirs := earlier and earlier.get(phase)):
            break
    else:
        return None
    assert release
    days, shift = cycle_of(scope.but(release=release)).days(series) or (), ours.date - theirs.date
    return Overlay(release, days, shift, phase) if any(day.scope for day in days) else None


def _unscheduled_days(
    stories: list[list[ProgressChange]], end: datetime
) -> tuple[list[datetime], list[date]]:
    """Return the instants of the time in which the work happened, and the days of the strays."""
    changes = sorted(day for steps in stories for day in days_of_changes(steps))
    if not changes:
        return [], []
    is_open = any(steps[-1].progress is Progress.REMAINING for steps in stories)
    first, last = working_period(changes, end.date(), has_open_work=is_open)
    instants = daily_instants(min(end_of_day(first), end), min(end_of_day(last), end))
    return instants, [day for day in changes if not first <= day <= last]
