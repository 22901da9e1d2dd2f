"""Check a KEP's documentation."""

from collections.abc import Callable

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Role
from sigtrack.domain.keps.checklist.check import (
    Result,
    Task,
    all_of,
    met,
    not_applicable,
    unknown,
    unmet,
)
from sigtrack.domain.keps.checklist.pulls import ready_for_review, ready_to_merge
from sigtrack.domain.keps.facts import KepFacts


def docs_opened(facts: KepFacts) -> Result:
    return _of_docs(
        facts, lambda pull: met(Evidence(f"#{pull.ref.number} is for {pull.base}", pull.ref.url))
    )


def docs_in_review(facts: KepFacts) -> Result:
    return _of_docs(facts, lambda pull: ready_for_review(pull, facts))


def docs_ready(facts: KepFacts) -> Result:
    return _of_docs(facts, lambda pull: ready_to_merge(pull, facts))


def _of_docs(facts: KepFacts, check: Callable[[ItemAsOf], Result]) -> Result:
    branch, links = f"dev-{facts.attempt.release}", facts.live(Role.DOCS)
    for_branch = [link for link in links if link.item and link.item.base == branch]
    if pulls := [link.item for link in for_branch if link.item and link.implements]:
        return all_of(map(check, pulls))
    if facts.needs_no_docs:
        return not_applicable("The tracking issue says that no docs are needed")
    if facts.card and facts.card.needs_no_docs:
        return not_applicable("The release team’s board says that no docs are needed")
    if for_branch:
        name = f"#{for_branch[0].ref.number}"
        fact = Evidence(f"{name} only cites the KEP", for_branch[0].ref.url)
        return unmet(Task(facts.authors, f"list {name} in the tracking issue"), fact)
    if unread := [link for link in links if link.item is None or link.item.base is None]:
        return unknown(f"The branch of {unread[0].ref} is not known")
    if not facts.attempt.kep.issue:
        return unknown("The tracking issue, which lists the docs, has not been fetched")
    elsewhere = [
        Evidence(f"#{link.ref.number} is for {link.item.base}", link.ref.url)
        for link in links
        if link.item
    ]
    task = Task(facts.authors, f"open a docs pull request against {branch}")
    return unmet(task, Evidence(f"No docs pull request for {branch} is linked"), *elsewhere)
