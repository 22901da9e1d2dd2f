"""Keep what GitHub says of a subproject's releases: its milestones, its plans and its merges."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from django.conf import settings

from sigtrack.domain import items as domain
from sigtrack.domain.entries import ReleasePlan
from sigtrack.domain.items import State
from sigtrack.domain.subprojects.milestones import Milestone
from sigtrack.domain.subprojects.plans import listed_items
from sigtrack.sources.github.details import FetchedItem, Result
from sigtrack.sources.github.listing import Listing
from sigtrack.store import entries
from sigtrack.store.models import Item, Source
from sigtrack.store.subprojects import git, milestones, plans
from sigtrack.sync.github import wanted
from sigtrack.sync.github.cursor import Cursor


def is_subproject(source: Source) -> bool:
    return source.name not in settings.SIGTRACK.kubernetes.repos


def record_milestones(source: Source, listing: Listing) -> None:
    """Store those that have changed, so that an idle poll writes nothing."""
    repo, at = source.name, listing.at
    last = {x.number: x for x in milestones.versions(repo) if x.seen_at <= at}
    listed = {x.number: x for x in listing.milestones}
    if listing.has_every_milestone:
        listed = {number: Milestone(repo, number, at, None) for number in last} | listed
    for number, version in listed.items():
        before = last.get(number)
        if before and replace(before, seen_at=at) == version:
            continue
        milestones.save(version)
        if before and before.title not in (None, version.title):  # which updates no item
            stale = Item.objects.filter(repo=repo, milestone=before.title, gone_at=None)
            wanted.want(source, list(stale.values_list("number", flat=True)))


def want_plans(source: Source, cursor: Cursor, now: datetime) -> None:
    """Fetch each issue that has turned out to be a plan again, now with its earlier versions."""
    repo = source.name
    numbers = [
        *(issue.number for issue in plans.plan_issues(repo)),
        *(table.plan for table in settings.SIGTRACK.of_repo(repo).releases.values()),
        *(entry.content.plan for entry in entries.in_force(now, ReleasePlan, repo=repo)),
    ]
    if new := sorted(set(filter(None, numbers)).difference(cursor.plans)):
        cursor.plans += new
        wanted.want(source, new, are_issues=True)


def trimmed(result: Result, plan_numbers: Collection[int]) -> Result:
    """Drop the earlier versions of an issue that only shared a request with a plan."""
    if isinstance(result, FetchedItem) and result.number not in plan_numbers:
        return replace(result, item=replace(result.item, earlier_bodies=()))
    return result


def follow_up(source: Source, cursor: Cursor, results: Sequence[Result], now: datetime) -> None:
    """Ask for what the fetched items point to. They must not have been stored yet."""
    if not is_subproject(source):
        return
    items = [result.item for result in results if isinstance(result, FetchedItem)]
    held = Item.objects.filter(repo=source.name)
    if listed := {n for item in items if item.number in cursor.plans for n in _ever_listed(item)}:
        known = {*held.values_list("number", flat=True), *(result.number for result in results)}
        wanted.want(source, sorted(listed - known))
    merged = [item.number for item in items if item.state is State.MERGED]
    # A backfill meets only old merges.
    if cursor.poll and held.filter(number__in=merged, state=State.MERGED).count() < len(merged):
        resting = Source.objects.filter(state=Source.State.CURRENT, due_at__gt=now)
        resting.filter(kind=Source.Kind.GIT, name=git.source_name(source.name)).update(due_at=now)


def _ever_listed(plan: domain.Item) -> set[int]:
    texts = (plan.body, *(version.text for version in plan.earlier_bodies))
    return {each.number for text in texts for each in listed_items(text, plan.repo)}
