"""Work out the API review of pull requests, for the reports that show it."""

from collections.abc import Collection, Mapping
from datetime import datetime

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf, ItemHistory
from sigtrack.domain.items import Files, Ref
from sigtrack.domain.reviews.api_review import (
    REVIEW_EVENTS,
    ApiReview,
    api_people,
    api_review,
    need,
)
from sigtrack.store.files.owners import owners
from sigtrack.store.items.by_ref import descriptions, with_histories


def api_reviews(
    pulls: Collection[ItemAsOf],
    files: Mapping[Ref, Files],
    as_of: datetime,
    past: Mapping[Ref, ItemHistory] | None = None,
) -> dict[Ref, ApiReview]:
    """Return the API review of each pull request that needs one."""
    config = settings.SIGTRACK
    labels, rules = config.labels, config.file.api_review
    by_repo = {repo: owners(repo) for repo in {pull.ref.repo for pull in pulls}}
    people = {repo: api_people(each, rules) for repo, each in by_repo.items()}
    needs = {
        pull.ref: needed
        for pull in pulls
        if (needed := need(pull, files[pull.ref].paths, by_repo[pull.ref.repo], labels, rules))
        # Elsewhere it is voluntary, unless OWNERS demand it.
        if config.project_of(pull.ref.repo).has_api_review
        or needed.guards
        or labels.api_review in needed.labels
    }
    past = past or with_histories(
        [pull for pull in pulls if pull.ref in needs], as_of, REVIEW_EVENTS
    )
    bodies, activity = descriptions(needs), config.file.activity
    return {
        ref: api_review(past[ref], bodies[ref], needs[ref], people[ref.repo], labels, activity)
        for ref in needs
    }
