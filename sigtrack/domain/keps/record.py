"""The facts that speak for or against an attempt having shipped."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.attempts import Attempt, aims_at
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import GRADUATION, KepMetadata, KepStatus, Stage
from sigtrack.domain.keps.release_notes import KepNote, NoteHint, ReleaseNotes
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
    """A freeze for which an exception was refused, and none granted for it or a later one."""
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
    released = attempt.schedule.at(Phase.RELEASE)
    if not attempt.proposal or attempt.draft:  # an open pull request may bring it back
        return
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
    """How `later` gives the attempt's stage a later release, if it does."""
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


def stood_by_its_plan(attempt: Attempt) -> bool:
    """Whether kep.yaml can vouch for the stage: one that was deleted or retargeted cannot."""
    deleted_at = attempt.kep.file.deleted_at if attempt.kep.file else None
    released = attempt.schedule.at(Phase.RELEASE)
    is_kept = attempt.proposal and released and (not deleted_at or deleted_at > released)
    return bool(is_kept) and not any(retargeted(attempt))


def kept_by_later_versions(attempt: Attempt) -> Iterator[Evidence]:
    """Its authors moved on or called it done, and left this release as the stage's."""
    released, stage = attempt.schedule.at(Phase.RELEASE), attempt.stage
    last = attempt.kep.revisions[-1] if attempt.kep.revisions else None
    if not (released and stage and last and last.at > released):
        return
    file = last.content
    stated = file.milestones.get(stage, file.latest_milestone if file.stage is stage else None)
    has_moved_on = file.stage and _STAGES.index(file.stage) > _STAGES.index(stage)
    is_done = file.status is KepStatus.IMPLEMENTED and stage not in (Stage.ALPHA, Stage.BETA)
    if stated == attempt.release and (has_moved_on or is_done):
        yield last.cite(f"A later kep.yaml still has {stage} in {attempt.release}")


def announced(attempt: Attempt) -> Iterator[Evidence]:
    if attempt.release in attempt.public.announced(attempt.kep):
        post = attempt.public.announcements[attempt.release]
        yield Evidence(f"The announcement lists it as {attempt.stage}", post.url)


def announced_later(attempt: Attempt) -> Iterator[Evidence]:
    for release, stage in attempt.public.announced(attempt.kep).items():
        if release > attempt.release and stage is attempt.stage is Stage.STABLE:
            url = attempt.public.announcements[release].url
            yield Evidence(f"The announcement of {release} lists it as stable", url)


def not_announced(attempt: Attempt) -> Iterator[Evidence]:
    post = attempt.public.announcements.get(attempt.release)
    is_complete = post and post.content.lists_every_stable and attempt.stage is Stage.STABLE
    if post and is_complete and attempt.kep.numbers.isdisjoint(post.content.stages):
        yield Evidence("The announcement’s list of graduations lacks it", post.url)


def gate_moved(attempt: Attempt) -> Iterator[Evidence]:
    for gate in attempt.gates:
        for step in gate.steps:
            if step.since == attempt.release and step.stage is attempt.stage:
                is_new = gate.reached(step.stage) == step.since
                change = f"became {step.stage}" if is_new else "changed its default"
                yield Evidence(f"The gate {gate.name} {change} in {step.since}", gate.url)


def gate_behind(attempt: Attempt) -> Iterator[Evidence]:
    stage, release = attempt.stage, attempt.release
    if stage not in GRADUATION or not stage:
        return
    stood = [gate.stage_in(release) for gate in attempt.gates]
    if all(each is None or _STAGES.index(each) < _STAGES.index(stage) for each in stood):
        for gate, then in zip(attempt.gates[:1], stood, strict=False):
            later = gate.reached(stage)
            text = f"became {stage} only in {later}" if later else f"was {then or 'not there'} then"
            yield Evidence(f"The gate {gate.name} {text}", gate.url)


def gate_absent(attempt: Attempt) -> Iterator[Evidence]:
    public, plan = attempt.public, attempt.proposal
    if plan and public.pages_through and public.pages_through >= attempt.release:
        named = [x for x in plan.content.promotable_gates if x.is_core]
        # Past alpha, a gate that cannot be found is likelier to have been renamed.
        if named and not attempt.gates and attempt.stage is Stage.ALPHA:
            yield Evidence(f"No gate called {named[0].name} is documented")


def promoted(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    for note in _notes_about(attempt, notes):
        if attempt.stage in note.stages:
            ref = note.pull_request
            yield Evidence(f"The release note of #{ref.number} has it as {attempt.stage}", ref.url)


def promoted_less(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    """kep.yaml's `stage` can run ahead of the work."""
    if attempt.stage is Stage.STABLE and not any(promoted(attempt, notes)):
        for note in _notes_about(attempt, notes):
            if Stage.BETA in note.stages:
                ref = note.pull_request
                yield Evidence(f"The release note of #{ref.number} has it as beta", ref.url)


def merged_code(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    """A bug fix that cites the KEP is no sign that its stage was reached."""
    cited = [
        note.pull_request
        for note in _notes_about(attempt, notes)
        # Other features' notes name a mature one's gate in passing.
        if note.is_feature and (isinstance(note, KepNote) or attempt.stage is not Stage.STABLE)
    ]
    for ref in cited:
        yield Evidence(f"The release note of #{ref.number} is about it", ref.url)
    for request in attempt.exceptions:
        if request.freeze is Freeze.CODE and request.status is Verdict.APPROVED:
            for ref in request.pull_requests:
                if ref.number in notes.merged and ref not in cited:
                    yield Evidence(f"#{ref.number}, granted an exception, merged", ref.url)


def _notes_about(attempt: Attempt, notes: ReleaseNotes) -> Iterator[KepNote | NoteHint]:
    """Those that link the KEP or a pull request on it, or that name its gate."""
    kep, shared = attempt.kep, attempt.public.keps_by_gate
    gates = {name for name in kep.gate_names if len(shared.get(name, ())) <= 1}
    gates, edits = gates or set(kep.gate_names), {each.pull_request for each in kep.revisions}
    yield from (note for note in notes.kep_notes if not kep.numbers.isdisjoint(note.keps))
    yield from (x for x in notes.hints if gates.intersection(x.names) or edits & set(x.kep_pulls))


def merged_pulls(facts: KepFacts) -> Iterator[Evidence]:
    for link in facts.live(Role.CODE):
        is_in = link.state is State.MERGED and not link.merged_too_late(facts.attempt.schedule)
        if link.item and link.implements and is_in and not _is_a_fix(link.item, facts.labels):
            yield Evidence(f"#{link.ref.number} merged", link.ref.url, link.item.snapshot.closed_at)


def _is_a_fix(pull: ItemAsOf, labels: Labels) -> bool:
    return labels.bug in pull.snapshot.labels and labels.feature not in pull.snapshot.labels


def left_open(facts: KepFacts) -> Iterator[Evidence]:
    """Code that was there by code freeze, and did not get in."""
    schedule = facts.attempt.schedule
    for link in facts.live(Role.CODE):
        pull = link.item
        was_there = pull and not schedule.has_passed(Phase.CODE_FREEZE, pull.created_at)
        is_out = link.state is State.OPEN or link.merged_too_late(schedule)
        if link.implements and was_there and is_out:
            yield Evidence(f"#{link.ref.number} did not merge in time", link.ref.url)
