"""An attempt is one KEP in one release. A KEP that slips has several, so carry-over shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sigtrack.domain.evidence import Revision
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Verdict
from sigtrack.domain.keps.feature_gates import Gate
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import GRADUATION, KepMetadata, KepStatus, Stage
from sigtrack.domain.keps.on_record import OnRecord
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.keps.tracking import OptIn, opt_in
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.times import FOREVER

_STAGES = list(Stage)


@dataclass(frozen=True, slots=True)
class Attempt:
    """A KEP's files, its tracking issue, an exception or the public record put it in a release."""

    kep: Kep
    schedule: Schedule
    stage: Stage | None
    proposal: Revision[KepMetadata] | None  # the kep.yaml that aimed at the release
    # A kep.yaml in an open pull request that aims at the release.
    draft: Revision[KepMetadata] | None
    opt_in: OptIn | None
    exceptions: tuple[ExceptionRequest, ...]
    on_record: OnRecord
    # Set if it was stable before, so that this is follow-up work.
    stable_since: Release | None = None

    @property
    def release(self) -> Release:
        return self.schedule.release

    @property
    def public(self) -> PublicRecord:
        return self.on_record.public

    @property
    def gates(self) -> list[Gate]:
        """Return the main gates whose source reaches as far as the release."""
        return [gate for gate in self.on_record.gates if gate.through >= self.release]

    @property
    def limiting_gates(self) -> list[Gate]:
        return [gate for gate in self.on_record.limiting_gates if gate.through >= self.release]

    @property
    def approvers(self) -> tuple[str, ...]:
        """Return the approvers named by the kep.yaml that aimed at the release."""
        plan = self.draft or self.proposal
        file = plan.content if plan else self.kep.latest_metadata
        return file.approvers if file else ()

    def stage_at(self, as_of: datetime) -> Stage | None:
        """In the cycle the release team goes by `stage`, even where the milestones differ."""
        if self.schedule.has_passed(Phase.RELEASE, as_of):
            return self.stage
        plan = self.draft or self.proposal
        is_current = plan and plan.content.latest_milestone == self.release
        return (plan.content.stage if plan and is_current else None) or self.stage

    def after_stable(self, since: Release | None) -> "Attempt | None":
        """Return what is left of the attempt if the KEP became stable in the release `since`.

        An edit to a finished KEP, or a wrong link in an announcement, is no second graduation.
        """
        if not (since and since < self.release and self.may_follow_stable):
            return self
        is_at_work = self.opt_in or any(x.status is not Verdict.REJECTED for x in self.exceptions)
        gates = (*self.gates, *self.on_record.side_gates)
        completes = self.release in self.on_record.announced and any(
            gate.reached(Stage.STABLE) == self.release for gate in gates
        )
        follow_up = replace(self, stage=Stage.STABLE, stable_since=since)
        return follow_up if is_at_work or completes else None

    @property
    def may_follow_stable(self) -> bool:
        """Tell whether it aims at nothing new, such as a deprecation or another part's alpha."""
        plan = self.draft or self.proposal
        due = _due(plan.content, self.release) if plan else []
        return self.stage in (None, *GRADUATION) and all(x is Stage.STABLE for x in due)

    def owners(self, as_of: datetime) -> list[str]:
        """Return the SIGs that owned the KEP during the release.

        A later move to another SIG does not change that.
        """
        return self.kep.owners_at(self.last_at(as_of))

    def last_at(self, as_of: datetime) -> datetime:
        """Return `as_of`, or the moment of the release if that was earlier."""
        return min(as_of, self.schedule.at(Phase.RELEASE) or as_of)


def attempt(
    kep: Kep,
    on_record: OnRecord,
    schedule: Schedule,
    exceptions: Sequence[ExceptionRequest],
    labels: Labels,
) -> Attempt | None:
    """Return the KEP's attempt at the schedule's release, or None if it made none."""
    proposal = _proposal(kep, schedule)
    opted_in = opt_in(kep.issue, schedule, labels) if kep.issue else None
    numbers, draft = kep.numbers, kep.draft_for(schedule.release)
    asked = tuple([request for request in exceptions if request.kep in numbers])
    stage = stage_for(plan.content, schedule.release) if (plan := draft or proposal) else None
    stage = stage or (opted_in.stage if opted_in else None)
    if plan and stage:
        stage = max((stage, *_stages_pursued(kep, plan.content, schedule)), key=_STAGES.index)
    if stage in GRADUATION and _is_done_in(kep.metadata, schedule.release):
        stage = Stage.STABLE
    found = Attempt(kep, schedule, stage, proposal, draft, opted_in, asked, on_record)
    said, reached = on_record.announced.get(schedule.release), _stages_first_reached(found)
    if not (plan or opted_in or asked or said or reached):
        return None
    if stage in (None, *GRADUATION):  # the other sources have no words for the rest
        stages = filter(None, (_stage_by_gates(found), *reached))
        on_the_record = said or max(stages, key=_STAGES.index, default=None)
        found = found if on_the_record is stage else replace(found, stage=on_the_record)
    return found.after_stable(on_record.reached.get(Stage.STABLE))


def _is_done_in(file: KepMetadata | None, release: Release) -> bool:
    """A small KEP can go straight to stable, which its authors record only afterwards."""
    is_done = file and file.status is KepStatus.IMPLEMENTED and file.stage is Stage.STABLE
    return bool(is_done and file and file.milestones.get(Stage.STABLE) == release)


def _stages_first_reached(attempt: Attempt) -> list[Stage]:
    """Return the stages that it came to in this release, whatever its kep.yaml says."""
    reached = attempt.on_record.reached
    if attempt.release not in reached.values():
        return []
    passed = [stage for stage, at in reached.items() if at < attempt.release]
    ahead = GRADUATION[GRADUATION.index(passed[-1]) + 1 :] if passed else GRADUATION
    return [stage for stage in ahead if reached.get(stage) == attempt.release]


def _stage_by_gates(attempt: Attempt) -> Stage | None:
    """kep.yaml can be stale. A gate that stayed behind it shows a miss, and changes nothing."""
    stage, release = attempt.stage, attempt.release
    if not (own := attempt.gates):
        return stage
    stages = {gate.stage_in(release) for gate in own}
    steps = {step.stage for gate in own for step in gate.steps if step.since == release}
    held = [each for each in GRADUATION if each in stages]
    moved = [each for each in held if each in steps]
    if stage is None:
        return next(reversed(moved or held), None)
    if stage in moved or not held:
        return stage
    return held[0] if len(held) == 1 and moved else max(stage, held[0], key=_STAGES.index)


def aims_at(metadata: KepMetadata, release: Release) -> bool:
    return metadata.latest_milestone == release or bool(_stages_due(metadata, release))


def stage_for(metadata: KepMetadata, release: Release) -> Stage | None:
    due = _stages_due(metadata, release)
    if metadata.latest_milestone == release:
        if metadata.stage and metadata.stage not in GRADUATION:
            # The template's milestones are alpha, beta and stable, so authors borrow one.
            due = [stage for stage in due if stage not in GRADUATION] or [metadata.stage]
        # Authors move `latest-milestone` on to the next stage's release and forget `stage`.
        due = due or _due(metadata, release)
    return due[-1] if due else metadata.stage


def _due(metadata: KepMetadata, release: Release) -> list[Stage]:
    return [stage for stage in _STAGES if metadata.milestones.get(stage) == release]


def _stages_due(metadata: KepMetadata, release: Release) -> list[Stage]:
    """Milestones of stages beyond the current one are forecasts, and are rarely kept up."""
    if not metadata.stage or release not in metadata.milestones.values():
        return []
    reached = _STAGES[: _STAGES.index(metadata.stage) + 1]
    return [stage for stage in reached if metadata.milestones.get(stage) == release]


def _stages_pursued(kep: Kep, plan: KepMetadata, schedule: Schedule) -> Iterator[Stage]:
    """Yield stages whose past milestone was once `latest-milestone`, so was no mere forecast."""
    for stage in GRADUATION if plan.latest_milestone == schedule.release else ():
        at = plan.milestones.get(stage)
        if (
            at
            and at < schedule.release
            and not _stages_due(plan, schedule.release)
            and any(revision.content.latest_milestone == at for revision in kep.revisions)
        ):
            yield stage


def _proposal(kep: Kep, schedule: Schedule) -> Revision[KepMetadata] | None:
    """Return the cycle's last kep.yaml that aimed at the release, or else the first one after."""
    release, released = schedule.release, schedule.at(Phase.RELEASE) or FOREVER
    during = after = None
    end = (kep.file and kep.file.deleted_at) or FOREVER
    for revision in reversed(kep.revisions) if release in kep.releases_named else ():
        if schedule.starts and end <= schedule.starts:
            break
        file, end = revision.content, revision.at
        if release not in file.releases_named or not aims_at(file, release):
            continue
        if revision.at > released:
            after = revision
        elif file.latest_milestone == release:
            return revision
        else:  # an edit for the next cycle can land in this one, and must not change the stage
            during = during or revision
    return during or after


def without_namesakes(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Where folders share a number, give its issue and exceptions to the one that aims here."""
    aiming = {each.kep.number for each in attempts if each.proposal}
    first = {each.kep.number: each for each in reversed(attempts)}
    return [
        each
        for each in attempts
        if each.proposal or (each.kep.number not in aiming and each is first[each.kep.number])
    ]
