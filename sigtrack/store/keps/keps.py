"""Read KEPs as they stood at a moment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from types import MappingProxyType
from typing import Final

from django.conf import settings

from sigtrack.domain.evidence import Revision
from sigtrack.domain.keps.kep import Kep, KepFile, join_moves
from sigtrack.domain.keps.metadata import KepMetadata, PrrApprovals
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store.cache import Version, cached, cached_each
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import FileVersion, file_index, proposed_index
from sigtrack.store.keps import tracking
from sigtrack.store.keps.documents import proposals

_Grouped = tuple[tuple[str, tuple[FileVersion, ...]], ...]

_NAMING_PEOPLE: Final = (FileKind.KEP, FileKind.PRR)


def numbers_naming(
    releases: Collection[Release], sig: str, as_of: datetime, public: PublicRecord
) -> set[int]:
    """Return the KEPs that a source had put in one of the releases, and that may name the SIG."""
    named = {n for release in releases for n, at in _first_naming(release).items() if at <= as_of}
    titles = [release.milestone for release in releases]
    numbers = named | tracking.ever_in_milestone(titles, as_of)
    numbers = tracking.as_folders(
        numbers.union(*(public.keps_by_release.get(x, ()) for x in releases))
    )
    # Working out every SIG's attempts would be most of a page's work.
    return numbers if sig == ALL_SIGS else numbers & numbers_of(sig)


@cached(Version.GIT)
def _first_naming(release: Release) -> Mapping[int, datetime]:
    """Return when a version of each kep.yaml, merged or proposed, first named the release."""
    indexes = (file_index(FileKind.KEP), proposed_index(FileKind.KEP))
    named = ((x.start, x.kep or 0) for files in indexes for x in files.about([release]))
    return MappingProxyType({n: at for at, n in sorted(named, reverse=True)})


def mentioning(login: str) -> set[int]:
    """Return the KEPs whose kep.yaml or PRR file may ever name the person."""
    indexes = [find(kind) for find in (file_index, proposed_index) for kind in _NAMING_PEOPLE]
    return {number or 0 for files in indexes for number in files.mentioning(login)}


def keps(numbers: Collection[int], as_of: datetime) -> list[Kep]:
    """Return the KEPs in order of number. A number that two folders share gives two."""
    numbers = tracking.as_folders(numbers)
    files, folders = _files(numbers, as_of), tracking.folder_numbers()
    wanted = numbers | {number for number in folders if folders[number] in numbers}
    issues = {folders.get(n, n): issue for n, issue in tracking.issues(wanted, as_of).items()}
    proposed = proposals(numbers, as_of)
    drafted = {n for n, pulls in proposed.items() if any(each.metadata for each in pulls.values())}
    project, found = settings.SIGTRACK.kubernetes, list[Kep]()
    for number in sorted(files.keys() | issues.keys() | drafted):
        lines: Sequence[KepFile | None] = files.get(number) or [None]
        issue, pulls = issues.get(number), proposed.get(number, {})
        found += (Kep(project.kep(number), file, issue, pulls, len(lines) > 1) for file in lines)
    return found


def prr_approvals(
    numbers: Collection[int], as_of: datetime
) -> dict[int | None, list[Revision[PrrApprovals]]]:
    approvals = defaultdict(list)
    for each in file_index(FileKind.PRR).of_keps(set(numbers)):
        if each.json and each.start <= as_of:
            approvals[each.kep].append(each.revision)
    return approvals


def renumbered_to(kep: Kep) -> int | None:
    """Return the KEP of the same title that appeared as this one was deleted."""
    if not (kep.file and kep.file.deleted_at and kep.metadata):
        return None
    heirs = (x for x in file_index(FileKind.KEP).readable if x.start == kep.file.deleted_at)
    return next(
        (x.kep for x in heirs if x.kep != kep.number and x.revision.content.title == kep.title),
        None,
    )


def current_metadata(
    as_of: datetime, only: Collection[int] | None = None
) -> list[tuple[int, KepMetadata]]:
    """Return the number and metadata of every KEP that had a readable kep.yaml then."""
    files = file_index(FileKind.KEP)
    versions = files.versions if only is None else files.of_keps(only)
    return [
        (x.kep or 0, x.revision.content) for x in versions if x.start <= as_of < x.end and x.json
    ]


def called(words: Sequence[str], as_of: datetime) -> list[tuple[int, KepMetadata]]:
    """Return the KEPs whose title and gates then held each of the lower-case words."""
    found = [pair for pair in _by_name() if words[0] in pair[0]]
    versions = (x for text, of_text in found if all(x in text for x in words) for x in of_text)
    return [(each.kep or 0, each.revision.content) for each in versions if each.is_in_force(as_of)]


def people(start: str, as_of: datetime) -> list[str]:
    """Return those whom a KEP then named, and whose login begins with the lower-case `start`."""
    found = (pair for pair in _by_login() if pair[0].lower().startswith(start))
    return [login for login, versions in found if any(x.is_in_force(as_of) for x in versions)]


@cached(Version.GIT)
def _by_name() -> _Grouped:
    versions = file_index(FileKind.KEP).readable
    return _grouped((" ".join(each.revision.content.names).lower(), each) for each in versions)


@cached(Version.GIT)
def _by_login() -> _Grouped:
    files = [(x.revision.content, x) for x in file_index(FileKind.KEP).readable]
    named = [(y, x) for f, x in files for y in (*f.authors, *f.reviewers, *f.approvers)]
    for each in file_index(FileKind.PRR).readable:
        named += ((login, each) for login in each.revision.content.approvers.values())
    return _grouped(named)


def _grouped(pairs: Iterable[tuple[str, FileVersion]]) -> _Grouped:
    found = defaultdict(list)
    for text, version in pairs:
        found[text].append(version)
    return tuple((text, tuple(versions)) for text, versions in found.items())


def alias(name: str, as_of: datetime) -> tuple[str, ...] | None:
    """Return the members of an alias in the enhancements repository, in lower case, if known."""
    versions = [each for each in file_index(FileKind.ALIASES).readable if each.start <= as_of]
    return versions[-1].revision.content.get(name.lower()) if versions else None


@cached(Version.DATA)
def numbers_of(sig: str) -> frozenset[int]:
    """Return the KEPs that may ever name the SIG."""
    indexes = (file_index(FileKind.KEP), proposed_index(FileKind.KEP))
    if sig == ALL_SIGS:
        return frozenset(each.kep for files in indexes for each in files.versions if each.kep)
    by_file = (n for files in indexes for n in (*files.mentioning(sig), *files.filed_under(sig)))
    return frozenset([*filter(None, by_file), *tracking.as_folders(tracking.ever_of_sig(sig))])


def has_folder(sig: str) -> bool:
    return bool(file_index(FileKind.KEP).filed_under(sig))


def _files(numbers: Collection[int], as_of: datetime) -> dict[int, tuple[KepFile, ...]]:
    """Return each number's folders. All moments between two commits share one answer."""
    changed_at: dict[int, datetime] = {}
    for each in file_index(FileKind.KEP).of_keps(numbers):
        if each.start <= as_of:
            at = each.end if each.end <= as_of else each.start
            changed_at[each.kep or 0] = max(at, changed_at.get(each.kep or 0, at))
    return {number: files for (number, _), files in _files_after(changed_at.items()).items()}


@cached_each(Version.GIT)
def _files_after(
    commits: Collection[tuple[int, datetime]],
) -> dict[tuple[int, datetime], tuple[KepFile, ...]]:
    index = file_index(FileKind.KEP)
    return {(n, at): tuple(join_moves(list(files_at(index.of_keps([n]), at)))) for n, at in commits}


def files_at(of_kep: Iterable[FileVersion], as_of: datetime) -> Iterator[KepFile]:
    """Yield the history of each path that one KEP's kep.yaml had had."""
    versions = defaultdict(list)
    for each in of_kep:
        if each.start <= as_of:
            versions[each.path].append(each)
    for path, of_path in versions.items():
        last = of_path[-1]
        yield KepFile(
            path=path,
            revisions=tuple(each.revision for each in of_path if each.json),
            added_at=of_path[0].start,
            deleted_at=last.end if last.end <= as_of else None,
            unreadable=last.json is None,
        )
