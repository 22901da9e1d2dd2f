"""Check a KEP's pull requests: its code, that code's API review, and its docs."""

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
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.links import Basis, KepPull
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.domain.schedule import Phase
from sigtrack.domain.triage.lanes import Lane, author_blockers, is_wip
from sigtrack.domain.triage.merging import MILESTONE_MAINTAINER, PROW, RELEASE_MANAGERS

_VERBS = {Lane.TRIAGE: "triage", Lane.WAITING_ON_REVIEWER: "review", Lane.APPROVED: "merge"}
_IN_A_SENTENCE = {"Any reviewer": "a reviewer", "Any approver": "an approver", PROW: PROW}

NO_TRACKING_ISSUE = "The tracking issue, which lists the code, has not been fetched"


def ready_for_review(pull: ItemAsOf, facts: KepFacts) -> Result:
    name, url = f"#{pull.ref.number}", pull.ref.url
    if pull.is_open and is_wip(pull.snapshot, facts.labels):
        return unmet(next_task(pull, facts), Evidence(f"{name} is work in progress", url))
    return met(Evidence(f"{name} is {'ready for review' if pull.is_open else 'merged'}", url))


def ready_to_merge(pull: ItemAsOf, facts: KepFacts) -> Result:
    """A pull request is ready once it has merged, or has lgtm and approved and is not blocked."""
    name, url, now, labels = f"#{pull.ref.number}", pull.ref.url, pull.snapshot, facts.labels
    if not pull.is_open:
        return met(Evidence(f"{name} merged", url, now.closed_at))
    if (draft := ready_for_review(pull, facts)).task:
        return draft
    if blockers := ", ".join(author_blockers(now, labels)):
        fact = f"{name}: {blockers}"
    elif lacking := [x for x in (labels.lgtm, labels.approved) if x not in now.labels]:
        fact = f"{name} lacks {lacking[0]}"
    elif blocks := sorted(x for x in now.labels if x.startswith(labels.blocks_merge_prefix)):
        fact = f"{name} is labelled {', '.join(blocks)}"
    else:
        return met(Evidence(f"{name} has {labels.lgtm} and {labels.approved}", url))
    return unmet(next_task(pull, facts), Evidence(fact, url))


def next_task(pull: ItemAsOf, facts: KepFacts) -> Task:
    """Put the turn of an open pull request into the words of a KEP's next step."""
    lane, turn = facts.turns[pull.ref]
    name, role = f"#{pull.ref.number}", turn.role or ""
    who = " or ".join(turn.logins[:2]) or _IN_A_SENTENCE.get(role) or role[0].lower() + role[1:]
    if role == MILESTONE_MAINTAINER:
        return Task(who, f"put {name} in the milestone", is_own=False, command=turn.command)
    if lane is Lane.WAITING_ON_APPROVER or role == RELEASE_MANAGERS:
        hint = f" (ask {turn.suggested})" if turn.suggested else ""
        return Task(who, f"approve {name}{hint}", is_own=False)
    if lane in _VERBS and (lane is not Lane.APPROVED or role == PROW):
        return Task(who, f"{_VERBS[lane]} {name}", is_own=False)
    if is_wip(pull.snapshot, facts.labels):
        return Task(who, f"take {name} out of WIP")
    why = ", ".join(author_blockers(pull.snapshot, facts.labels))
    why = why or turn.reason[0].lower() + turn.reason[1:]
    return Task(who, f"unblock {name} ({why})")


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


def api_reviewed(facts: KepFacts) -> Result:
    links = feature_code(facts)
    pulls = [link.item for link in links if link.item]
    if not links and not facts.attempt.kep.issue:
        return unknown(NO_TRACKING_ISSUE)
    if not pulls:
        return unknown(f"{links[0].ref} has not been fetched" if links else "No code is linked")
    return all_of(_api_review_of(pull, facts) for pull in pulls)


def _api_review_of(pull: ItemAsOf, facts: KepFacts) -> Result:
    name, url, author = f"#{pull.ref.number}", pull.ref.url, pull.author or "its author"
    if not pull.is_open:
        return met(Evidence(f"{name} merged", url, pull.snapshot.closed_at))
    review = facts.api_reviews.get(pull.ref)
    is_approved = facts.labels.approved in pull.snapshot.labels
    if review is None:
        if facts.files[pull.ref].is_complete:
            return not_applicable(f"{name} changes no API")
        if is_approved:
            return met(Evidence(f"Every OWNERS file of {name} has its approval", url))
        return unknown(f"The files that {name} changes are not all known")
    fact = Evidence(f"API review of {name}: {review.state.label.lower()}", url, review.since)
    reviewers = " or ".join(review.awaited[:2]) or "an API reviewer"
    task = {
        ApiState.NOT_REQUESTED: Task(
            author, f"ask for API review of {name}", command=f"/label {facts.labels.api_review}"
        ),
        ApiState.UNASSIGNED: Task(reviewers, f"take up {name}", is_own=False),
        ApiState.CHANGES_REQUESTED: Task(author, f"answer the API review of {name}"),
        ApiState.IN_REVIEW: Task(reviewers, f"finish the API review of {name}", is_own=False),
    }.get(review.state)
    return unmet(task, fact) if task else met(fact)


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
