"""The facts that speak for or against an attempt having shipped."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.attempts import Attempt, aims_at
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import KepMetadata, KepStatus
from sigtrack.domain.keps.release_notes import ReleaseNotes
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import end_of_day

# A stage that gets a new target within two cycles slipped. A later change is a rewrite.
SLIP_CYCLES = 2
CYCLE_LENGTH = timedelta(weeks=18)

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
    """A freeze for which an exception was refused and none was granted."""
    verdicts = {(request.freeze, request.status) for request in attempt.exceptions}
    for request in attempt.exceptions:
        freeze, day = request.freeze, request.reviewed_on
        if (
            request.status is Verdict.REJECTED
            and freeze in (Freeze.ENHANCEMENTS, Freeze.CODE)
            and not verdicts & {(freeze, Verdict.APPROVED), (Freeze.CODE, Verdict.APPROVED)}
        ):
            text = f"Its {freeze} freeze exception was rejected"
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
    """Whether kep.yaml can vouch for the stage: a file deleted in the cycle cannot."""
    deleted_at = attempt.kep.file.deleted_at if attempt.kep.file else None
    released = attempt.schedule.at(Phase.RELEASE)
    return bool(attempt.proposal and released and (not deleted_at or deleted_at > released))


def merged_code(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    cited = [note.pull_request for note in notes.kep_notes if attempt.kep.number in note.keps]
    for ref in cited:
        yield Evidence(f"The release note of #{ref.number} cites it", ref.url)
    yield from _hinted(attempt, notes)
    for request in attempt.exceptions:
        if request.freeze is Freeze.CODE and request.status is Verdict.APPROVED:
            for ref in request.pull_requests:
                if ref.number in notes.merged and ref not in cited:
                    yield Evidence(f"#{ref.number}, granted an exception, merged", ref.url)


def _hinted(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    plan = attempt.proposal.content if attempt.proposal else None
    gates = {gate.name.lower(): gate.name for gate in plan.feature_gates} if plan else {}
    edits = {revision.pull_request for revision in attempt.kep.revisions}
    for hint in notes.hints:
        ref, said = hint.pull_request, f"The release note of #{hint.pull_request.number}"
        if attempt.stage in hint.stages and (named := sorted(gates.keys() & hint.names)):
            yield Evidence(f"{said} has {gates[named[0]]} as {attempt.stage}", ref.url)
        elif not edits.isdisjoint(hint.kep_pulls):
            yield Evidence(f"{said} links a pull request on the KEP", ref.url)


def merged_pulls(facts: KepFacts) -> Iterator[Evidence]:
    for link in facts.live(Role.CODE):
        is_in = link.state is State.MERGED and not link.merged_too_late(facts.attempt.schedule)
        if link.item and link.implements and is_in:
            yield Evidence(f"#{link.ref.number} merged", link.ref.url, link.item.snapshot.closed_at)


def left_open(facts: KepFacts) -> Iterator[Evidence]:
    """Code that was there by code freeze, and did not get in."""
    schedule = facts.attempt.schedule
    for link in facts.live(Role.CODE):
        pull = link.item
        was_there = pull and not schedule.has_passed(Phase.CODE_FREEZE, pull.created_at)
        is_out = link.state is State.OPEN or link.merged_too_late(schedule)
        if link.implements and was_there and is_out:
            yield Evidence(f"#{link.ref.number} did not merge in time", link.ref.url)
