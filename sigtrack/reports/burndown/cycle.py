"""A release's days, and the work that moved through them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.burndown.keps import kep_steps
from sigtrack.domain.burndown.series import (
    Burndown,
    Day,
    Progress,
    ProgressChange,
    Series,
    burn_down,
    daily_instants,
)
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, Role
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.links import Claim
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import sigs_of
from sigtrack.domain.times import FOREVER, end_of_day
from sigtrack.reports.coverage import Coverage, coverage
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.scope import Scope
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps.links import withdrawn_claims

# With no schedule the chart spans the milestone's activity, but never more than this.
_LONGEST_UNSCHEDULED = timedelta(days=365)


@dataclass(frozen=True)
class Cycle:
    scope: Scope  # as of the last instant
    instants: list[datetime]
    coverage: Coverage
    items: dict[ItemType, Burndown[Ref]]

    @cached_property
    def kep_facts(self) -> list[KepFacts] | None:
        """Of those that opted in and were ever the SIG's. None if no tracking issue is held."""
        scope = self.scope
        held = [each for each in release_work(scope).attempts if each.kep.issue]
        ours = [each for each in held if each.opt_in and scope.covers(_ever_owned(each.kep))]
        return gather_facts(ours, scope) if held else None

    @cached_property
    def kep_steps(self) -> dict[int, list[ProgressChange]]:
        found, as_of, roles = self.kep_facts or (), self.scope.as_of, settings.SIGTRACK.roles
        ended = withdrawn_claims({n for each in found for n in each.attempt.kep.numbers}, as_of)
        pulls = items_as_of({claim.ref for claim in ended}, as_of)

        def unlisted(attempt: Attempt) -> Iterator[tuple[Claim, ItemAsOf | None]]:
            for x in ended:
                is_for_it = x.release == attempt.release if x.release else x.stage is attempt.stage
                if (
                    x.kep == attempt.kep.number
                    and is_for_it
                    and roles.role_of(x.ref.repo) is Role.CODE
                ):
                    yield x, pulls.get(x.ref)

        return {
            each.attempt.kep.number: kep_steps(each, unlisted(each.attempt), self.scope.covers)
            for each in found
        }

    @cached_property
    def keps(self) -> Burndown[int]:
        return burn_down(self.instants, self.kep_steps)

    def days(self, series: Series) -> tuple[Day, ...] | None:
        seen = sum(day.scope for each in self.items.values() for day in each.days)
        if self.coverage.known(seen) is None:
            return None
        if series is Series.KEPS:
            return None if self.kep_facts is None else self.keps.days
        return self.items[ItemType.PR if series is Series.PRS else ItemType.ISSUE].days


@dataclass(frozen=True)
class Overlay:
    release: Release
    days: tuple[Day, ...]
    shift: timedelta  # brings its code freeze to the day of this release's


def cycle_of(scope: Scope) -> Cycle:
    schedule, end = scope.schedule, scope.as_of
    work: dict[ItemType, dict[Ref, list[ProgressChange]]] = {kind: {} for kind in ItemType}
    instants: list[datetime] = []
    if schedule:
        if release_day := schedule.get(Phase.RELEASE):
            end = min(end, end_of_day(release_day.date))
        work = by_sig.milestone_steps(scope.release_selection, schedule.release.milestone, end)
        start = schedule.starts
        if start is None and (stories := [s for found in work.values() for s in found.values()]):
            start, end = _active_period(stories, end)
        instants = daily_instants(start, end) if start else []
        if end < scope.as_of:
            # A later release's freeze says nothing about what this one left.
            scope = replace(scope, as_of=end, chosen_release=schedule.release)
    return Cycle(
        scope=scope,
        instants=instants,
        coverage=coverage(scope.release_selection, instants[0] if instants else end, end),
        items={kind: burn_down(instants, work[kind]) for kind in ItemType},
    )


def previous_overlay(scope: Scope, series: Series) -> Overlay | None:
    """None unless both code freezes are known, and the previous release has data."""
    if scope.schedule is None:
        return None
    release = scope.schedule.release + -1
    ours = scope.schedule.get(Phase.CODE_FREEZE)
    theirs = scope.schedule_of(release).get(Phase.CODE_FREEZE)
    if not (ours and theirs):
        return None
    days = cycle_of(replace(scope, chosen_release=release)).days(series) or ()
    return Overlay(release, days, ours.date - theirs.date) if any(d.scope for d in days) else None


def _ever_owned(kep: Kep) -> list[str]:
    spans = kep.issue.spans if kep.issue else ()
    by_file = (sig for at in (FOREVER, *(x.at for x in kep.revisions)) for sig in kep.owners_at(at))
    return [*by_file, *(sig for span in spans for sig in sigs_of(span.snapshot.labels))]


def _active_period(stories: list[list[ProgressChange]], end: datetime) -> tuple[datetime, datetime]:
    if all(steps[-1].progress is not Progress.REMAINING for steps in stories):
        end = min(end, end_of_day(max(steps[-1].at for steps in stories).date()))
    return max(min(steps[0].at for steps in stories), end - _LONGEST_UNSCHEDULED), end
