"""Read what items, release notes and people say of which pull request belongs to which KEP."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import chain
from operator import itemgetter

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from sigtrack.domain.entries import LinkCorrection
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.links import Basis, Claim
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.times import FOREVER
from sigtrack.store import entries
from sigtrack.store.cache import Version, cached_each
from sigtrack.store.files import releases
from sigtrack.store.items import by_ref
from sigtrack.store.keps.tracking import as_folders, folder_numbers
from sigtrack.store.models import Item, KepLink


def claims_about_keps(numbers: Collection[int], as_of: datetime) -> list[Claim]:
    return [x for x in _ever_claimed(numbers) if x.since <= as_of < (x.until or FOREVER)]


def withdrawn_claims(numbers: Collection[int], as_of: datetime) -> list[Claim]:
    """Return the claims that tracking issues had listed, and no longer did."""
    return [x for x in _ever_claimed(numbers) if x.until and x.until <= as_of]


def _ever_claimed(numbers: Collection[int]) -> Iterator[Claim]:
    return chain.from_iterable(_claims(sorted(numbers)).values())


@cached_each(Version.DATA)
def _claims(numbers: Collection[int]) -> dict[int, tuple[Claim, ...]]:
    folders, found = folder_numbers(), defaultdict(list)
    columns = ("kep", "repo", "number", "basis", "since", "until", "stage", "release")
    # Another project may build on a KEP, but is part of it only if the KEP says so.
    ours = KepLink.objects.filter(item__repo__in=settings.SIGTRACK.kubernetes.repos)
    rows = ours.filter(kep__among=numbers).order_by("pk")
    for row in rows.values(*columns, "item__repo", "item__number"):
        found[row["kep"]].append(
            Claim(
                kep=folders.get(row["kep"], row["kep"]),
                ref=Ref(row["repo"], row["number"]),
                basis=Basis(row["basis"]),
                since=row["since"],
                until=row["until"],
                stage=Stage(row["stage"]) if row["stage"] else None,
                release=Release.match(row["release"]),
                url=Ref(row["item__repo"], row["item__number"]).url,
            )
        )
    return {number: tuple(claims) for number, claims in found.items()}


def keps_of_pulls(
    refs: Collection[Ref], as_of: datetime, release: Release | None
) -> dict[Ref, int]:
    """Map each pull request to the KEP with the strongest claim to it in the release, if any."""
    if not refs:
        return {}
    latest = [entry.content for entry in entries.holding(as_of, LinkCorrection)]
    corrections = {(x.ref, x.kep): True for x in latest if x.linked}
    corrections |= {(x.ref, x.kep): x.linked for x in latest if x.release == release}
    rows = _standing(as_of).filter(by_ref.among(refs))
    claims = [
        (Basis(basis).rank, Ref(repo, number), folder_numbers().get(kep, kep))
        for basis, repo, number, kep in rows.values_list("basis", "repo", "number", "kep")
    ]
    weakest_first = sorted(claims, key=itemgetter(0), reverse=True)
    pairs = [*((ref, kep) for _, ref, kep in weakest_first), *corrections]
    return {ref: kep for ref, kep in pairs if ref in refs and corrections.get((ref, kep), True)}


def claimed_for(ref: Ref, as_of: datetime) -> set[int]:
    """Return the KEPs that a pull request implements, by its own word or a tracking issue's."""
    rows = _standing(as_of).filter(by_ref.among([ref])).exclude(basis=Basis.BODY)
    return as_folders(rows.values_list("kep", flat=True))


def unfetched() -> set[Ref]:
    """Return the linked pull requests that are not held, whichever SIG's label they carry."""
    is_held = Exists(Item.objects.filter(repo=OuterRef("repo"), number=OuterRef("number")))
    listed = KepLink.objects.filter(~is_held, basis=Basis.TRACKING_ISSUE)
    cited = {entry.content.ref for entry in entries.in_force(FOREVER, LinkCorrection)}
    for requests in releases.exceptions(FOREVER).values():
        cited.update(ref for request in requests for ref in request.pull_requests)
    for notes in releases.all_release_notes(FOREVER).values():
        cited.update(note.pull_request for note in notes.kep_notes)
    return {Ref(*row) for row in listed.values_list("repo", "number")} | cited - by_ref.held(cited)


def _standing(as_of: datetime) -> QuerySet[KepLink]:
    return KepLink.objects.filter(since__lte=as_of, until__gt=as_of).order_by("pk")
