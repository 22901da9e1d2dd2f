"""Whether an attempt shipped. Without enough evidence, or when it conflicts, that is unknown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.attempts import Attempt, aims_at
from sigtrack.domain.keps.dossier import Dossier
from sigtrack.domain.keps.metadata import KepMetadata, KepStatus
from sigtrack.domain.release_notes import ReleaseNotes
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import end_of_day

# A stage that gets a new target within two cycles slipped. A later change is a rewrite.
SLIP_CYCLES = 2
CYCLE_LENGTH = timedelta(weeks=18)

_GIVEN_UP = (KepStatus.DEFERRED, KepStatus.REJECTED, KepStatus.WITHDRAWN, KepStatus.REPLACED)


class Outcome(StrEnum):
    SHIPPED = "shipped"
    MISSED = "missed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    evidence: tuple[Evidence, ...]


def judge(dossier: Dossier) -> Judgement:
    attempt, notes, as_of = dossier.attempt, dossier.notes, dossier.as_of
    is_released = attempt.schedule.has_passed(Phase.RELEASE, as_of)
    held = list(_held_to_release(attempt)) if is_released else []
    removed = list(_removed(attempt))
    retargeted = list(_retargeted(attempt))
    refused = list(_refused(attempt))
    merged = list(_merged_code(attempt, notes)) if notes else []

    if held:
        # The release team's record outweighs a later edit, but not its own refusal or a slip
        # that no merged code speaks against: an abandoned issue can keep its milestone.
        if refused or (retargeted and not merged):
            return _conflict(held + merged, refused + retargeted)
        return Judgement(Outcome.SHIPPED, (*held, *merged))
    if merged and retargeted and not (removed or refused or _slipped_early(attempt, retargeted)):
        # A second alpha or beta often overwrites the first one's milestone, just as a slip does.
        return _conflict(merged, retargeted)
    if removed or retargeted:
        return Judgement(Outcome.MISSED, (*removed, *refused, *retargeted))
    if against := refused + list(_never_opted_in(attempt, as_of)):
        return _conflict(merged, against) if merged else Judgement(Outcome.MISSED, tuple(against))
    if not is_released:
        known = attempt.schedule.get(Phase.RELEASE)
        why = "is not out yet" if known else "has no known release day"
        return Judgement(Outcome.UNKNOWN, (Evidence(f"{attempt.release} {why}"), *merged))
    if merged and _stood_by_its_plan(attempt):
        assert attempt.proposal
        kept = attempt.proposal.cite(f"kep.yaml aimed at {attempt.release} and recorded no slip")
        return Judgement(Outcome.SHIPPED, (*merged, kept))
    return Judgement(Outcome.UNKNOWN, (_what_is_lacking(attempt, merged), *merged))


def _conflict(for_it: Sequence[Evidence], against: Sequence[Evidence]) -> Judgement:
    return Judgement(Outcome.UNKNOWN, (Evidence("The evidence conflicts"), *for_it, *against))


def _slipped_early(attempt: Attempt, retargeted: Sequence[Evidence]) -> bool:
    """Whether the plan changed before code freeze, when nothing can have shipped yet."""
    freeze = attempt.schedule.at(Phase.CODE_FREEZE)
    return any(freeze and edit.at and edit.at <= freeze for edit in retargeted)


def _what_is_lacking(attempt: Attempt, merged: Sequence[Evidence]) -> Evidence:
    if merged:
        return Evidence("Code merged, but nothing shows that the stage was reached")
    if attempt.proposal:
        return attempt.proposal.cite("Only kep.yaml speaks for it; no release note cites it")
    return Evidence("Nothing shows whether its code merged")


def _held_to_release(attempt: Attempt) -> Iterator[Evidence]:
    if attempt.kep.issue and attempt.opt_in and attempt.opt_in.held_to_release:
        text = "The tracking issue stayed in the milestone until release day"
        yield Evidence(text, attempt.kep.issue.ref.url)


def _removed(attempt: Attempt) -> Iterator[Evidence]:
    if attempt.kep.issue and attempt.opt_in and attempt.opt_in.removed_at:
        text = f"The tracking issue left {attempt.release}"
        yield Evidence(text, attempt.kep.issue.ref.url, attempt.opt_in.removed_at)


def _never_opted_in(attempt: Attempt, as_of: datetime) -> Iterator[Evidence]:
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


def _refused(attempt: Attempt) -> Iterator[Evidence]:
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


def _retargeted(attempt: Attempt) -> Iterator[Evidence]:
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


def _stood_by_its_plan(attempt: Attempt) -> bool:
    """Whether kep.yaml can vouch for the stage: a file deleted in the cycle cannot."""
    deleted_at = attempt.kep.file.deleted_at if attempt.kep.file else None
    released = attempt.schedule.at(Phase.RELEASE)
    return bool(attempt.proposal and released and (not deleted_at or deleted_at > released))


def _merged_code(attempt: Attempt, notes: ReleaseNotes) -> Iterator[Evidence]:
    cited = [note.pull_request for note in notes.kep_notes if attempt.kep.number in note.keps]
    for ref in cited:
        yield Evidence(f"The release note of #{ref.number} cites it", ref.url)
    for request in attempt.exceptions:
        if request.freeze is Freeze.CODE and request.status is Verdict.APPROVED:
            for ref in request.pull_requests:
                if ref.number in notes.merged and ref not in cited:
                    yield Evidence(f"#{ref.number}, granted an exception, merged", ref.url)
