"""Checks on a KEP's documentation."""

from collections.abc import Callable

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import Role
from sigtrack.domain.keps.checklist.check import (
    Result,
    Task,
    all_of,
    met,
    ready_for_review,
    ready_to_merge,
    unknown,
    unmet,
)
from sigtrack.domain.keps.dossier import Dossier


def docs_opened(dossier: Dossier) -> Result:
    return _of_docs(
        dossier, lambda pull: met(Evidence(f"#{pull.ref.number} is for {pull.base}", pull.ref.url))
    )


def docs_in_review(dossier: Dossier) -> Result:
    return _of_docs(dossier, lambda pull: ready_for_review(pull, dossier.labels))


def docs_ready(dossier: Dossier) -> Result:
    return _of_docs(dossier, lambda pull: ready_to_merge(pull, dossier.labels))


def _of_docs(dossier: Dossier, check: Callable[[ItemAsOf], Result]) -> Result:
    branch, links = f"dev-{dossier.attempt.release}", dossier.live(Role.DOCS)
    for_branch = [link for link in links if link.item and link.item.base == branch]
    if pulls := [link.item for link in for_branch if link.item and link.implements]:
        return all_of(map(check, pulls))
    if for_branch:
        name = f"#{for_branch[0].ref.number}"
        fact = Evidence(f"{name} only cites the KEP", for_branch[0].ref.url)
        return unmet(Task(dossier.authors, f"list {name} in the tracking issue"), fact)
    if unread := [link for link in links if link.item is None or link.item.base is None]:
        return unknown(f"The branch of {unread[0].ref} is not known")
    if not dossier.attempt.kep.issue:
        return unknown("The tracking issue, which lists the docs, has not been fetched")
    elsewhere = [
        Evidence(f"#{link.ref.number} is for {link.item.base}", link.ref.url)
        for link in links
        if link.item
    ]
    task = Task(dossier.authors, f"open a docs pull request against {branch}")
    return unmet(task, Evidence(f"No docs pull request for {branch} is linked"), *elsewhere)
