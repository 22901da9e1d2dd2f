"""What items, release notes and people say about which pull request belongs to which KEP."""

from collections.abc import Collection, Iterator
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from sigtrack.domain.entries import LinkCorrection
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.links import Basis, Claim
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.times import FOREVER
from sigtrack.store import entries, history, releases
from sigtrack.store.models import Item, KepLink


def claims_about_keps(numbers: Collection[int], as_of: datetime) -> list[Claim]:
    return list(_claims(KepLink.objects.filter(kep__in=numbers, since__lte=as_of)))


def keps_of_pulls(refs: Collection[Ref], as_of: datetime) -> dict[Ref, int]:
    """For each pull request that has one, the KEP with the strongest claim to it."""
    if not refs:
        return {}
    rows = KepLink.objects.filter(
        repo__in={ref.repo for ref in refs},
        number__in={ref.number for ref in refs},
        since__lte=as_of,
    )
    corrections = {
        (entry.content.ref, entry.content.kep): entry.content.linked
        for entry in entries.in_force(as_of, LinkCorrection)
    }
    weakest_first = sorted(_claims(rows), key=lambda claim: -list(Basis).index(claim.basis))
    pairs = [*((claim.ref, claim.kep) for claim in weakest_first), *corrections]
    return {ref: kep for ref, kep in pairs if ref in refs and corrections.get((ref, kep), True)}


def unfetched() -> set[Ref]:
    """Linked pull requests that we do not hold. They need not carry a polled SIG's label."""
    is_held = Exists(Item.objects.filter(repo=OuterRef("repo"), number=OuterRef("number")))
    listed = KepLink.objects.filter(~is_held, basis=Basis.TRACKING_ISSUE)
    named = {entry.content.ref for entry in entries.in_force(FOREVER, LinkCorrection)}
    for requests in releases.exceptions(FOREVER).values():
        named.update(ref for request in requests for ref in request.pull_requests)
    for notes in releases.all_release_notes(FOREVER).values():
        named.update(note.pull_request for note in notes.kep_notes)
    return {Ref(*row) for row in listed.values_list("repo", "number")} | named - history.held(named)


def _claims(rows: QuerySet[KepLink]) -> Iterator[Claim]:
    columns = ("kep", "repo", "number", "basis", "since", "stage", "release")
    for kep, repo, number, basis, since, stage, release, *source in rows.order_by("pk").values_list(
        *columns, "item__repo", "item__number"
    ):
        yield Claim(
            kep=kep,
            ref=Ref(repo, number),
            basis=Basis(basis),
            since=since,
            stage=Stage(stage) if stage else None,
            release=Release.match(release),
            url=Ref(*source).url,
        )
