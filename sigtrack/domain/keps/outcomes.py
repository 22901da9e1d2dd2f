"""Judge whether an attempt shipped. Each kind of evidence has a weight; see docs/retro.md."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sigtrack.domain.entries import OutcomeCorrection, StatusOverride, latest
from sigtrack.domain.evidence import Evidence
from sigtrack.domain.keps import in_subprojects, record
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.schedule import Phase
from sigtrack.domain.wording import Labelled, marked

_ENOUGH = 2  # the weight by which one side must exceed the other

Weighed = tuple[int, Sequence[Evidence]]


class Outcome(Labelled):
    SHIPPED = "shipped"
    MISSED = "missed"
    IN_PROGRESS = "in_progress"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    evidence: tuple[Evidence, ...]  # what decided comes first
    corrected_by: str | None = None
    despite: tuple[Evidence, ...] = ()  # what says otherwise, and was outweighed
    lost_follow_up: bool = False  # what is stable cannot miss that stage, though later work can

    @property
    def is_out(self) -> bool:
        return self.outcome is Outcome.MISSED or self.lost_follow_up


def judge(facts: KepFacts) -> Judgement:
    if entry := latest(facts.entries, OutcomeCorrection):
        reason = marked(entry.content.reason, entry.is_edited)
        fact = Evidence(f"Corrected by {entry.author}: {reason}", at=entry.at)
        return Judgement(Outcome(entry.content.outcome), (fact,), entry.author)
    if facts.attempt.kep.subproject:
        return _in_a_subproject(facts)
    judgement, since = _weigh(facts), facts.attempt.stable_since
    if (override := latest(facts.entries, StatusOverride)) and override.content.status == "moved":
        reason = marked(override.content.reason, override.is_edited)
        fact = Evidence(f"Dropped by {override.author}: {reason}", at=override.at)
        agreeing = judgement.evidence if judgement.outcome is Outcome.MISSED else ()
        despite = judgement.evidence if judgement.outcome is Outcome.SHIPPED else ()
        judgement = Judgement(Outcome.MISSED, (fact, *agreeing), despite=despite)
    if since and judgement.outcome is Outcome.MISSED:
        follow_up = Evidence(
            f"It has been stable since {since}, but its follow-up work did not get in"
        )
        return Judgement(Outcome.UNKNOWN, (follow_up, *judgement.evidence), lost_follow_up=True)
    return judgement


def may_be_out(facts: KepFacts) -> bool:
    """Tell whether anything speaks against it, which is far quicker than to judge it."""
    attempt = facts.attempt
    if facts.entries or attempt.kep.subproject or any(record.gate_absent(attempt)):
        return True
    return any(found for _, found in _against(facts, (), list(record.retargeted(attempt))))


def _in_a_subproject(facts: KepFacts) -> Judgement:
    """Only a gate's step or code in the tag shows that it shipped. kep.yaml is rarely kept up."""
    attempt, dropped = facts.attempt, tuple(in_subprojects.given_up(facts))
    if not facts.is_over:
        why = Evidence(f"{attempt.release} is not out yet")
        return Judgement(Outcome.MISSED if dropped else Outcome.IN_PROGRESS, dropped or (why,))
    in_tag = in_subprojects.code_in_tag(facts)
    code = tuple(in_subprojects.cite(link) for link in in_tag[:3])
    if moved := tuple(in_subprojects.gate_at_stage(attempt)):
        return Judgement(Outcome.SHIPPED, (*moved, *code), despite=dropped)
    if behind := tuple(in_subprojects.gate_behind(attempt)):
        return Judgement(Outcome.MISSED, (*behind, *dropped), despite=code)
    for link in in_subprojects.promotions(in_tag, attempt):
        fact = in_subprojects.cite(link, f", which makes it {attempt.stage},")
        return Judgement(Outcome.SHIPPED, (fact,), despite=dropped)
    if code and not dropped and not in_subprojects.is_a_step_up(attempt):
        return Judgement(Outcome.SHIPPED, code)
    if against := dropped or (() if code else tuple(in_subprojects.left_out(facts))):
        return Judgement(Outcome.MISSED, against, despite=code)
    return Judgement(Outcome.UNKNOWN, (_what_is_lacking(attempt, code), *code))


def _weigh(facts: KepFacts) -> Judgement:
    attempt, notes = facts.attempt, facts.notes
    proofs = (*(record.merged_code(attempt, notes) if notes else ()), *record.merged_pulls(facts))
    merged = list({fact.url: fact for fact in proofs}.values())
    if not (attempt.schedule.has_passed(Phase.RELEASE, facts.as_of) or attempt.limiting_gates):
        return _during_the_cycle(facts, merged)
    merged += record.side_gate_moved(attempt)
    slips, noted = (
        list(record.retargeted(attempt)),
        list(record.noted(attempt, notes)) if notes else [],
    )
    of_the_stage = list(_of_the_stage(attempt, merged, slips, noted))
    if merged and not any(found for _, found in of_the_stage):
        of_the_stage = [(0, list(_signs_of_the_stage(facts))[:1])]
    for_it, pro = _sum(
        (*of_the_stage, *_of_the_work(attempt, merged, slips, noted, _sum(of_the_stage)[1]))
    )
    against, con = _sum(_against(facts, merged, slips))
    if not for_it and (absent := tuple(record.gate_absent(attempt))):  # or it has another name
        against, con = against + 2, (*con, *absent)
    if for_it - against >= _ENOUGH and any(found for _, found in of_the_stage):
        return Judgement(Outcome.SHIPPED, pro, despite=con)
    if against - for_it >= _ENOUGH:
        return Judgement(Outcome.MISSED, con, despite=pro if for_it >= _ENOUGH else ())
    if for_it and against:
        return Judgement(Outcome.UNKNOWN, (Evidence("The evidence conflicts"), *pro, *con))
    return Judgement(Outcome.UNKNOWN, (_what_is_lacking(attempt, merged), *pro, *con))


def _during_the_cycle(facts: KepFacts, merged: Sequence[Evidence]) -> Judgement:
    attempt = facts.attempt
    removed, retargeted = list(record.removed(attempt)), list(record.retargeted(attempt))
    against = (*removed, *record.refused(attempt), *retargeted)
    against = against or tuple(record.never_opted_in(attempt, facts.as_of))
    if removed or _slipped_early(attempt, retargeted) or (against and not merged):
        return Judgement(Outcome.MISSED, against)
    if attempt.schedule.get(Phase.RELEASE) is None:
        why = Evidence(f"{attempt.release} has no known release day")
        return Judgement(Outcome.UNKNOWN, (why, *merged))
    why = Evidence(f"{attempt.release} is not out yet")
    return Judgement(Outcome.IN_PROGRESS, (why, *merged), despite=against)


def _of_the_stage(
    attempt: Attempt,
    merged: Sequence[Evidence],
    slips: Sequence[Evidence],
    noted: Sequence[Evidence],
) -> Iterable[Weighed]:
    """Yield what shows that the stage was reached. Nothing ships without some of this."""
    yield 1 if any(record.announced_later(attempt)) else 4, list(record.announced(attempt))
    # A gate's page is written by hand too, so it cannot alone overrule the KEP's authors.
    yield 2 if slips else 4, list(record.gate_moved(attempt))
    yield 4 if any(record.promoted(attempt)) else 3, noted
    yield 2, list(record.kept_by_later_versions(attempt))
    # An abandoned issue can keep its milestone.
    if merged and attempt.opt_in and attempt.opt_in.stage in (None, attempt.stage):
        yield 3, list(record.held_to_release(attempt))


def _signs_of_the_stage(facts: KepFacts) -> Iterator[Evidence]:
    """Yield what tells the stage of work that merged, though it has no weight of its own."""
    yield from record.at_the_stage_already(facts.attempt)
    if facts.notes:
        yield from record.implied(facts.attempt, facts.notes)
        yield from record.exception_met(facts.attempt, facts.notes)
    yield from record.left_as_written(facts.attempt)


def _of_the_work(
    attempt: Attempt,
    merged: Sequence[Evidence],
    slips: Sequence[Evidence],
    noted: Sequence[Evidence],
    counted: Sequence[Evidence],
) -> Iterable[Weighed]:
    """Yield what shows that work was planned and done, which may have fallen short of the stage."""
    if held := list(record.held_to_release(attempt)):
        yield 1, [fact for fact in held if fact not in counted]
    elif merged and attempt.proposal and not slips and record.outlasted_the_release(attempt):
        text = f"kep.yaml aimed at {attempt.release} and recorded no slip"
        yield 1, [attempt.proposal.cite(text)]
    yield 1, [fact for fact in merged if all(fact.url != each.url for each in noted)]


def _against(
    facts: KepFacts, merged: Sequence[Evidence], retargeted: Sequence[Evidence]
) -> Iterable[Weighed]:
    attempt = facts.attempt
    yield 4, list(record.removed(attempt))
    yield 3, list(record.refused(attempt))
    yield 5, list(record.gate_behind(attempt))
    yield 5, list(record.announced_later(attempt))
    # A second alpha or beta often overwrites the first one's milestone, just as a slip does.
    yield 3 if _slipped_early(attempt, retargeted) else 2, retargeted
    yield 2, list(record.not_announced(attempt))
    yield 2, list(record.noted_as_beta(attempt, facts.notes)) if facts.notes else []
    yield 2, list(record.never_opted_in(attempt, facts.as_of))
    yield 1 if merged else 2, list(record.left_open(facts))


def _sum(weighed: Iterable[Weighed]) -> tuple[int, tuple[Evidence, ...]]:
    total, found = 0, list[Evidence]()
    for weight, facts in weighed:
        if facts:
            total += weight
            found += facts
    return total, tuple(found)


def _slipped_early(attempt: Attempt, retargeted: Sequence[Evidence]) -> bool:
    """Tell whether the plan changed before code freeze, when nothing can have shipped yet."""
    freeze = attempt.schedule.at(Phase.CODE_FREEZE)
    return any(freeze and edit.at and edit.at <= freeze for edit in retargeted)


def _what_is_lacking(attempt: Attempt, merged: Sequence[Evidence]) -> Evidence:
    if (through := attempt.public.pages_through) and through < attempt.release:
        return Evidence(f"Nothing confirms it, and the website that was read ends at {through}")
    if merged:
        return Evidence("Code merged, but nothing shows that the stage was reached")
    if attempt.proposal:
        return attempt.proposal.cite("kep.yaml aimed at it, but nothing confirms it")
    return Evidence("Nothing shows whether its code merged")
