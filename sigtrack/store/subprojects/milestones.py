"""Store a subproject's milestones, and read what was in them. A hidden repository has none."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, fields
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Count, Min, QuerySet

from sigtrack.domain.items import Event, EventType, State
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import spelt_milestone
from sigtrack.domain.subprojects import renames
from sigtrack.domain.subprojects.milestones import Milestone
from sigtrack.store import models
from sigtrack.store.cache import Version, cached, writing
from sigtrack.store.items.visibility import not_hidden

_COLUMNS = [field.name for field in fields(Milestone)]


class Membership(NamedTuple):
    """An item had a milestone through [start, end)."""

    number: int
    start: datetime
    end: datetime


@writing(Version.DATA)
def save(version: Milestone) -> None:
    models.Milestone.objects.update_or_create(
        repo=version.repo, number=version.number, seen_at=version.seen_at, defaults=asdict(version)
    )


def every() -> Iterator[Milestone]:
    return _read(models.Milestone.objects.all())


@cached(Version.DATA)
def versions(repo: str) -> tuple[Milestone, ...]:
    """Return every version of the repository's milestones, oldest first."""
    return tuple(_read(models.Milestone.objects.filter(not_hidden(), repo=repo)))


def _read(rows: QuerySet[models.Milestone]) -> Iterator[Milestone]:
    ordered = rows.order_by("repo", "seen_at", "number").values_list(*_COLUMNS)
    return (Milestone(*row) for row in ordered)


@cached(Version.DATA)
def memberships(repo: str, release: Release) -> tuple[Membership, ...]:
    """Return what has been in a release's milestone, under any of its titles."""
    titles = {release.milestone, *(rename.old for rename in _renames(repo))}
    return tuple(run for title, run in _runs(repo, titles) if title == release.milestone)


def in_use(repo: str, as_of: datetime) -> list[Release]:
    """Return the releases whose milestone an item had been given by then."""
    return list({release for release, at in _first_uses(repo) if at <= as_of})


@cached(Version.DATA)
def _first_uses(repo: str) -> tuple[tuple[Release, datetime], ...]:
    firsts = dict(_spans(repo).values_list("milestone").annotate(Min("start")))
    old = {rename.old for rename in _renames(repo)} if firsts else set()
    uses = [
        *((title, at) for title, at in firsts.items() if title not in old),
        *((title, run.start) for title, run in _runs(repo, old)),
    ]
    return tuple((release, at) for title, at in uses if (release := Release.match(title)))


def _runs(repo: str, titles: Collection[str]) -> Iterator[tuple[str, Membership]]:
    """Yield each membership under one of the titles, with the title of its milestone now."""
    runs: list[tuple[str, Membership]] = []
    spans = _spans(repo).filter(milestone__in=titles).order_by("number", "start")
    for title, number, start, end in spans.values_list("milestone", "number", "start", "end"):
        if runs and (runs[-1][0], runs[-1][1].number, runs[-1][1].end) == (title, number, start):
            start = runs.pop()[1].start
        runs.append((title or "", Membership(number, start, end)))
    renamed = _renames(repo) if runs else ()
    return ((renames.present_title(title, run.end, renamed), run) for title, run in runs)


def busiest(repo: str, since: datetime, as_of: datetime) -> Release | None:
    """Return the release in whose milestone the most open items changed in that time."""
    spans = _spans(repo).filter(state=State.OPEN, start__gt=since, start__lte=as_of)
    counts = spans.values_list("milestone").annotate(Count("item", distinct=True))
    known = in_use(repo, as_of)
    ranked = [(count, x) for title, count in counts if (x := Release.match(title)) and x in known]
    return max(ranked)[1] if ranked else None


def _spans(repo: str) -> QuerySet[models.Span]:
    return models.Span.objects.filter(milestone__isnull=False, repo=repo)


@cached(Version.DATA)
def _renames(repo: str) -> tuple[renames.Rename, ...]:
    rows = models.Event.objects.filter(
        item__in=_spans(repo).values("item"),
        type__in=(EventType.MILESTONED, EventType.DEMILESTONED),
    ).order_by("item", "position")
    timelines = []
    columns = ("item", "item__milestone", "at", "type", "subject")
    for _, run in groupby(rows.values_list(*columns), itemgetter(0)):
        its = list(run)
        events = [Event(at, EventType(x), subject=spelt_milestone(t)) for *_, at, x, t in its]
        timelines.append(renames.Timeline(events, spelt_milestone(its[0][1] or "")))
    found = {(x.old, x.new): x for x in renames.inferred(timelines)}
    # A poll knows the time better.
    found |= {(x.old, x.new): x for x in renames.seen(versions(repo))}
    return tuple(sorted(found.values()))
