"""Find the issues that are about a failure. The answer is the same whichever SIG asks."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from operator import itemgetter

from django.utils.functional import cached_property

from sigtrack.domain.ci.issues import IssueSubject, Mentions
from sigtrack.domain.ci.jobs import FailingRow, JobState, Tab, role_in_release
from sigtrack.domain.ci.names import Fit, PhraseIndex, name_of
from sigtrack.domain.entries import Entry, JobIssue
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.sigs import groups_of
from sigtrack.reports.scope import Scope
from sigtrack.store import ci, entries
from sigtrack.store.items.by_ref import items_as_of

JobId = str | Tab  # its name, or the tab that shows it until its name is known

_BY_FIT = {
    Fit.LIKE: "names a test like it",
    Fit.PART: "names a part of the test",
    Fit.START: "names the test’s start",
}


@dataclass(frozen=True, slots=True)
class Match:
    item: ItemAsOf
    evidence: str
    is_sure: bool = True  # or else it is only a "perhaps", and owns nothing
    names_the_test: bool = False


def job_id(state: JobState) -> JobId:
    return state.job or state.key


@dataclass(frozen=True)
class IssueLinks:
    scope: Scope
    states: Collection[JobState]  # the tabs that will be asked about
    closed_within: timedelta  # how far back closed issues are matched too

    def of(self, state: JobState, row: FailingRow | None) -> list[Match]:
        """Return the issues on a test in a job, or on the job itself if `row` is None."""
        on_job = self.on_job(state)
        found = {ref: x for ref in on_job if (x := self._through_job(on_job[ref], row))}
        for ref, fit in self._by_test.get(row.test, {}).items() if row else ():
            is_sure = fit >= Fit.START or (fit is Fit.PART and ref in on_job)
            if is_sure or ref not in found:
                evidence = _BY_FIT.get(fit, "names the test")
                found[ref] = Match(self._items[ref], evidence, is_sure, names_the_test=True)
        for entry in self._by_hand.get(job_id(state), ()):
            if (ref := entry.content.ref) in self._items and _covers(entry.content, state, row):
                found.pop(ref, None)
                if entry.content.linked:
                    found[ref] = Match(self._items[ref], f"linked by {entry.author}")
        return list(found.values())

    def on_job(self, state: JobState) -> dict[Ref, Match]:
        """Return the issues whose text links or names the job, whatever tests they are about."""
        return self._by_job.get(job_id(state), {})

    def _through_job(self, match: Match, row: FailingRow | None) -> Match | None:
        ref, subject = match.item.ref, self._mentions[match.item.ref].subject
        if subject is not IssueSubject.OTHER and (fit := self.best_fits.get(ref)):
            subject = (
                IssueSubject.TESTS
                if fit >= Fit.PART or subject is IssueSubject.TESTS
                else IssueSubject.UNCLEAR
            )
        if subject is IssueSubject.JOBS or (subject is IssueSubject.UNCLEAR and row is None):
            return match
        if subject is IssueSubject.TESTS and row:
            return None
        return Match(
            match.item, f"{match.evidence}, but may be about something else", is_sure=False
        )

    @cached_property
    def _by_test(self) -> dict[str, dict[Ref, Fit]]:
        index = PhraseIndex((x, ref) for ref, said in self._mentions.items() for x in said.tests)
        tests = {row.test for state in self.states for row in state.tests}
        fits = [(test, *each) for test in tests for each in index.fitting(name_of(test))]
        whole = sorted((each for each in fits if each[-1] >= Fit.WHOLE), key=itemgetter(-1))
        best = {phrase: fit for _, phrase, _, fit in whole}
        found: dict[str, dict[Ref, Fit]] = defaultdict(dict)
        for test, phrase, ref, fit in fits:
            # One test's whole name does not stand for those whose names go on from it.
            is_outdone = not phrase.is_go and fit < best.get(phrase, fit)
            found[test][ref] = max(Fit.LIKE if is_outdone else fit, found[test].get(ref, Fit.LIKE))
        return found

    @cached_property
    def best_fits(self) -> dict[Ref, Fit]:
        """Return how well each issue fits any test that fails or flakes."""
        fits = (each for by_ref in self._by_test.values() for each in by_ref.items())
        return dict(sorted(fits, key=itemgetter(1)))

    @cached_property
    def _by_job(self) -> dict[JobId, dict[Ref, Match]]:
        found: dict[JobId, dict[Ref, Match]] = defaultdict(dict)
        for ref, said in self._mentions.items():
            for tab, evidence, is_sure in self._tabs_of(said, self._items[ref]):
                found[self._jobs[tab]].setdefault(ref, Match(self._items[ref], evidence, is_sure))
        return found

    def _tabs_of(self, said: Mentions, item: ItemAsOf) -> Iterator[tuple[Tab, str, bool]]:
        """Yield the tabs that an issue means, with the evidence and whether it is sure."""
        by_link, by_job, by_name, by_dashboard = self._tabs
        yield from ((tab, "links this tab", True) for x in said.links for tab in by_link.get(x, ()))
        named = [tab for name in said.jobs for tab in by_job.get(name, ())]
        yield from ((tab, "names the job", True) for tab in named)
        linked_names = {link.partition("#")[2] for link in said.links}
        for name in (x for x in said.jobs if x in by_name and x not in linked_names):
            tabs = self._narrowed(by_name[name], said, item, named)
            yield from ((x, "names the tab", len({self._jobs[y] for y in tabs}) == 1) for x in tabs)
        if not named and by_name.keys().isdisjoint(said.jobs):
            for dashboard in said.dashboards:
                yield from (
                    (x, "links the dashboard", True) for x in by_dashboard.get(dashboard, ())
                )

    def _narrowed(
        self, tabs: list[Tab], said: Mentions, item: ItemAsOf, named: list[Tab]
    ) -> list[Tab]:
        """Choose among namesakes by the job or the dashboard that is named, or by the SIG."""
        if len(tabs) == 1:
            return tabs
        names = (*said.dashboards, *(name for name in said.jobs if "-" in name))
        ours = {x for sig in groups_of(item.snapshot.labels) for x in ci.dashboards_of(sig)}
        return (
            [tab for tab in tabs if tab in named]
            or [tab for tab in tabs if tab.dashboard.lower().endswith(names)]
            or [tab for tab in tabs if tab.dashboard in ours]
            or tabs
        )

    @cached_property
    def _jobs(self) -> dict[Tab, JobId]:
        """Return the job of each tab, on other SIGs' dashboards too."""
        asked = {state.dashboard for state in self.states}
        others = {each.dashboard for each in ci.every_reading()} - asked
        elsewhere = ci.states_at(others, self.scope.as_of) if others else []
        return {state.key: job_id(state) for state in (*self.states, *elsewhere)}

    @cached_property
    def _tabs(self) -> tuple[dict[str, list[Tab]], ...]:
        """Return the tabs by their address, by their job, by their name and by their dashboard."""
        found: tuple[dict[str, list[Tab]], ...] = ({}, {}, {}, {})
        for tab, job in self._jobs.items():
            for by, key in zip(found, (tab, job, tab.name, tab.dashboard), strict=True):
                by.setdefault(str(key).lower(), []).append(tab)
        return found

    @cached_property
    def _by_hand(self) -> dict[JobId, list[Entry[JobIssue]]]:
        found = defaultdict(list)
        for entry in self._entered:
            tab = Tab(entry.content.dashboard, entry.content.tab)
            found[self._jobs.get(tab, tab)].append(entry)
        return found

    @cached_property
    def _entered(self) -> list[Entry[JobIssue]]:
        return entries.in_force(self.scope.as_of, JobIssue)

    @cached_property
    def _candidates(self) -> dict[Ref, Mentions]:
        as_of = self.scope.as_of
        return {x.ref: x.mentions for x in ci.failure_issues(as_of - self.closed_within, as_of)}

    @cached_property
    def _mentions(self) -> dict[Ref, Mentions]:
        return {ref: said for ref, said in self._candidates.items() if ref in self._items}

    @cached_property
    def _items(self) -> dict[Ref, ItemAsOf]:
        refs = {*self._candidates, *(entry.content.ref for entry in self._entered)}
        return items_as_of(refs, self.scope.as_of)


def _covers(said: JobIssue, state: JobState, row: FailingRow | None) -> bool:
    if said.tests is not None:
        return row.test.strip() in said.tests if row else not said.tests
    # With no tests, it is about whatever its SIG saw under that tab.
    is_ours = row is not None and said.sig in row.sigs
    if role_in_release(said.dashboard) and said.dashboard not in ci.dashboards_of(said.sig):
        return is_ours or said.sig == "release"
    return is_ours or state.key == (said.dashboard, said.tab) or row is None or not row.sigs
