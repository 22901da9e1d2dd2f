"""A SIG's jobs at a moment are its own, and its share of the release's."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.ci.jobs import (
    Change,
    FailingRow,
    Health,
    JobState,
    Reading,
    last_news,
    release_dashboards,
    role_in_release,
)
from sigtrack.domain.sigs import ALL_SIGS, has_label_of
from sigtrack.domain.times import format_moment
from sigtrack.domain.wording import first_few
from sigtrack.reports.ci.links import IssueLinks, JobId, job_id
from sigtrack.reports.coverage import Completeness, Coverage, is_read_through
from sigtrack.reports.scope import Scope
from sigtrack.store import ci, sources

_LATELY = timedelta(weeks=1)
_NOT_READ = "TestGrid has not been read for this time."
_SEE_EVERY_RELEASE_JOB = (ALL_SIGS, "release")


@dataclass(frozen=True)
class SigJobs:
    """Each lookup runs once."""

    scope: Scope
    closed_within: timedelta = timedelta(0)  # how far back closed issues are matched too

    @cached_property
    def own_dashboards(self) -> list[str]:
        return ci.dashboards_of(self.scope.sig.name)

    @cached_property
    def dashboards(self) -> list[str]:
        of_release = release_dashboards(self.scope.releases.running)
        return list(dict.fromkeys((*self.own_dashboards, *of_release)))

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """Return each dashboard's last reading."""
        begun = (each for each in ci.every_reading() if each.since <= self.scope.as_of)
        return {each.dashboard: each for each in begun if each.dashboard in self.dashboards}

    def is_current(self, dashboard: str) -> bool:
        reading = self.readings.get(dashboard)
        return reading is not None and (
            settings.SIGTRACK.demo or self.scope.as_of < reading.trusted_until
        )

    @cached_property
    def states(self) -> list[JobState]:
        """What failed when it was last read still counts as failing. Nothing counts as passing."""
        own = set(self.own_dashboards)
        current = set(filter(self.is_current, self.dashboards))
        found = (x if x.dashboard in own else self.share_of(x) for x in self._every_state)
        return [
            x if x.dashboard in current or x.status != "passing" else replace(x, status="unknown")
            for x in found
            if x
        ]

    def share_of(self, state: JobState) -> JobState | None:
        """Return a release's job with only the failures whose tag or issue names the SIG."""
        sig = self.scope.sig.name
        if sig in _SEE_EVERY_RELEASE_JOB:
            return state

        def is_ours(row: FailingRow | None) -> bool:
            issues = (x.item for x in self.links.of(state, row) if x.is_sure and x.item.is_open)
            is_tagged = row is not None and sig in row.sigs
            return is_tagged or any(has_label_of(sig, item.snapshot.labels) for item in issues)

        if state.health not in (Health.FAILING, Health.FLAKY):
            return None
        if not state.tests:
            return state if is_ours(None) else None
        if not (ours := tuple(filter(is_ours, state.tests))):
            return None
        return (
            replace(state, failing=ours)
            if state.health is Health.FAILING
            else replace(state, flaky=ours)
        )

    @cached_property
    def links(self) -> IssueLinks:
        return IssueLinks(self.scope, self._every_state, self.closed_within)

    @cached_property
    def by_job(self) -> list[list[JobState]]:
        """Group the tabs that show one job."""
        groups = defaultdict(list)
        for state in self.states:
            groups[job_id(state)].append(state)
        return list(groups.values())

    @cached_property
    def are_issues_known(self) -> bool:
        """Tell whether every repository in which the SIG files such issues was read up to then."""
        scope = self.scope
        own = set(scope.all_repos_selection.own_repos).intersection(sources.polled_repos())
        wanted = {scope.project.roles.code: scope.sig.name} | dict.fromkeys(own, ALL_SIGS)
        return all(is_read_through(repo, sig, scope.as_of) for repo, sig in wanted.items())

    @cached_property
    def cycle_start(self) -> datetime | None:
        release = self.scope.releases.running
        return self.scope.releases.schedule_of(release).starts if release else None

    @cached_property
    def counts(self) -> dict[Health, int] | None:
        worst = [min((x.health for x in same), key=list(Health).index) for same in self.by_job]
        return None if self.coverage.is_unknown else {each: worst.count(each) for each in Health}

    def blocks_release(self, state: JobState) -> bool | None:
        if job_id(state) in self._blocking:
            return True
        # A tab's name proves nothing, but is a reason for doubt until both jobs are known.
        namesakes = self._blocking_by_name.get(state.tab, ())
        is_in_doubt = any(not (state.job and other.job) for other in namesakes)
        return None if is_in_doubt or not self._has_read_blocking else False

    @cached_property
    def coverage(self) -> Coverage:
        needed = dict.fromkeys((*self.own_dashboards, release_dashboards(None)[0], *self.readings))
        if not self.states and not any(name in self.readings for name in self.own_dashboards):
            is_read = self.readings and not self.own_dashboards
            gap = f"No dashboard of {self.scope.sig.full_title} is read." if is_read else _NOT_READ
            return Coverage(Completeness.UNKNOWN, (gap,))
        causes = defaultdict(list)
        for name in (name for name in needed if not self.is_current(name)):
            last = self.readings.get(name)
            causes[f"last read on {format_moment(last.through)}." if last else "not read."].append(
                name
            )
        gaps = [f"{first_few(names, 3)}: {cause}" for cause, names in causes.items()]
        if not self.own_dashboards and self.scope.sig.name not in _SEE_EVERY_RELEASE_JOB:
            gaps.append(f"No dashboard of {self.scope.sig.full_title} is read.")
        return Coverage(Completeness.PARTIAL if gaps else Completeness.COMPLETE, tuple(gaps))

    @cached_property
    def _every_state(self) -> list[JobState]:
        return ci.states_at(self.readings, self.scope.as_of) if self.readings else []

    @cached_property
    def _has_read_blocking(self) -> bool:
        return any(role_in_release(dashboard) == "blocking" for dashboard in self.readings)

    @cached_property
    def _blocking_by_name(self) -> dict[str, list[JobState]]:
        dashboards = {x for x in self.readings if role_in_release(x) == "blocking"}
        found = defaultdict(list)
        for state in (each for each in self._every_state if each.dashboard in dashboards):
            found[state.tab].append(state)
        return found

    @cached_property
    def _blocking(self) -> set[JobId]:
        return {job_id(state) for same in self._blocking_by_name.values() for state in same}


def blocking_news(scope: Scope) -> list[tuple[JobState, Change]]:
    """Return each blocking job that was red for the SIG lately, with its last news."""
    jobs, as_of, found = SigJobs(scope), scope.as_of, {}
    ours = {job_id(x) for x in jobs.states if x.dashboard in jobs.own_dashboards}
    blocking = [
        x for x in jobs.dashboards if role_in_release(x) == "blocking" and jobs.is_current(x)
    ]
    for states in ci.histories(blocking, as_of - _LATELY, as_of).values():
        last, changes = states[-1], list[Change]()
        for state in states:
            share = state if job_id(last) in ours else jobs.share_of(state)
            is_red = state.health is Health.FAILING and share is not None
            is_green = state.health in (Health.PASSING, Health.FLAKY)  # and not merely stopped
            if is_green if changes and changes[-1].is_red else is_red:
                changes.append(Change(state.seen_at, is_red))
        if news := last_news(changes, as_of):
            found[job_id(last)] = (share or last, news)
    return list(found.values())
