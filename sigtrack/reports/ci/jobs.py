"""A SIG's jobs at a moment, each with the issues that are about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.ci.issues import FailureIssue, issues_by_test
from sigtrack.domain.ci.jobs import (
    Change,
    Health,
    JobState,
    Reading,
    Tab,
    last_news,
    release_dashboards,
    role_in_release,
)
from sigtrack.domain.entries import Entry, JobIssue
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_moment
from sigtrack.domain.wording import first_few
from sigtrack.reports.coverage import Completeness, Coverage
from sigtrack.reports.scope import Scope
from sigtrack.store import ci, entries
from sigtrack.store.items.by_ref import items_as_of

_LATELY = timedelta(weeks=1)
_NOT_READ = "TestGrid has not been read for this time."
_SEE_EVERY_RELEASE_JOB = (ALL_SIGS, "release")


@dataclass(frozen=True)
class Match:
    tab: Tab
    item: ItemAsOf
    evidence: str
    test: str | None = None  # if it is about only this one of the job's


def by_job(states: Iterable[JobState]) -> list[list[JobState]]:
    """The tabs that show one job."""
    groups = defaultdict(list)
    for state in states:
        groups[state.job or state.tab].append(state)
    return list(groups.values())


def share_of(state: JobState, sig: str) -> JobState | None:
    """What concerns the SIG in a job of the release: the failing tests that name it."""
    if sig in _SEE_EVERY_RELEASE_JOB:
        return state
    ours = tuple(row for row in state.failing if sig in row.sigs)
    return replace(state, failing=ours) if ours and state.health is Health.FAILING else None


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
        of_release = release_dashboards(self.scope.running_release)
        return list(dict.fromkeys((*self.own_dashboards, *of_release)))

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """The last of each dashboard."""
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
        found = (
            x if x.dashboard in self.own_dashboards else share_of(x, self.scope.sig.name)
            for x in self._every_state
        )
        return [
            x
            if self.is_current(x.dashboard) or x.status != "passing"
            else replace(x, status="unknown")
            for x in found
            if x
        ]

    @property
    def counts(self) -> dict[Health, int] | None:
        worst = [
            min((x.health for x in same), key=list(Health).index) for same in by_job(self.states)
        ]
        return None if self.coverage.is_unknown else {each: worst.count(each) for each in Health}

    def blocks_release(self, state: JobState) -> bool | None:
        if not self._blocking.isdisjoint((state.tab, state.job)):
            return True
        return False if any(role_in_release(x) == "blocking" for x in self.readings) else None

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

    def matches(self, state: JobState) -> list[Match]:
        if state.key not in self._matches:
            corrected = self._corrections.get(state.key, {})
            by_hand = (
                Match(state.key, self._items[ref], f"linked by {entry.author}")
                for ref, entry in corrected.items()
                if entry.content.linked and ref in self._items
            )
            found = (x for x in self._by_text(state) if x.item.ref not in corrected)
            self._matches[state.key] = [*by_hand, *found]
        return self._matches[state.key]

    def _by_text(self, state: JobState) -> Iterator[Match]:
        for issue in self._by_job_name(state):
            if evidence := issue.evidence_for(state):
                yield Match(state.key, self._items[issue.ref], evidence)
        for row in state.failing or state.flaky:
            for ref in self._by_test[row.test]:
                yield Match(state.key, self._items[ref], "names the test", row.test)

    def _by_job_name(self, state: JobState) -> list[FailureIssue]:
        names = (name.lower() for name in (str(state.key), state.tab, state.job) if name)
        return list({x.ref: x for name in names for x in self._by_mention.get(name, ())}.values())

    @cached_property
    def _every_state(self) -> list[JobState]:
        return ci.states_at(self.readings, self.scope.as_of) if self.readings else []

    @cached_property
    def _blocking(self) -> set[str | None]:
        """One job is often on several dashboards."""
        jobs = (x for x in self._every_state if role_in_release(x.dashboard) == "blocking")
        return {name for x in jobs for name in (x.tab, x.job) if name}

    @cached_property
    def _candidates(self) -> list[FailureIssue]:
        return ci.failure_issues(self.scope.as_of - self.closed_within, self.scope.as_of)

    @cached_property
    def _issues(self) -> list[FailureIssue]:
        return [issue for issue in self._candidates if issue.ref in self._items]

    @cached_property
    def _by_mention(self) -> dict[str, list[FailureIssue]]:
        found = defaultdict(list)
        for issue in self._issues:
            for name in (*issue.mentions.links, *issue.mentions.jobs):
                found[name].append(issue)
        return found

    @cached_property
    def _corrections(self) -> dict[Tab, dict[Ref, Entry[JobIssue]]]:
        found: dict[Tab, dict[Ref, Entry[JobIssue]]] = defaultdict(dict)
        for entry in entries.in_force(self.scope.as_of, JobIssue):
            if self.scope.covers([entry.content.sig]):
                found[Tab(entry.content.dashboard, entry.content.tab)][entry.content.ref] = entry
        return found

    @cached_property
    def _items(self) -> dict[Ref, ItemAsOf]:
        refs = {issue.ref for issue in self._candidates}.union(*self._corrections.values())
        return items_as_of(refs, self.scope.as_of)

    @cached_property
    def _matches(self) -> dict[Tab, list[Match]]:
        return {}

    @cached_property
    def _by_test(self) -> dict[str, list[Ref]]:
        rows = (row for state in self.states for row in state.failing or state.flaky)
        return issues_by_test(rows, self._issues)


def blocking_news(scope: Scope) -> list[tuple[JobState, Change]]:
    """Each blocking job that has been red for the SIG lately, and its last change worth telling."""
    jobs, as_of, found = SigJobs(scope), scope.as_of, {}
    ours = {
        name
        for x in jobs.states
        if x.dashboard in jobs.own_dashboards
        for name in (x.tab, x.job)
        if name
    }
    current = filter(jobs.is_current, jobs.dashboards)
    for states in ci.histories(list(current), as_of - _LATELY, as_of).values():
        last, changes = states[-1], list[Change]()
        is_own = not ours.isdisjoint((last.tab, last.job))
        for state in states if role_in_release(last.dashboard) == "blocking" else ():
            is_red = state.health is Health.FAILING and (
                is_own or bool(share_of(state, scope.sig.name))
            )
            is_green = state.health in (Health.PASSING, Health.FLAKY)  # and not merely stopped
            if is_green if changes and changes[-1].is_red else is_red:
                changes.append(Change(state.seen_at, is_red))
        if news := last_news(changes, as_of):
            found[last.tab] = (last, news)
    return list(found.values())
