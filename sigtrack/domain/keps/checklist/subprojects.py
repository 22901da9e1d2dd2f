"""Check a subproject's KEP. It has no opt-in and no PRR, and nobody keeps its status up."""

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.items import Role
from sigtrack.domain.keps.checklist.check import Result, Task, all_of, met, unknown, unmet
from sigtrack.domain.keps.checklist.pulls import feature_code, next_task, ready_to_merge
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.in_subprojects import (
    cite,
    code_in_tag,
    is_a_step_up,
    left_out,
    promotions,
)
from sigtrack.domain.keps.links import Basis


def kep_merged(facts: KepFacts) -> Result:
    file = facts.attempt.kep.file
    if file and file.added_at <= facts.attempt.last_at(facts.as_of):
        url = file.revisions[-1].url if file.revisions else None
        return met(Evidence("kep.yaml merged", url, file.added_at))
    for link in facts.links:
        if link.rests_on(Basis.FILES) and link.item and link.item.is_open:
            fact = Evidence(f"#{link.ref.number} has not merged", link.ref.url)
            return unmet(next_task(link.item, facts), fact)
    return unmet(Task(facts.authors, "write the KEP"), Evidence("No kep.yaml had merged"))


def code_ready(facts: KepFacts) -> Result:
    attempt, code = facts.attempt, feature_code(facts)
    task = Task(facts.authors, f"open a code pull request that cites #{attempt.kep.number}")
    if Role.CODE not in facts.polled:
        return unknown("The repository’s pull requests have not been fetched")
    if facts.in_tag is not None:
        if shipped := code_in_tag(facts):
            return met(*(cite(link) for link in shipped))
        late = list(left_out(facts))
        return unmet(task, *late) if late else unknown("No code in the tag is linked to it")
    if pulls := [link.item for link in code if link.item]:
        result = all_of(ready_to_merge(pull, facts) for pull in pulls)
        is_shown = attempt.on_record.limiting_gates or any(promotions(code, attempt))
        if result.task or is_shown or not is_a_step_up(attempt):
            return result
        return unknown(f"No pull request says that it makes it {attempt.stage}", *result.evidence)
    if cited := [link.claims[0].evidence for link in facts.live(Role.CODE)]:
        return unknown("Pull requests cite it, but none is known to implement it", *cited)
    return unmet(task, Evidence("No code pull request is linked"))
