"""A cycle holds a release's days, and the work that moved through them."""

from collections.abc import Mapping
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
from sigtrack.store.items import by_sig


@dataclass(frozen=True)
class Cycle:
    scope: Scope  # as of the moment whose lists are shown
    instants: list[datetime]
    coverage: Coverage
    items: dict[ItemType, dict[Ref, list[ProgressChange]]]
    strays: list[date]  # the days of the changes outside the time in which the work happened

    @cached_property
    def kep_facts(self) -> list[KepFacts] | None:
        return opted_in(self.scope) if are_tracking_issues_read(self.scope) else None

    @cached_property
    def kep_steps(self) -> dict[int, list[ProgressChange]]:
        first = self.instants[0] if self.instants else self.scope.as_of
        return kep_history(self.kep_facts or (), self.scope, first.date())

    def days(self, series: Series) -> tuple[Day, ...] | None:
        if self.coverage.known(sum(map(len, self.items.values()))) is None:
            return None
        if series is Series.KEPS and self.kep_facts is None:
            return None
        return tuple(tally.day for tally in burn_down(self.instants, self._work(series)))

    def tally(self, series: Series) -> Tally[Any]:
        """Return the lists of the scope's moment, to which that day's points lead."""
        return burn_down([self.scope.as_of], self._work(series))[0]

    def _work(self, series: Series) -> Mapping[Any, list[ProgressChange]]:
        if series is Series.KEPS:
            return self.kep_steps
        return self.items[ItemType.PR if series is Series.PRS else ItemType.ISSUE]


@dataclass(frozen=True)
class Overlay:
    release: Release
    days: tuple[Day, ...]
    shift: timedelta  # brings its code freeze to the day of this release's


def cycle_of(scope: Scope) -> Cycle:
    schedule, end = scope.schedule, scope.as_of
    work: dict[ItemType, dict[Ref, list[ProgressChange]]] = {kind: {} for kind in ItemType}
    instants: list[datetime] = []
    strays: list[date] = []
    if schedule:
        if release_day := schedule.get(Phase.RELEASE):
            end = min(end, end_of_day(release_day.date))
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
    )


def previous_overlay(scope: Scope, series: Series) -> Overlay | None:
    """Return None unless both code freezes are known, and the previous release has data."""
    if scope.schedule is None:
        return None
    release = scope.schedule.release + -1
    ours = scope.schedule.get(Phase.CODE_FREEZE)
    theirs = scope.releases.schedule_of(release).get(Phase.CODE_FREEZE)
    if not (ours and theirs):
        return None
    days = cycle_of(scope.but(release=release)).days(series) or ()
    return Overlay(release, days, ours.date - theirs.date) if any(d.scope for d in days) else None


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
