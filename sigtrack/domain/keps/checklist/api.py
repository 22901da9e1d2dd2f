"""Check that a KEP's code has had the API review that it needs."""

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.keps.checklist.check import (
    Result,
    Task,
    all_of,
    met,
    not_applicable,
    unknown,
    unmet,
)
from sigtrack.domain.keps.checklist.code import NO_TRACKING_ISSUE, feature_code
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.reviews.api_review import ApiState


def api_reviewed(facts: KepFacts) -> Result:
    links = feature_code(facts)
    pulls = [link.item for link in links if link.item]
    if not links and not facts.attempt.kep.issue:
        return unknown(NO_TRACKING_ISSUE)
    if not pulls:
        return unknown(f"{links[0].ref} has not been fetched" if links else "No code is linked")
    return all_of(_of_pull(pull, facts) for pull in pulls)


def _of_pull(pull: ItemAsOf, facts: KepFacts) -> Result:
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
