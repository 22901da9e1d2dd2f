"""The KEPs' tracking issues.

A page reads the whole past of dozens. They seldom change, so a process holds each until it does.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from django.conf import settings
from django.db.models import Max, QuerySet

from sigtrack.domain.history import History
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.keps.kep import TrackingIssue
from sigtrack.domain.times import FOREVER
from sigtrack.store import models, version
from sigtrack.store.spans import spans_of
from sigtrack.store.tags import tag


def issues(numbers: Collection[int], as_of: datetime) -> dict[int, TrackingIssue]:
    covered = models.Coverage.objects.filter(repo=settings.SIGTRACK.enhancements_repo)
    synced = covered.aggregate(through=Max("through"))["through"]
    return {
        ref.number: TrackingIssue(
            ref=ref,
            spans=(*begun[:-1], replace(begun[-1], end=FOREVER)),
            estimated=past.estimated,
            known_through=min(as_of, max(begun[-1].start, synced or begun[-1].start)),
        )
        for ref, past in _histories(numbers).items()
        if (begun := [span for span in past.spans if span.start <= as_of])
    }


def ever_in_milestone(titles: Collection[str], as_of: datetime) -> set[int]:
    spans = models.Span.objects.filter(milestone__in=titles, start__lte=as_of, item__in=_issues())
    return set(spans.values_list("item__number", flat=True).distinct())


def ever_of_sig(numbers: Collection[int], sig: str) -> set[int]:
    named = _issues().filter(number__in=numbers)
    spans = models.Span.objects.filter(item__in=named, sigs__contains=tag(sig))
    return set(spans.values_list("item__number", flat=True).distinct())


def _histories(numbers: Collection[int]) -> dict[Ref, History]:
    rows = _issues().filter(number__in=numbers, gone_at=None)
    digests = {Ref(repo, n): x for repo, n, x in rows.values_list("repo", "number", "digest")}
    held = _held(version.current(version.DERIVED))
    found = {r: kept[1] for r, x in digests.items() if (kept := held.get(r)) and kept[0] == x}
    if changed := [ref.number for ref in digests.keys() - found.keys()]:
        for ref, past in spans_of(_issues().filter(number__in=changed), FOREVER).items():
            held[ref], found[ref] = (digests[ref], past), past
    return found


@lru_cache(maxsize=1)
def _held(_version: str) -> dict[Ref, tuple[str, History]]:
    """Each with the digest of the facts that it came from."""
    return {}


def _issues() -> QuerySet[models.Item]:
    return models.Item.objects.filter(repo=settings.SIGTRACK.enhancements_repo, type=ItemType.ISSUE)
