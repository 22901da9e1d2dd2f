"""Check a KEP's code pull requests."""

from collections.abc import Callable

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.checklist.check import (
    Result,
    Standing,
    Task,
    all_of,
    met,
    not_applicable,
    unknown,
    unmet,
)
from sigtrack.domain.keps.checklist.pulls import next_task, ready_for_review, ready_to_merge
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.links import Basis, KepPull
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.schedule import Phase

NO_TRACKING_ISSUE = "The tracking issue, which lists the code, has not been fetched"


def feature_code(facts: KepFacts) -> list[KepPull]:
    """An open feature that only cites the KEP may be part of it, so it can hold the KEP back."""
    return [
        link
        for link in facts.live(Role.CODE)
        if link.implements
        or (link.item and link.item.is_open and facts.labels.feature in link.item.snapshot.labels)
    ]


def code_listed(facts: KepFacts) -> Result:
    issue = facts.attempt.kep.issue
    if absent := _no_code(facts):
        return absent
    unlisted = [
        link
        for link in feature_code(facts)
        if not link.rests_on(Basis.TRACKING_ISSUE, Basis.BY_HAND)
    ]
    if issue is None:
        return unknown(NO_TRACKING_ISSUE)
    if not unlisted:
        for link in feature_code(facts):
            if link.state is None and not link.rests_on(Basis.TRACKING_ISSUE):
                return unknown(f"{link.ref}, which was linked by hand, has not been fetched")
        return met(Evidence("Every linked code pull request is listed", issue.ref.url))
    names = ", ".join(f"#{link.ref.number}" for link in unlisted)
    fact = Evidence(f"The tracking issue does not list {names}", issue.ref.url)
    return unmet(Task(facts.authors, f"list {names} in the tracking issue"), fact)


def code_ready(facts: KepFacts) -> Result:
    schedule, milestone = facts.attempt.schedule, facts.attempt.release.milestone
    is_frozen = facts.as_of > (schedule.at(Phase.CODE_FREEZE) or facts.as_of)

    def can_merge(pull: ItemAsOf) -> Result:
        result = ready_to_merge(pull, facts)
        if result.task or not (is_frozen and pull.is_open) or pull.snapshot.milestone == milestone:
            return result
        name = f"#{pull.ref.number}"
        task = Task(
            "a milestone maintainer",
            f"put {name} in {milestone}",
            is_own=False,
            command=f"/milestone {milestone}",
        )
        return unmet(task, Evidence(f"In the freeze, {name} needs the milestone", pull.ref.url))

    return _of_all_code(facts, can_merge)


def code_merged_early(facts: KepFacts) -> Result:
    if facts.stage in (Stage.ALPHA, Stage.STABLE):
        return not_applicable(f"Work for {facts.stage} need not have merged yet")
    if facts.stage is None:
        return unknown("The stage is not known")

    def has_merged(pull: ItemAsOf) -> Result:
        result = ready_to_merge(pull, facts)
        if pull.is_open and not result.task:
            return unmet(next_task(pull, facts), *result.evidence)
        return result

    return _of_all_code(facts, has_merged)


def code_in_review(facts: KepFacts) -> Result:
    if facts.stage not in (Stage.ALPHA, Stage.STABLE):
        return not_applicable("Only alpha and stable work may still be in review")
    if absent := _no_code(facts):
        return absent
    results = [
        _of_link(link, facts, lambda pull: ready_for_review(pull, facts))
        for link in feature_code(facts)
        if link.implements
    ]
    return next((result for result in results if result.state is Standing.MET), all_of(results))


def _no_code(facts: KepFacts) -> Result | None:
    if any(link.implements for link in facts.live(Role.CODE)):
        return None
    cited = [link.claims[0].evidence for link in facts.live(Role.CODE)]
    if not facts.attempt.kep.issue:
        return unknown(NO_TRACKING_ISSUE, *cited)
    task = Task(facts.authors, "open the code pull request and list it in the tracking issue")
    return unmet(task, Evidence("No code pull request is linked"), *cited)


def _of_all_code(facts: KepFacts, check: Callable[[ItemAsOf], Result]) -> Result:
    if absent := _no_code(facts):
        return absent
    result = all_of(_of_link(link, facts, check) for link in feature_code(facts))
    if result.state is Standing.MET and Role.CODE not in facts.polled:
        return unknown("Other pull requests may be open; none were fetched", *result.evidence)
    return result


def _of_link(link: KepPull, facts: KepFacts, check: Callable[[ItemAsOf], Result]) -> Result:
    name = f"#{link.ref.number}"
    if link.item is None:
        if link.state is State.MERGED:
            return met(Evidence(f"{name} is in the release notes", link.ref.url))
        return unknown(f"{link.ref} has not been fetched")
    if link.merged_too_late(facts.attempt.schedule):
        task = Task(facts.authors, "take the KEP to a later release")
        return unmet(task, Evidence(f"{name} merged for a later release", link.ref.url))
    return check(link.item)
