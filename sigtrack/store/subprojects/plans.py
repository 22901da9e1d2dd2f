"""Read a subproject's plan issues, and the pull requests that cite its issues."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import QuerySet

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Item, ItemType, Ref, State
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.subprojects.plans import release_planned_by
from sigtrack.store import models
from sigtrack.store.cache import Version, cached
from sigtrack.store.items.save import read_items
from sigtrack.store.items.selection import Selection, between, spans_at
from sigtrack.store.items.visibility import not_hidden

_CLOSING_TAKES = timedelta(seconds=5)


class PlanIssue(NamedTuple):
    release: Release
    number: int
    created_at: datetime


@cached(Version.DATA)
def plan_issues(repo: str) -> tuple[PlanIssue, ...]:
    """Return the issues whose present titles say that they plan a release, oldest first."""
    rows = _issues(repo).filter(title__contains=".").order_by("number")
    return tuple(
        PlanIssue(release, number, created_at)
        for title, number, created_at in rows.values_list("title", "number", "created_at")
        if (release := release_planned_by(title, repo))
    )


@cached(Version.DATA)
def issue(ref: Ref) -> Item | None:
    return next(read_items(_issues(ref.repo).filter(number=ref.number)), None)


def _issues(repo: str) -> QuerySet[models.Item]:
    return models.Item.objects.filter(not_hidden(), repo=repo, type=ItemType.ISSUE, gone_at=None)


def citing(repo: str, numbers: Collection[int]) -> dict[int, dict[Ref, bool]]:
    """Map each item to the pull requests that cite it, and those to whether they fix it."""
    found: dict[int, dict[Ref, bool]] = defaultdict(dict)
    rows = models.Citation.objects.filter(repo=repo, cited__among=numbers).order_by("pull_request")
    for cited, pull, fixes in rows.values_list("cited", "pull_request", "fixes"):
        found[cited][Ref(repo, pull)] = fixes
    return found


def closer_of(issue: ItemAsOf) -> Ref | None:
    """Return the pull request whose merge closed an issue, as one that was linked by hand does."""
    if issue.is_pull or not (at := issue.snapshot.closed_at):
        return None
    return _merged_just_before(issue.ref.repo, at)


@cached(Version.DATA)
def _merged_just_before(repo: str, at: datetime) -> Ref | None:
    since = at - _CLOSING_TAKES
    present = between(Selection(ALL_SIGS, (repo,)), since, at, ItemType.PR)
    merged = spans_at(present, at).filter(state=State.MERGED, closed_at__gt=since)
    numbers = list(merged.values_list("number", flat=True)[:2])
    return Ref(repo, numbers[0]) if len(numbers) == 1 else None
