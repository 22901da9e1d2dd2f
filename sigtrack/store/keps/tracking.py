"""The KEPs' tracking issues."""

from collections.abc import Collection
from datetime import datetime

from django.conf import settings
from django.db.models import Exists, Min, OuterRef

from sigtrack.domain.history.replay import History, Span
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.keps.kep import TrackingIssue
from sigtrack.domain.times import FOREVER
from sigtrack.store import models, sources
from sigtrack.store.cache import cached
from sigtrack.store.items.spans import to_histories


def issues(numbers: Collection[int], as_of: datetime) -> dict[int, TrackingIssue]:
    repo = settings.SIGTRACK.enhancements_repo
    synced = max((row.through for row in sources.covered() if row.repo == repo), default=None)
    return {
        number: TrackingIssue(
            ref=Ref(repo, number),
            spans=(*begun[:-1], Span(begun[-1].start, FOREVER, begun[-1].snapshot)),
            estimated=past.estimated,
            known_through=min(as_of, max(begun[-1].start, synced or begun[-1].start)),
        )
        for number, past in _histories(numbers).items()
        if (begun := [span for span in past.spans if span.start <= as_of])
    }


def ever_in_milestone(titles: Collection[str], as_of: datetime) -> set[int]:
    return {n for title in titles for n, at in _first_in(title).items() if at <= as_of}


@cached(models.Presence)
def ever_of_sig(sig: str) -> set[int]:
    repo = settings.SIGTRACK.enhancements_repo
    issues = models.Item.objects.filter(repo=repo, type=ItemType.ISSUE)
    labelled = models.Presence.objects.filter(item=OuterRef("pk"), sig=sig)
    return set(issues.filter(Exists(labelled)).values_list("number", flat=True))


@cached(models.Span)
def _first_in(milestone: str) -> dict[int, datetime]:
    repo = settings.SIGTRACK.enhancements_repo
    spans = models.Span.objects.filter(milestone=milestone, repo=repo, type=ItemType.ISSUE)
    return dict(spans.values_list("number").annotate(Min("start")))


def _histories(numbers: Collection[int]) -> dict[int, History]:
    """A page reads the whole past of dozens, and the next page of much the same ones."""
    repo, known = settings.SIGTRACK.enhancements_repo, _histories_read()
    if unread := [number for number in numbers if number not in known]:
        items = models.Item.objects.filter(repo=repo, type=ItemType.ISSUE, number__among=unread)
        found = to_histories(models.Span.objects.filter(item__each_of=items))
        known.update({number: found.get(Ref(repo, number)) for number in unread})
    return {number: past for number in numbers if (past := known[number])}


@cached(models.Span)
def _histories_read() -> dict[int, History | None]:
    return {}
