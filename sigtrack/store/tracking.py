"""The KEPs' tracking issues.

A page reads the whole past of dozens. They seldom change, so a process holds each until it does.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.conf import settings
from django.db.models import Min, QuerySet

from sigtrack.domain.history import History, Span
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.keps.kep import TrackingIssue
from sigtrack.domain.times import FOREVER
from sigtrack.store import models, sources, version
from sigtrack.store.tags import split_tags
from sigtrack.store.trails import pasts
from sigtrack.store.visibility import not_hidden


@dataclass(frozen=True)
class _Index:
    """Of every tracking issue, by number."""

    digests: dict[int, str]
    first_in_milestone: dict[str | None, dict[int, datetime]]
    ever_of_sig: dict[str, set[int]]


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
    first = _index().first_in_milestone
    return {n for title in titles for n, at in first.get(title, {}).items() if at <= as_of}


def ever_of_sig(sig: str) -> set[int]:
    return _index().ever_of_sig.get(sig, set())


def _histories(numbers: Collection[int]) -> dict[int, History]:
    repo, known = settings.SIGTRACK.enhancements_repo, _index().digests
    digests = {number: known[number] for number in numbers if number in known}
    held = _held(version.current(version.DERIVED))
    found = {n: kept[1] for n, x in digests.items() if (kept := held.get(n)) and kept[0] == x}
    if changed := digests.keys() - found.keys():
        for ref, past in pasts((Ref(repo, n) for n in changed), FOREVER).items():
            held[ref.number], found[ref.number] = (digests[ref.number], past), past
    return found


@lru_cache(maxsize=1)
def _held(_version: str) -> dict[int, tuple[str, History]]:
    """Each with the digest of the facts that it came from."""
    return {}


def _index() -> _Index:
    return _read_index(settings.SIGTRACK.enhancements_repo, version.current(version.TRACKING))


@lru_cache(maxsize=1)
def _read_index(repo: str, _version: str) -> _Index:
    digests = dict(_issues(repo).filter(gone_at=None).values_list("number", "digest"))
    index = _Index(digests, defaultdict(dict), defaultdict(set))
    spans = models.Span.objects.filter(item__in=_issues(repo))
    for number, milestone, sigs, start in spans.values_list("number", "milestone", "sigs").annotate(
        Min("start")
    ):
        first = index.first_in_milestone[milestone]
        first[number] = min(start, first.get(number, start))
        for sig in split_tags(sigs):
            index.ever_of_sig[sig].add(number)
    return index


def _issues(repo: str) -> QuerySet[models.Item]:
    return models.Item.objects.filter(not_hidden(), repo=repo, type=ItemType.ISSUE)
