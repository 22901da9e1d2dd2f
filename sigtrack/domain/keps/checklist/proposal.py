"""Check the tracking issue, and whether the KEP's text is proposed or merged."""

from collections.abc import Callable
from dataclasses import replace

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Role
from sigtrack.domain.keps.checklist.check import (
    Result,
    Standing,
    Task,
    all_of,
    met,
    unknown,
    unmet,
)
from sigtrack.domain.keps.checklist.documents import FileCheck
from sigtrack.domain.keps.checklist.pulls import next_task
from sigtrack.domain.keps.exception_requests import Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.links import Basis
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase

_NO_GIT = unknown("The enhancements repository has not been read")


def opted_in(facts: KepFacts) -> Result:
    attempt, issue = facts.attempt, facts.attempt.kep.issue
    if issue is None:
        return unknown("The tracking issue has not been fetched")
    milestone, label = attempt.release.milestone, facts.labels.opt_in_for(attempt.release)
    needs = f"milestone {milestone} and {label}"
    if attempt.opt_in and not attempt.opt_in.removed_at:
        return met(Evidence(f"The tracking issue got {needs}", issue.ref.url, attempt.opt_in.at))
    if issue.estimated and facts.is_over:
        return unknown("The tracking issue's timeline is incomplete")
    command = f"/milestone {milestone}\n/label {label}" if _may_opt_in(facts) else None
    task = Task("a SIG lead", "opt the KEP in", is_own=False, command=command)
    return unmet(task, Evidence(f"The tracking issue lacks {needs}", issue.ref.url))


def _may_opt_in(facts: KepFacts) -> bool:
    """An issue has one milestone, so opting in takes it out of any other release."""
    attempt, issue = facts.attempt, facts.attempt.kep.issue
    other = Release.match(issue.spans[-1].snapshot.milestone) if issue else None
    has_begun = attempt.schedule.has_passed(Phase.CYCLE_START, facts.as_of)
    if other and (other > attempt.release or (other < attempt.release and not has_begun)):
        return False
    is_excepted = any(x.status is Verdict.APPROVED for x in attempt.exceptions)
    return is_excepted or not attempt.schedule.has_passed(Phase.ENHANCEMENTS_FREEZE, facts.as_of)


def when_proposed(check: FileCheck) -> Callable[[KepFacts], Result]:
    """The check holds if it does for the merged files, or for those of an open pull request."""

    def checked(facts: KepFacts) -> Result:
        if facts.merged is None:
            return _NO_GIT
        result = check(facts, facts.merged)
        if result.state in (Standing.MET, Standing.NOT_APPLICABLE):
            return result
        proposed = [result for _, result in _in_open_pulls(facts, check)]
        for state in (Standing.MET, Standing.UNKNOWN, Standing.UNMET):
            if found := next((each for each in proposed if each.state is state), None):
                return found
        if Role.KEP not in facts.polled:
            return unknown("An open pull request may do it; none were fetched", *result.evidence)
        return result

    return checked


def when_merged(check: FileCheck) -> Callable[[KepFacts], Result]:
    """Only the merged files count, but an open pull request changes whose turn it is."""

    def checked(facts: KepFacts) -> Result:
        if facts.merged is None:
            return _NO_GIT
        result = check(facts, facts.merged)
        if result.state is not Standing.UNMET:
            return result
        for pull, proposed in _in_open_pulls(facts, check):
            if proposed.state is Standing.UNMET:
                return proposed
            verb = "mends" if proposed.state is Standing.MET else "may mend"
            fact = Evidence(f"#{pull.ref.number} {verb} that, but has not merged", pull.ref.url)
            return unmet(next_task(pull, facts), *result.evidence, fact)
        return result

    return checked


def no_open_pr(facts: KepFacts) -> Result:
    if Role.KEP not in facts.polled:
        return unknown("The enhancements repository's pull requests have not been fetched")
    freeze = facts.attempt.schedule.at(Phase.ENHANCEMENTS_FREEZE) or facts.as_of
    # One that was opened after the freeze is a later amendment.
    pending = [pull for pull in _open_pulls(facts) if pull.created_at <= freeze]
    if not pending:
        return met(Evidence("No pull request on the KEP is open"))
    return all_of(
        unmet(next_task(pull, facts), Evidence(f"#{pull.ref.number} is open", pull.ref.url))
        for pull in pending
    )


def _open_pulls(facts: KepFacts) -> list[ItemAsOf]:
    """Return the open pull requests that change the KEP's files, or whose files are not known."""
    return [
        link.item
        for link in facts.live(Role.KEP)
        if link.item and link.item.is_open and link.implements
        if link.rests_on(Basis.FILES) or not facts.files[link.ref].is_complete
    ]


def _in_open_pulls(facts: KepFacts, check: FileCheck) -> list[tuple[ItemAsOf, Result]]:
    """Run the check on each open pull request's files, and put the best result first."""
    assert facts.merged
    results = []
    for pull in _open_pulls(facts):
        name = f"#{pull.ref.number}"
        if proposed := facts.attempt.kep.proposals.get(pull.ref):
            result = check(facts, proposed.over(facts.merged))
            evidence = tuple(
                replace(fact, text=f"In {name}: {fact.text}") for fact in result.evidence
            )
            results.append((pull, replace(result, evidence=evidence)))
        else:
            fact = Evidence(f"{name} is open", pull.ref.url)
            results.append((pull, unknown(f"The text of {name} at this date is not known", fact)))
    return sorted(results, key=lambda pair: -list(Standing).index(pair[1].state))
