"""A plan says what a subproject meant to have in a release, and from when to when."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Literal, NamedTuple

from django.utils.functional import cached_property

from sigtrack.domain.burndown.series import Progress, ProgressChange, progress_on_leaving
from sigtrack.domain.history.replay import ItemAsOf, ItemHistory, snapshot_at
from sigtrack.domain.items import EventType, ItemType, Ref, Role, State
from sigtrack.domain.keps.tracking_body import said_when
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.subprojects.keps import role_by_files
from sigtrack.domain.subprojects.outcomes import Work
from sigtrack.domain.subprojects.plans import listed_items
from sigtrack.domain.times import BEGINNING
from sigtrack.reports.subprojects.releases import SubprojectReleases
from sigtrack.store.items.by_ref import changed_files, held, items_as_of, with_histories
from sigtrack.store.subprojects import milestones, plans


class Stay(NamedTuple):
    """An item was in the plan through [since, until)."""

    since: datetime
    until: datetime
    heading: str = ""


@dataclass(frozen=True, slots=True)
class PlanSource:
    kind: Literal["milestone", "issue"]
    title: str
    number: int | None = None  # of the issue
    url: str | None = None


@dataclass(frozen=True)
class Plan:
    releases: SubprojectReleases
    release: Release

    @cached_property
    def source(self) -> PlanSource | None:
        """An issue that someone named comes first, then the milestone, then an issue by title."""
        known, release = self.releases, self.release
        chosen = known.chosen_plan(release)
        if not chosen and release in milestones.in_use(known.repo, known.as_of):
            return PlanSource("milestone", release.milestone)
        numbers = [chosen] if chosen else known.titled_plans(release)
        issues = filter(None, (plans.issue(Ref(known.repo, number)) for number in numbers))
        begun = (issue for issue in issues if issue.created_at <= known.as_of)
        fullest = max(begun, key=lambda x: len(listed_items(x.body, x.repo)), default=None)
        if fullest is None:
            return None
        return PlanSource("issue", fullest.title, fullest.number, fullest.ref.url)

    def moments_before(self, moments: Sequence[datetime]) -> Sequence[datetime]:
        """Return the first moments, at which the release had another plan or none."""

        def is_the_plan(at: datetime) -> bool:
            return Plan(replace(self.releases, as_of=at), self.release).source == self.source

        return moments[: bisect_left(moments, True, key=is_the_plan)]

    @cached_property
    def stays(self) -> dict[Ref, list[Stay]]:
        """Return the stays that had begun, oldest first, of each item that existed by then."""
        found = defaultdict(list)
        for number, stay in sorted(self._stays(), key=lambda pair: pair[1]):
            if stay.since <= self.releases.as_of:
                found[Ref(self.releases.repo, number)].append(stay)
        # A description can be newer than the date, and list what had not been opened.
        unborn = held(found) - items_as_of(found, self._ends).keys()
        return {ref: stays for ref, stays in found.items() if ref not in unborn}

    def _stays(self) -> Iterator[tuple[int, Stay]]:
        repo, source = self.releases.repo, self.source
        if source and source.number and (issue := plans.issue(Ref(repo, source.number))):
            for listed, since, until in said_when(issue, partial(listed_items, repo=repo)):
                if listed.number != issue.number:
                    yield listed.number, Stay(since, until, listed.heading)
        elif source:
            for number, start, end in milestones.memberships(repo, self.release):
                yield number, Stay(start, end)

    @cached_property
    def _ends(self) -> datetime:
        out = self.releases.schedule_of(self.release).at(Phase.RELEASE)
        return min(self.releases.as_of, out or self.releases.as_of)

    @cached_property
    def listed(self) -> dict[Ref, Stay]:
        """Return what it held at the release, or holds now if that is yet to come."""
        return {
            ref: stay
            for ref, stays in self.stays.items()
            for stay in stays
            if stay.since <= self._ends < stay.until
        }

    @cached_property
    def taken_out(self) -> dict[Ref, datetime]:
        """Return when each item that left the plan during the cycle did so."""
        began = self.releases.schedule_of(self.release).at(Phase.CYCLE_START) or BEGINNING
        left = {
            ref: max((x.until for x in stays if x.until <= self._ends), default=BEGINNING)
            for ref, stays in self.stays.items()
            if ref not in self.listed
        }
        return {ref: at for ref, at in left.items() if at > began}

    def work(self, as_of: datetime, *, with_closers: bool = True) -> dict[Ref, list[Work]]:
        """Return the pull requests that cite each item. A cherry-pick only repeats its parent."""
        citing = plans.citing(self.releases.repo, [ref.number for ref in self.stays])
        for issue in items_as_of(self.stays, as_of).values() if with_closers else ():
            if not any(citing[issue.ref.number].values()) and (pull := plans.closer_of(issue)):
                citing[issue.ref.number][pull] = True
        pulls = items_as_of({ref for refs in citing.values() for ref in refs}, as_of)
        files = changed_files(pulls)
        return {
            ref: [
                Work(
                    pulls[pull], fixes, role_by_files(files[pull], changes_a_kep=False) is Role.CODE
                )
                for pull, fixes in citing.get(ref.number, {}).items()
                if pull in pulls and not pulls[pull].is_cherry_pick
            ]
            for ref in self.stays
        }

    @cached_property
    def items(self) -> dict[Ref, ItemAsOf]:
        return items_as_of(self.stays, self._ends)

    @cached_property
    def fixes(self) -> dict[Ref, list[ItemAsOf]]:
        """Return the pull requests of this cycle that say that they fix each planned issue."""
        began = self.releases.schedule_of(self.release).at(Phase.CYCLE_START) or BEGINNING
        # That a merge closed the issue is known only afterwards, and must not redraw earlier days.
        work = self.work(self._ends, with_closers=False)
        return {
            ref: [x.pull for x in work[ref] if x.fixes and _is_open_after(x.pull, began)]
            for ref, item in self.items.items()
            if not item.is_pull
        }

    def steps(self) -> dict[ItemType, dict[Ref, list[ProgressChange]]]:
        """Return the progress of each item, and of each pull request that an issue brings."""
        items, stays = dict(self.items), {ref: list(self.stays[ref]) for ref in self.items}
        for ref, pulls in self.fixes.items():
            for pull in pulls:
                items[pull.ref] = pull
                stays.setdefault(pull.ref, []).extend(self.stays[ref])
        found: dict[ItemType, dict[Ref, list[ProgressChange]]] = {kind: {} for kind in ItemType}
        past = with_histories(items.values(), self._ends, [EventType.MERGED])
        for ref, history in past.items():
            if steps := _steps(history, stays[ref], self._ends):
                found[history.item.type][ref] = steps
        return found


def _is_open_after(pull: ItemAsOf, moment: datetime) -> bool:
    return pull.snapshot.closed_at is None or pull.snapshot.closed_at > moment


def _steps(history: ItemHistory, stays: Sequence[Stay], end: datetime) -> list[ProgressChange]:
    """As in Kubernetes' milestones, work counts from when it is first open in the plan."""
    changes = {span.start for span in history.spans} | {
        at for stay in stays for at in (stay.since, stay.until)
    }
    steps: list[ProgressChange] = []
    for at in sorted(x for x in changes if x <= end):
        now, last = snapshot_at(history.spans, at), steps[-1].progress if steps else None
        is_planned = any(stay.since <= at < stay.until for stay in stays)
        if now and now.state is State.OPEN and is_planned:
            steps += [ProgressChange(at, Progress.REMAINING)] * (last is not Progress.REMAINING)
        elif now and last is Progress.REMAINING:
            steps.append(ProgressChange(at, progress_on_leaving(history.item.type, now.state)))
    return steps
