"""Whether an attempt shipped. Without enough evidence, or when it conflicts, that is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sigtrack.domain.entries import OutcomeCorrection, latest
from sigtrack.domain.evidence import Evidence
from sigtrack.domain.keps import record
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.schedule import Phase


class Outcome(StrEnum):
    SHIPPED = "shipped"
    MISSED = "missed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    evidence: tuple[Evidence, ...]
    corrected_by: str | None = None


def judge(facts: KepFacts) -> Judgement:
    if entry := latest(facts.entries, OutcomeCorrection):
        fact = Evidence(f"{entry.author}: {entry.content.reason}", at=entry.at)
        return Judgement(Outcome(entry.content.outcome), (fact,), entry.author)
    judgement = _by_the_record(facts)
    merged, left = list(record.merged_pulls(facts)), list(record.left_open(facts))
    is_held = facts.attempt.opt_in and facts.attempt.opt_in.held_to_release
    # An abandoned issue can keep its milestone, and half of a feature can merge.
    if judgement.outcome is Outcome.SHIPPED and left and not (is_held and merged):
        return _conflict(judgement.evidence, left)
    return judgement


def _by_the_record(facts: KepFacts) -> Judgement:
    attempt, notes, as_of = facts.attempt, facts.notes, facts.as_of
    is_released = attempt.schedule.has_passed(Phase.RELEASE, as_of)
    held = list(record.held_to_release(attempt)) if is_released else []
    removed = list(record.removed(attempt))
    retargeted = list(record.retargeted(attempt))
    refused = list(record.refused(attempt))
    proofs = (*(record.merged_code(attempt, notes) if notes else ()), *record.merged_pulls(facts))
    merged = list({fact.url: fact for fact in proofs}.values())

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
    if against := refused + list(record.never_opted_in(attempt, as_of)):
        return _conflict(merged, against) if merged else Judgement(Outcome.MISSED, tuple(against))
    if not is_released:
        known = attempt.schedule.get(Phase.RELEASE)
        why = "is not out yet" if known else "has no known release day"
        return Judgement(Outcome.UNKNOWN, (Evidence(f"{attempt.release} {why}"), *merged))
    if merged and record.stood_by_its_plan(attempt):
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
        return attempt.proposal.cite("kep.yaml aimed at it, but no release note confirms it")
    return Evidence("Nothing shows whether its code merged")
