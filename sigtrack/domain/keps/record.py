"""Find the facts that speak for or against an attempt having shipped."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.attempts import Attempt, aims_at
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import GRADUATION, KepMetadata, KepStatus, Stage
from sigtrack.domain.keps.release_notes import ReleaseNote, ReleaseNotes
from sigtrack.domain.rules import Labels
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import end_of_day

# A stage that gets a new target within two cycles slipped. A later change is a rewrite.
SLIP_CYCLES = 2
CYCLE_LENGTH = timedelta(weeks=18)

_STAGES = list(Stage)
_ADMITTING = (Freeze.PRR, Freeze.ENHANCEMENTS, Freeze.CODE)
_GIVEN_UP = (KepStatus.DEFERRED, KepStatus.REJECTED, KepStatus.WITHDRAWN, KepStatus.REPLACED)


def held_to_release(attempt: Attempt) -> Iterator[Evidence]:
    if attempt.kep.issue and attempt.opt_in and attempt.opt_in.held_to_release:
        text = "The tracking issue stayed in the milestone until release day"
        yield Evidence(text, attempt.kep.issue.ref.url)


def removed(attempt: Attempt) -> Iterator[Evidence]:
    if attempt.kep.issue and attempt.opt_in and attempt.opt_in.removed_at:
        text = f"The tracking issue left {attempt.release}"
        yield Evidence(text, attempt.kep.issue.ref.url, attempt.opt_in.removed_at)


def never_opted_in(attempt: Attempt, as_of: datetime) -> Iterator[Evidence]:
    issue = attempt.kep.issue
    if (
        issue
        and not issue.estimated
        # A KEP that was split off another inherits milestones from before its own issue.
        and not attempt.schedule.has_passed(Phase.RELEASE, issue.spans[0].start)
        and attempt.schedule.has_passed(Phase.CODE_FREEZE, min(as_of, issue.known_through))
        and all(span.snapshot.milestone != attempt.release.milestone for span in issue.spans)
    ):
        yield Evidence("The tracking issue never had the milestone", issue.ref.url)


def refused(attempt: Attempt) -> Iterator[Evidence]:
    """Yield each refused exception, unless one was granted for that freeze or a later one."""
    verdicts = {(request.freeze, request.status) for request in attempt.exceptions}
    for request in attempt.exceptions:
        freeze, day = request.freeze, request.reviewed_on
        if (
            request.status is Verdict.REJECTED
            and freeze in _ADMITTING
            and freeze is not None
            and verdicts.isdisjoint(
                (x, Verdict.APPROVED) for x in _ADMITTING[_ADMITTING.index(freeze) :]
            )
        ):
            text = f"Its {freeze.phase.phrase} exception was rejected"
            url = request.thread
            yield Evidence(text, url, end_of_day(day) if day else None)


def retargeted(attempt: Attempt) -> Iterator[Evidence]:
    if not attempt.proposal or attempt.draft:  # an open pull request may bring it back
        return
    released = attempt.schedule.at(Phase.RELEASE)
    horizon = (released or attempt.proposal.at) + SLIP_CYCLES * CYCLE_LENGTH
    for revision in attempt.kep.revisions:
        if not attempt.proposal.at <= revision.at <= horizon:
            continue
        in_cycle = released is None or revision.at <= released
        if revision.content.status in _GIVEN_UP and in_cycle:
            if revision.content.status == _status_at_release(attempt, released):
                yield revision.cite(f"kep.yaml was marked {revision.content.status}")
                return
        elif text := _slip(attempt, revision.content, in_cycle=in_cycle):
            yield revision.cite(text)
            return


def _status_at_release(attempt: Attempt, released: datetime | None) -> KepStatus | None:
    revision = attempt.kep.revision_near(released) if released else attempt.kep.revisions[-1]
    return revision.content.status if revision else None


def _slip(attempt: Attempt, later: KepMetadata, *, in_cycle: bool) -> str | None:
    """Say how `later` gives the attempt's stage a later release, if it does."""
    assert attempt.proposal
    release, stage = attempt.release, attempt.stage
    planned = attempt.proposal.content.milestones.get(stage) if stage else None
    target = later.milestones.get(stage) if stage else None
    # A second alpha or beta keeps the stage's first milestone, so it is no slip.
    if target is None and planned is None and later.stage == stage:
        target = later.latest_milestone
    if target and target > release and (planned is None or planned <= release):
        return f"kep.yaml moved {stage or 'the KEP'} to {target}"
    if in_cycle and not aims_at(later, release) and later.stage == stage:
        return f"kep.yaml moved to {later.latest_milestone or 'no release'} during the cycle"
    return None


def outlasted_the_release(attempt: Attempt) -> bool:
    """A kep.yaml that was deleted in the cycle cannot vouch for its plan."""
    deleted_at = attempt.kep.file.deleted_at if attempt.kep.file else None
    released = attempt.schedule.at(Phase.RELEASE)
    return released is not None and (not deleted_at or deleted_at > released)


def kept_by_later_versions(attempt: Attempt) -> Iterator[Evidence]:
    """Cite a kep.yaml that moved on or is done, and still gives this release for the stage."""
    schedule, stage = attempt.schedule, attempt.stage
    last = attempt.kep.revisions[-1] if attempt.kep.revisions else None
    if not (stage and last and schedule.has_passed(Phase.CODE_FREEZE, last.at)):
        return
    file = last.content
    stated = file.milestones.get(stage, file.latest_milestone if file.stage is stage else None)
    has_moved_on = file.stage and _STAGES.index(file.stage) > _STAGES.index(stage)
    is_done = file.status is KepStatus.IMPLEMENTED and stage not in (Stage.ALPHA, Stage.BETA)
    if stated == attempt.release and (has_moved_on or is_done):
        yield last.cite(f"A later kep.yaml still has {stage} in {attempt.release}")


def left_as_written(attempt: Attempt) -> Iterator[Evidence]:
    """Cite a kep.yaml that aims at a later release, and still gives this one for the stage."""
    last = attempt.kep.revisions[-1] if attempt.kep.revisions else None
    if last and attempt.stage and attempt.stage is not Stage.STABLE:
        file, release = last.content, attempt.release
        is_later = attempt.schedule.has_passed(Phase.RELEASE, last.at)
        has_gone_on = is_later and (file.latest_milestone or release) > release
        if has_gone_on and file.milestones.get(attempt.stage) == release:
            yield last.cite(f"A later kep.yaml still has {attempt.stage} in {release}")


def announced(attempt: Attempt) -> Iterator[Evidence]:
    if stage := attempt.on_record.announced.get(attempt.release):
        post = attempt.public.announcements[attempt.release]
        yield Evidence(f"The announcement lists it as {stage}", post.url)


def announced_later(attempt: Attempt) -> Iterator[Evidence]:
    if attempt.stage is not Stage.STABLE:
        return
    if attempt.on_record.reached.get(Stage.STABLE) == attempt.release:
        return  # the later one tells of a side gate, or of the gate's removal
    for release, stage in attempt.on_record.announced.items():
        if release > attempt.release and stage is Stage.STABLE:
            url = attempt.public.announcements[release].url
            yield Evidence(f"The announcement of {release} lists it as stable", url)


def not_announced(attempt: Attempt) -> Iterator[Evidence]:
    post = attempt.public.announcements.get(attempt.release)
    is_complete = post and attempt.stage is Stage.STABLE and post.content.lists_every_stable
    if post and is_complete and attempt.kep.numbers.isdisjoint(post.content.stages):
        yield Evidence("The announcement’s list of graduations lacks it", post.url)


def gate_moved(attempt: Attempt) -> Iterator[Evidence]:
    for gate in () if any(gate_behind(attempt)) else attempt.gates or attempt.limiting_gates:
        for step in gate.steps:
            if step.since == attempt.release and step.stage is attempt.stage:
                is_new = gate.reached(step.stage) == step.since
                change = f"became {step.stage}" if is_new else "changed its default"
                yield Evidence(f"The gate {gate.name} {change} in {step.since}", gate.url)


def gate_behind(attempt: Attempt) -> Iterator[Evidence]:
    stage, release, gates = attempt.stage, attempt.release, attempt.limiting_gates
    if stage and stage in GRADUATION and gates and all(x.is_behind(stage, release) for x in gates):
        gate = gates[0]
        later, then = gate.reached(stage), gate.stage_in(release)
        text = f"became {stage} only in {later}" if later else f"was {then or 'not there'} then"
        yield Evidence(f"The gate {gate.name} {text}", gate.url)


def gate_absent(attempt: Attempt) -> Iterator[Evidence]:
    public, plan = attempt.public, attempt.proposal
    # Past alpha, a gate that cannot be found is likelier to have been renamed.
    if not plan or attempt.stage is not Stage.ALPHA or attempt.limiting_gates:
        return
    named = [x for x in plan.content.promotable_gates if x.is_core]
    if named and public.pages_through and public.pages_through >= attempt.release:
        yield Evidence(f"No gate called {named[0].name} is documented")


def at_the_stage_already(attempt: Attempt) -> Iterator[Evidence]:
    """A second alpha or beta moves no gate, so work on it is all that there is to see."""
    stage = attempt.stage
    if stage in (Stage.ALPHA, Stage.BETA) and stage:
        since = attempt.on_record.reached.get(stage)
        if since and since < attempt.release:
            url = next((x.url for x in attempt.on_record.gates if x.reached(stage)), None)
            yield Evidence(f"It was at {stage} already", url)


def side_gate_moved(attempt: Attempt) -> Iterator[Evidence]:
    for gate in attempt.on_record.side_gates:
        for step in gate.steps:
            if step.since == attempt.release:
                yield Evidence(f"Its side gate {gate.name} changed in {step.since}", gate.url)


def promoted(attempt: Attempt) -> Iterator[Evidence]:
    found, release = attempt.on_record.promoted, attempt.release
    notes = [x.note for x in found if x.release == release and x.stage is attempt.stage]
    for ref in dict.fromkeys(note.pull_request for note in notes):
        yield Evidence(f"The release note of #{ref.number} promotes it to {attempt.stage}", ref.url)


def noted(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    """Yield the release notes that promote it to its stage, or else those that name the stage."""
    about = _notes_on_the_main_work(attempt, notes)
    yield from list(promoted(attempt)) or (
        Evidence(f"The release note of #{ref.number} has it as {attempt.stage}", ref.url)
        for ref in (note.pull_request for note in about if attempt.stage in note.stages)
    )


def noted_as_beta(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    """kep.yaml's `stage` can run ahead of the work."""
    if attempt.stage is Stage.STABLE and not any(noted(attempt, notes)):
        yield from noted(replace(attempt, stage=Stage.BETA), notes)


def implied(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    """A gate is in the code from alpha on, and is usually turned on for beta."""
    names, stage = attempt.on_record.main_names, attempt.stage
    for note in _notes_on_the_main_work(attempt, notes):
        has_its_gate = note.is_feature and not names.isdisjoint(note.names)
        if stage in note.implied or (has_its_gate and stage in (Stage.ALPHA, Stage.DEPRECATED)):
            ref = note.pull_request
            yield Evidence(f"The release note of #{ref.number} implies {stage}", ref.url)


def exception_met(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    """The release team grants more time for just the code that the stage still lacks."""
    for request in attempt.exceptions:
        pulls = {ref.number for ref in request.pull_requests}
        is_granted = request.freeze is Freeze.CODE and request.status is Verdict.APPROVED
        if is_granted and pulls and pulls.issubset(notes.merged):
            yield Evidence("All the code of its code freeze exception merged", request.thread)


def merged_code(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    """A bug fix that cites the KEP is no sign that its stage was reached."""
    cited = [
        note.pull_request
        for note in _notes_about(attempt, notes)
        # Other features' notes name a mature one's gate in passing.
        if note.is_feature
        and (attempt.stage is not Stage.STABLE or attempt.kep.numbers & {*note.keps})
    ]
    for ref in cited:
        yield Evidence(f"The release note of #{ref.number} is about it", ref.url)
    for request in attempt.exceptions:
        if request.freeze is Freeze.CODE and request.status is Verdict.APPROVED:
            for ref in request.pull_requests:
                if ref.number in notes.merged and ref not in cited:
                    yield Evidence(f"#{ref.number}, granted an exception, merged", ref.url)


def _notes_about(attempt: Attempt, notes: ReleaseNotes) -> list[ReleaseNote]:
    kep = attempt.kep
    return notes.about(kep.numbers, kep.pull_requests, attempt.on_record.own_names)


def _notes_on_the_main_work(attempt: Attempt, notes: ReleaseNotes) -> Iterator[ReleaseNote]:
    main, own = attempt.on_record.main_names, attempt.on_record.own_names
    for note in _notes_about(attempt, notes):
        if own.isdisjoint(note.names) or not main.isdisjoint(note.names):
            yield note


def merged_pulls(facts: KepFacts) -> Iterator[Evidence]:
    for link in facts.live(Role.CODE):
        is_in = link.state is State.MERGED and not link.merged_too_late(facts.attempt.schedule)
        if link.item and link.implements and is_in and not _is_a_fix(link.item, facts.labels):
            yield Evidence(f"#{link.ref.number} merged", link.ref.url, link.item.snapshot.closed_at)


def _is_a_fix(pull: ItemAsOf, labels: Labels) -> bool:
    return labels.bug in pull.snapshot.labels and labels.feature not in pull.snapshot.labels


def left_open(facts: KepFacts) -> Iterator[Evidence]:
    """Yield the code that was there by code freeze, and did not get in."""
    schedule = facts.attempt.schedule
    for link in facts.live(Role.CODE):
        pull = link.item
        was_there = pull and not schedule.has_passed(Phase.CODE_FREEZE, pull.created_at)
        is_out = link.state is State.OPEN or link.merged_too_late(schedule)
        if link.implements and was_there and is_out:
            yield Evidence(f"#{link.ref.number} did not merge in time", link.ref.url)
