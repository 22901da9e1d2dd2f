"""KEPs as they stood at a moment."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce
from operator import or_

from django.conf import settings
from django.db.models import Max, Q

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.kep import Kep, KepFile, TrackingIssue, join_moves
from sigtrack.domain.keps.metadata import KepMetadata, PrrApprovals
from sigtrack.domain.releases import Release
from sigtrack.domain.revisions import Revision
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import FOREVER
from sigtrack.store import history
from sigtrack.store.documents import proposals
from sigtrack.store.models import Coverage, FileKind, FileRevision, ProposedRevision
from sigtrack.store.revisions import decode, readable
from sigtrack.store.tags import tag


def numbers_naming(releases: Collection[Release], sig: str, as_of: datetime) -> set[int]:
    """KEPs whose kep.yaml or tracking issue had named a release, and may ever name the SIG."""
    names_one = reduce(or_, (Q(releases__contains=tag(release)) for release in releases))
    files = FileRevision.objects.filter(names_one, kind=FileKind.KEP, start__lte=as_of)
    drafts = ProposedRevision.objects.filter(names_one, start__lte=as_of)
    named = (*files.values_list("kep", flat=True), *drafts.values_list("kep", flat=True))
    by_file = {number for number in named if number is not None}
    repo = settings.SIGTRACK.enhancements_repo
    titles = [release.milestone for release in releases]
    numbers = by_file | history.issues_ever_in_milestone(repo, titles, as_of)
    if sig == ALL_SIGS:
        return numbers
    # Decoding every SIG's files would be most of a page's work.
    names_sig = Q(content__icontains=f'"{sig}"') | Q(path__icontains=f"/sig-{sig}/")
    involved = history.issues_ever_of_sig(repo, numbers, sig)
    for table in (FileRevision, ProposedRevision):
        rows = table.objects.filter(names_sig, kind=FileKind.KEP, kep__in=numbers)
        involved.update(number or 0 for number in rows.values_list("kep", flat=True).distinct())
    return involved


def mentioning(numbers: Collection[int], login: str) -> set[int]:
    """Those whose kep.yaml or PRR file may ever name the person."""
    named = Q(kind__in=(FileKind.KEP, FileKind.PRR), content__icontains=f'"{login}"')
    return {
        number or 0
        for table in (FileRevision, ProposedRevision)
        for number in table.objects.filter(named, kep__in=numbers).values_list("kep", flat=True)
    }


def keps(numbers: Collection[int], as_of: datetime) -> list[Kep]:
    """In order of number. A number that two folders share gives two KEPs."""
    files = _files(numbers, as_of)
    issues = _tracking_issues(numbers, as_of)
    proposed = proposals(numbers, as_of)
    drafted = {n for n, pulls in proposed.items() if any(each.metadata for each in pulls.values())}
    found: list[Kep] = []
    for number in sorted(files.keys() | issues.keys() | drafted):
        lines: Sequence[KepFile | None] = join_moves(files[number]) if number in files else [None]
        found += (Kep(number, file, issues.get(number), proposed.get(number, {})) for file in lines)
    return found


def prr_approvals(
    numbers: Collection[int], as_of: datetime
) -> dict[int | None, list[Revision[PrrApprovals]]]:
    approvals = defaultdict(list)
    for row in readable(FileKind.PRR).filter(kep__in=numbers, start__lte=as_of):
        approvals[row.kep].append(decode(row))
    return approvals


def renumbered_to(kep: Kep) -> int | None:
    """The KEP of the same title that appeared as this one was deleted."""
    if not (kep.file and kep.file.deleted_at and kep.metadata):
        return None
    heirs = readable(FileKind.KEP).filter(start=kep.file.deleted_at).exclude(kep=kep.number)
    return next((row.kep for row in heirs if decode(row).content.title == kep.title), None)


def current_metadata(as_of: datetime) -> list[tuple[int, KepMetadata]]:
    """Of every KEP that had a readable kep.yaml then."""
    rows = readable(FileKind.KEP).filter(start__lte=as_of, end__gt=as_of).defer("findings")
    return [(row.kep or 0, decode(row).content) for row in rows]


def has_folder(sig: str) -> bool:
    return FileRevision.objects.filter(kind=FileKind.KEP, path__contains=f"/sig-{sig}/").exists()


def _files(numbers: Collection[int], as_of: datetime) -> dict[int, list[KepFile]]:
    versions = defaultdict(list)
    rows = FileRevision.objects.filter(kind=FileKind.KEP, kep__in=numbers, start__lte=as_of)
    for row in rows.defer("findings", "releases").order_by("pk"):
        versions[row.kep or 0, row.path].append(row)
    files = defaultdict(list)
    for (number, path), of_path in versions.items():
        last = of_path[-1]
        files[number].append(
            KepFile(
                path=path,
                revisions=tuple(decode(row) for row in of_path if row.content is not None),
                added_at=of_path[0].start,
                deleted_at=last.end if last.end <= as_of else None,
                unreadable=last.content is None,
            )
        )
    return files


def _tracking_issues(numbers: Collection[int], as_of: datetime) -> dict[int, TrackingIssue]:
    repo = settings.SIGTRACK.enhancements_repo
    synced = Coverage.objects.filter(repo=repo).aggregate(through=Max("through"))["through"]
    return {
        number: TrackingIssue(
            ref=Ref(repo, number),
            spans=(*past.spans[:-1], replace(past.spans[-1], end=FOREVER)),
            estimated=past.estimated,
            known_through=min(as_of, max(past.spans[-1].start, synced or past.spans[-1].start)),
        )
        for number, past in history.issue_histories(repo, numbers, as_of).items()
    }
