"""The retro's row for each KEP."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from django.conf import settings

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemHistory
from sigtrack.domain.items import EventType, Ref, Role
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import Outcome, judge
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import Exit, exit_of, reach
from sigtrack.domain.retro.pulls import Course, course
from sigtrack.domain.times import BEGINNING
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.reviews.api_states import api_reviews
from sigtrack.reports.scope import Scope
from sigtrack.store.items.by_ref import timelines, with_histories

_TELL_OF_A_REMOVAL = (
    EventType.COMMENTED,
    EventType.DEMILESTONED,
    EventType.LABELED,
    EventType.UNLABELED,
)


@dataclass(frozen=True)
class OutcomeRow:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    sig: str | None
    release: Release
    stage: Stage | None
    assignees: tuple[str, ...]
    outcome: Outcome
    evidence: tuple[Evidence, ...]
    despite: tuple[Evidence, ...]  # what says otherwise
    tracked: bool | None
    at_code_freeze: bool | None
    exit: Exit | None  # of one that missed
    landed_in: Release | None  # the later release in which that stage shipped
    missed_before: tuple[
        Release, ...
    ]  # the earlier ones that the stage missed, since it last shipped
    pull_requests: tuple[Course, ...]


def code_histories(found: Sequence[KepFacts], scope: Scope) -> dict[Ref, ItemHistory]:
    links = [link for each in found for link in each.links if link.role is Role.CODE]
    return with_histories(
        [link.item for link in links if link.item and link.implements], scope.as_of
    )


def outcome_rows(
    found: Sequence[KepFacts], past: Mapping[Ref, ItemHistory], scope: Scope
) -> tuple[OutcomeRow, ...]:
    config, as_of = settings.SIGTRACK, scope.as_of
    judged = [(facts, judge(facts)) for facts in found]
    missed = [facts for facts, judgement in judged if judgement.outcome is Outcome.MISSED]
    issues = [each.attempt.kep.issue.ref for each in missed if each.attempt.kep.issue]
    events = timelines(issues, _TELL_OF_A_REMOVAL, BEGINNING, as_of)
    tries = _other_tries(found, scope)
    files = {ref: changed for each in found for ref, changed in each.files.items()}
    api = api_reviews([history.item for history in past.values()], files, as_of, past)
    rows = []
    for facts, judgement in judged:
        attempt, kep = facts.attempt, facts.attempt.kep
        sig, got = next(iter(attempt.owners(as_of)), None), reach(facts, judgement)
        said = events.get(kep.issue.ref, []) if kep.issue else []
        assigned = sorted(kep.issue.spans[-1].snapshot.assignees) if kep.issue else []
        plan = attempt.proposal or kep.revision_near(as_of)
        others = tries[kep.number, kep.folder]
        landed = (x for x in others if x > attempt.release and others[x] is Outcome.SHIPPED)
        rows.append(
            OutcomeRow(
                number=kep.number,
                title=kep.title,
                folder=kep.own_folder,
                sig=sig,
                release=attempt.release,
                stage=attempt.stage,
                assignees=tuple(assigned or (plan.content.authors if plan else ())),
                outcome=judgement.outcome,
                evidence=judgement.evidence,
                despite=judgement.despite,
                tracked=got.tracked,
                at_code_freeze=got.at_code_freeze,
                exit=exit_of(
                    facts, judgement, said, scope.for_sig(sig).sig.leads, config.file.activity
                ),
                landed_in=min(landed, default=None)
                if judgement.outcome is Outcome.MISSED
                else None,
                missed_before=_missed_before(attempt.release, others),
                pull_requests=tuple(
                    course(past[ref], files[ref], api.get(ref), config.labels, config.file.activity)
                    for link in facts.links
                    if (ref := link.ref) in past and link.implements
                ),
            )
        )
    return tuple(rows)


def _other_tries(
    found: Sequence[KepFacts], scope: Scope
) -> dict[tuple[int, str | None], dict[Release, Outcome]]:
    """By number and folder, how each KEP fared at the same stage in other releases."""
    these = {(each.attempt.kep.number, each.attempt.kep.folder): each.attempt for each in found}
    others = [
        attempt
        for attempt in attempts_of([each.kep for each in these.values()], scope)
        if (this := these[attempt.kep.number, attempt.kep.folder]).release != attempt.release
        if attempt.stage is this.stage or (this.stage is None and attempt.release > this.release)
    ]
    tries: dict[tuple[int, str | None], dict[Release, Outcome]] = {key: {} for key in these}
    for facts in outcome_facts(others, scope):
        kep = facts.attempt.kep
        tries[kep.number, kep.folder][facts.attempt.release] = judge(facts).outcome
    return tries


def _missed_before(release: Release, others: Mapping[Release, Outcome]) -> tuple[Release, ...]:
    earlier = sorted((each for each in others if each < release), reverse=True)
    since_shipping = takewhile(lambda each: others[each] is not Outcome.SHIPPED, earlier)
    return tuple(each for each in since_shipping if others[each] is Outcome.MISSED)[::-1]
