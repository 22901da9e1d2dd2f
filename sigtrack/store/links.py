"""What items, release notes and people say about which pull request belongs to which KEP."""

from collections.abc import Collection
from datetime import datetime
from operator import itemgetter

from django.conf import settings
from django.db.models import Exists, OuterRef

from sigtrack.domain.entries import LinkCorrection
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.links import Basis, Claim
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.times import FOREVER
from sigtrack.store import entries, named, releases
from sigtrack.store.fields import instant
from sigtrack.store.models import Item, KepLink
from sigtrack.store.prepared import Query, prepared

_BASES = {each.value: each for each in Basis}


def claims_about_keps(numbers: Collection[int], as_of: datetime) -> list[Claim]:
    return [
        Claim(
            kep,
            Ref(repo, number),
            _BASES[basis],
            instant(since),
            Stage(stage) if stage else None,
            Release.match(release) if release else None,
            Ref(said_in_repo, said_in).url,
        )
        for kep, repo, number, basis, since, stage, release, said_in_repo, said_in in _about(
            keps=numbers, at=as_of
        )
        # Another project may build on a KEP, but is part of it only if the KEP says so.
        if settings.SIGTRACK.is_kubernetes(said_in_repo)
    ]


@prepared
def _about(*, keps: Collection[int], at: datetime) -> Query:
    rows = KepLink.objects.filter(kep__among=keps, since__lte=at).order_by("pk")
    columns = ("kep", "repo", "number", "basis", "since", "stage", "release")
    return rows.values_list(*columns, "item__repo", "item__number")


def keps_of_pulls(
    refs: Collection[Ref], as_of: datetime, release: Release | None
) -> dict[Ref, int]:
    """For each pull request that has one, the KEP with the strongest claim to it in the release."""
    said = (entry.content for entry in entries.in_force(as_of, LinkCorrection))
    latest = {each.question: each for each in said}.values()
    corrections = {(x.ref, x.kep): True for x in latest if x.linked}
    corrections |= {(x.ref, x.kep): x.linked for x in latest if x.release == release}
    claims = [
        (_BASES[basis].rank, Ref(repo, number), kep)
        for repo, numbers in named.by_repo(refs)
        for basis, number, kep in _naming(repo, numbers=numbers, at=as_of)
    ]
    weakest_first = sorted(claims, key=itemgetter(0), reverse=True)
    pairs = [*((ref, kep) for _, ref, kep in weakest_first), *corrections]
    return {ref: kep for ref, kep in pairs if ref in refs and corrections.get((ref, kep), True)}


@prepared
def _naming(repo: str, *, numbers: Collection[int], at: datetime) -> Query:
    rows = KepLink.objects.filter(repo=repo, number__among=numbers, since__lte=at)
    return rows.order_by("pk").values_list("basis", "number", "kep")


def unfetched() -> set[Ref]:
    """Linked pull requests that we do not hold. They need not carry a polled SIG's label."""
    is_held = Exists(Item.objects.filter(repo=OuterRef("repo"), number=OuterRef("number")))
    listed = KepLink.objects.filter(~is_held, basis=Basis.TRACKING_ISSUE)
    cited = {entry.content.ref for entry in entries.in_force(FOREVER, LinkCorrection)}
    for requests in releases.exceptions(FOREVER).values():
        cited.update(ref for request in requests for ref in request.pull_requests)
    for notes in releases.all_release_notes(FOREVER).values():
        cited.update(note.pull_request for note in notes.kep_notes)
    return {Ref(*row) for row in listed.values_list("repo", "number")} | cited - named.held(cited)
