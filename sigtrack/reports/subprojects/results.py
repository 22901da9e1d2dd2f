"""Hold a subproject's plan against its tag. The retro and Trends both count these rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.pace import Pace, pace
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.subprojects.outcomes import TIDYING, Shipment, Work
from sigtrack.domain.subprojects.refs import Merge
from sigtrack.domain.times import BEGINNING
from sigtrack.reports.subprojects.plan import Plan
from sigtrack.reports.subprojects.releases import SubprojectReleases
from sigtrack.store.items import backports, by_ref
from sigtrack.store.subprojects import git


@dataclass(frozen=True, slots=True)
class PlannedRow:
    repo: str
    number: int
    url: str
    type: ItemType | None  # None if it has not been read, like the title
    title: str | None
    state: State | None  # at the release, or else now
    heading: str | None  # under which the plan lists it
    outcome: Outcome
    evidence: tuple[Evidence, ...]
    carried_from: Release | None  # the release before, if that left it unfinished
    carried_to: Release | None  # the next release, if it is left over and planned there

    @property
    def ref(self) -> Ref:
        return Ref(self.repo, self.number)


@dataclass(frozen=True)
class Result:
    releases: SubprojectReleases
    release: Release

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.releases, self.release)

    @cached_property
    def schedule(self) -> Schedule:
        return self.releases.schedule_of(self.release)

    @cached_property
    def out_at(self) -> datetime | None:
        is_out = self.schedule.has_passed(Phase.RELEASE, self.releases.as_of)
        return self.schedule.at(Phase.RELEASE) if is_out else None

    @cached_property
    def merges(self) -> tuple[Merge, ...] | None:
        return self.releases.merges(self.release)

    @cached_property
    def pace(self) -> Pace | None:
        """Measure the waits of the release's pull requests that have a complete timeline."""
        refs = [Ref(self.releases.repo, merge.number) for merge in self.merges or ()]
        marks = by_ref.marks(refs)
        return pace(marks, self.releases.as_of) if marks else None

    @cached_property
    def judged_at(self) -> datetime:
        """Return the moment by which the items are judged. What happens later changes nothing."""
        as_of = self.releases.as_of
        return min(as_of, self.out_at + TIDYING) if self.out_at else as_of

    @cached_property
    def work(self) -> dict[Ref, list[Work]]:
        return self.plan.work(self.judged_at)

    @cached_property
    def outcomes(self) -> dict[Ref, tuple[Outcome, tuple[Evidence, ...]]]:
        tag = self.releases.tags.get(self.release)
        shipment = Shipment(
            release=self.release,
            began=self._began,
            out_at=self.out_at,
            is_coming=self.releases.is_coming(self.release),
            tag=tag.name if tag else None,
            released_in=self._released_in if tag else {},
            left_for_later=git.left_for_later(self.releases.repo, tag) if tag else (),
            labels=settings.SIGTRACK.labels,
        )
        items = by_ref.items_as_of(self.plan.listed, self.judged_at)
        judged = {
            ref: shipment.judge(items[ref], self.work[ref])
            if ref in items
            else shipment.judge_unread(ref.number)
            for ref in sorted(self.plan.listed)
        }
        return {ref: (each.outcome, each.evidence) for ref, each in judged.items()}

    @cached_property
    def _released_in(self) -> Mapping[int, Release]:
        """A pull request that merged after the branch was cut still ships by its cherry-pick."""
        repo, found = self.releases.repo, git.released_in(self.releases.repo, self.release)
        merges = self.merges or ()
        parents = {number for merge in merges for number in merge.picked_from}
        parents |= backports.parents_of(repo, [merge.number for merge in merges])
        return {**dict.fromkeys(parents, self.release), **found}

    @property
    def _began(self) -> datetime:
        return self.schedule.at(Phase.CYCLE_START) or BEGINNING

    def beside(self, release: Release | None) -> "Result | None":
        return Result(self.releases, release) if release else None

    def left_over(self) -> set[Ref]:
        """Return what missed the release, was still open then, or was taken out of its plan."""
        missed = {ref for ref, (outcome, _) in self.outcomes.items() if outcome is Outcome.MISSED}
        still_open = {ref for ref, item in self.plan.items.items() if item.is_open and self.out_at}
        return missed | (still_open & self.outcomes.keys()) | self.plan.taken_out.keys()

    def missed(self, ref: Ref) -> bool:
        return ref in self.outcomes and self.outcomes[ref][0] is Outcome.MISSED

    def rows(self, before: "Result | None", after: "Result | None") -> tuple[PlannedRow, ...]:
        carried = before.left_over() if before else set()
        ahead = self.left_over() & after.plan.stays.keys() if after else set()
        rows = []
        for ref, (outcome, evidence) in self.outcomes.items():
            item = self.plan.items.get(ref)
            rows.append(
                PlannedRow(
                    repo=ref.repo,
                    number=ref.number,
                    url=ref.url,
                    type=item.type if item else None,
                    title=item.snapshot.title if item else None,
                    state=item.snapshot.state if item else None,
                    heading=self.plan.listed[ref].heading or None,
                    outcome=outcome,
                    evidence=evidence,
                    carried_from=before.release if before and ref in carried else None,
                    carried_to=after.release if after and ref in ahead else None,
                )
            )
        return tuple(sorted(rows, key=lambda row: row.state is not State.OPEN))

    @cached_property
    def planned_for(self) -> dict[int, int]:
        """Map each pull request that is planned, or cites a planned issue, to that item."""
        issues = (ref for ref in self.plan.listed if not self._is_pull(ref))
        brought = {x.pull.ref.number: ref.number for ref in issues for x in self.work[ref]}
        return brought | {ref.number: ref.number for ref in self.plan.listed}

    def _is_pull(self, ref: Ref) -> bool:
        return ref in self.plan.items and self.plan.items[ref].is_pull

    @cached_property
    def unplanned(self) -> tuple[Merge, ...] | None:
        if self.merges is None or self.plan.source is None:
            return None
        return tuple(merge for merge in self.merges if merge.number not in self.planned_for)
