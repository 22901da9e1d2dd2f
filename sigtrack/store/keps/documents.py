"""Read a KEP's kep.yaml, README and PRR file at a moment, merged or in open pull requests."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from types import MappingProxyType

from django.conf import settings

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.kep import Documents, Kep
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store.cache import Version, cached, cached_each
from sigtrack.store.files.kinds import FILE_KINDS, FileKind
from sigtrack.store.files.versions import FileVersion, file_index, proposed, proposed_index
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.items.selection import Selection
from sigtrack.store.models import ProposedRevision

_FIELDS: dict[str, str] = {FileKind.KEP: "metadata", FileKind.README: "readme", FileKind.PRR: "prr"}


def has_been_read() -> bool:
    return bool(file_index(FileKind.KEP).versions)


def merged(kep: Kep, as_of: datetime) -> Documents:
    """Return the KEP's documents as they stood on the main branch."""
    folder = _folder_at(kep, as_of)
    in_force = (x for x in _versions().get(kep.number, ()) if x.start <= as_of < x.end)
    # Two folders can share a number.
    return _documents(
        each
        for each in in_force
        if each.kind == FileKind.PRR or not folder or each.path.startswith(f"{folder}/")
    )


def merged_prr(kep: Kep, as_of: datetime) -> Documents:
    """Return the PRR file alone, so that no README is decoded."""
    versions = file_index(FileKind.PRR).of_keps([kep.number])
    return _documents([x for x in versions if x.start <= as_of < x.end])


@cached(Version.GIT)
def _versions() -> Mapping[int | None, tuple[FileVersion, ...]]:
    found = defaultdict(list)
    for kind in _FIELDS:
        for each in file_index(FILE_KINDS[kind]).versions:
            found[each.kep].append(each)
    return MappingProxyType({number: tuple(versions) for number, versions in found.items()})


def _folder_at(kep: Kep, moment: datetime) -> str | None:
    has_changed_since = kep.revisions and moment < kep.revisions[-1].at
    then = kep.revision_near(moment) if has_changed_since else None
    return then.path.rpartition("/")[0] if then else kep.folder


def proposals(numbers: Collection[int], as_of: datetime) -> dict[int, dict[Ref, Documents]]:
    """Return, for each KEP, what each pull request that was open changed."""
    repo = settings.SIGTRACK.enhancements_repo
    refs = {Ref(repo, pull) for pulls in _proposing(numbers).values() for pull in pulls}
    open_then = [ref.number for ref, item in items_as_of(refs, as_of).items() if item.is_open]
    if not open_then:
        return {}
    versions = defaultdict(list)
    begun = ProposedRevision.objects.filter(kep__among=numbers, start__lte=as_of)
    for row in proposed(begun.filter(pull_request__among=open_then)):
        versions[row.kep or 0, Ref(repo, row.pull_request or 0)].append(row)
    found: dict[int, dict[Ref, Documents]] = defaultdict(dict)
    for (number, ref), rows in versions.items():
        found[number][ref] = _documents(row for row in rows if row.commit == rows[-1].commit)
    return found


@cached_each(Version.GIT)
def _proposing(numbers: Collection[int]) -> dict[int, frozenset[int]]:
    """Return the pull requests that have ever changed each KEP."""
    found = defaultdict(set)
    rows = ProposedRevision.objects.filter(kep__among=numbers)
    for number, pull in rows.values_list("kep", "pull_request").distinct():
        found[number or 0].add(pull or 0)
    return {number: frozenset(pulls) for number, pulls in found.items()}


def keps_with_proposed_prr(as_of: datetime) -> set[int]:
    """Return the KEPs whose PRR file was being changed by an open pull request."""
    versions = [x for x in proposed_index(FileKind.PRR).versions if x.start <= as_of]
    everyone = Selection(ALL_SIGS, (settings.SIGTRACK.enhancements_repo,))
    pulls = {ref.number for ref in by_sig.open_pulls(everyone, as_of)} if versions else ()
    return {x.kep for x in versions if x.kep and x.pull_request in pulls}


def _documents(rows: Iterable[FileVersion]) -> Documents:
    by_field = {_FIELDS[row.kind]: row for row in rows}
    read = {name: row.revision for name, row in by_field.items() if row.json}
    return Documents(**read, unreadable=frozenset(by_field.keys() - read.keys()))
