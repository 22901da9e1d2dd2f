"""Read the KEPs' tracking issues."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from types import MappingProxyType

from django.conf import settings
from django.db.models import Exists, F, Min, OuterRef

from sigtrack.domain.history.replay import History, Span
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.keps.kep import TrackingIssue
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.tracking_body import Remark
from sigtrack.domain.releases import Release
from sigtrack.domain.times import FOREVER
from sigtrack.store import models, sources
from sigtrack.store.cache import Version, cached, cached_each
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import file_index
from sigtrack.store.items.by_ref import among
from sigtrack.store.items.spans import to_histories


def issues(
    numbers: Collection[int], as_of: datetime, subproject: str | None = None
) -> dict[int, TrackingIssue]:
    repo = subproject or settings.SIGTRACK.enhancements_repo
    synced = max((row.through for row in sources.covered() if row.repo == repo), default=None)
    return {
        ref.number: TrackingIssue(
            ref=ref,
            spans=(*begun[:-1], Span(begun[-1].start, FOREVER, begun[-1].snapshot)),
            estimated=past.estimated,
            known_through=min(as_of, max(begun[-1].start, synced or begun[-1].start)),
        )
        for ref, past in _histories([Ref(repo, number) for number in numbers]).items()
        if (begun := [span for span in past.spans if span.start <= as_of])
    }


@cached(Version.DATA)
def folder_numbers() -> Mapping[int, int]:
    """Map each issue with no folder of its own to the folder it links, if that has no issue."""
    linking = models.TrackingRemark.objects.filter(until=FOREVER).exclude(folder_number=None)
    pairs = linking.exclude(folder_number=F("item__number"))
    linked = {n: folder or 0 for n, folder in pairs.values_list("item__number", "folder_number")}
    repo, claims = settings.SIGTRACK.enhancements_repo, Counter(linked.values())
    issues = models.Item.objects.filter(repo=repo, type=ItemType.ISSUE, number__among=claims)
    taken = set(issues.values_list("number", flat=True))
    folders = {each.kep for each in file_index(FileKind.KEP).versions}
    free = {folder for folder in claims if claims[folder] == 1} & folders - taken
    return MappingProxyType({n: x for n, x in linked.items() if n not in folders and x in free})


def as_folders(numbers: Iterable[int]) -> set[int]:
    """Return the number of each KEP's folder, which is the one that the KEP goes by."""
    folders = folder_numbers()
    return {folders.get(number, number) for number in numbers}


def without_docs(as_of: datetime) -> dict[int, list[Remark]]:
    """Return, for each issue, the remarks in which it then said that no docs are needed."""
    found = defaultdict(list)
    for number, since, until, remark in _docs_remarks():
        if since <= as_of < until:
            found[number].append(remark)
    return found


@cached(Version.DATA)
def _docs_remarks() -> tuple[tuple[int, datetime, datetime, Remark], ...]:
    rows = models.TrackingRemark.objects.filter(needs_no_docs=True)
    return tuple(
        (
            n,
            since,
            until,
            Remark(None, True, Stage(stage) if stage else None, Release.match(release)),
        )
        for n, since, until, stage, release in rows.values_list(
            "item__number", "since", "until", "stage", "release"
        )
    )


def ever_in_milestone(titles: Collection[str], as_of: datetime) -> set[int]:
    return {n for title in titles for n, at in _first_in(title).items() if at <= as_of}


def ever_of_sig(sig: str) -> frozenset[int]:
    repo = settings.SIGTRACK.enhancements_repo
    issues = models.Item.objects.filter(repo=repo, type=ItemType.ISSUE)
    labelled = models.Presence.objects.filter(item=OuterRef("pk"), sig=sig)
    return frozenset(issues.filter(Exists(labelled)).values_list("number", flat=True))


@cached(Version.DATA)
def _first_in(milestone: str) -> Mapping[int, datetime]:
    repo = settings.SIGTRACK.enhancements_repo
    spans = models.Span.objects.filter(milestone=milestone, repo=repo, type=ItemType.ISSUE)
    return MappingProxyType(dict(spans.values_list("number").annotate(Min("start"))))


@cached_each(Version.DATA)  # a page reads dozens, and the next page much the same ones
def _histories(refs: Collection[Ref]) -> dict[Ref, History]:
    items = models.Item.objects.filter(among(refs), type=ItemType.ISSUE)
    return to_histories(models.Span.objects.filter(item__each_of=items))
