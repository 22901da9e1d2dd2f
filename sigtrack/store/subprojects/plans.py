"""Read a subproject's milestones, its plan issues, and the pull requests that cite its issues."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from types import MappingProxyType
from typing import NamedTuple

from django.db.models import Count, Min, QuerySet

from sigtrack.domain.items import Item, ItemType, Ref, State
from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.plans import release_planned_by
from sigtrack.store import models
from sigtrack.store.cache import Version, cached
from sigtrack.store.items.save import read_items
from sigtrack.store.items.visibility import not_hidden


class PlanIssue(NamedTuple):
    release: Release
    number: int
    created_at: datetime


@cached(Version.DATA)
def milestones(repo: str) -> Mapping[Release, datetime]:
    """Return when an item first had each release's milestone."""
    spans = models.Span.objects.filter(milestone__isnull=False, repo=repo)
    firsts = spans.values_list("milestone").annotate(Min("start"))
    return MappingProxyType({x: at for title, at in firsts if (x := Release.match(title))})


def busiest_milestone(repo: str, since: datetime, as_of: datetime) -> Release | None:
    """Return the release in whose milestone the most open items changed in that time."""
    spans = models.Span.objects.filter(
        milestone__isnull=False, state=State.OPEN, repo=repo, start__gt=since, start__lte=as_of
    )
    counts = spans.values_list("milestone").annotate(Count("item", distinct=True))
    ranked = [(count, x) for title, count in counts if (x := Release.match(title))]
    return max(ranked)[1] if ranked else None


def in_milestone(
    repo: str, release: Release, as_of: datetime
) -> Iterator[tuple[int, datetime, datetime]]:
    """Yield each span that had the milestone, as its item's number, its start and its end."""
    spans = models.Span.objects.filter(milestone=release.milestone, repo=repo, start__lte=as_of)
    yield from spans.order_by("start").values_list("number", "start", "end")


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
