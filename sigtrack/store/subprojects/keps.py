"""Store and read a subproject's own KEPs and gates. A hidden repository seems to have none."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from types import MappingProxyType

from django.conf import settings
from django.db.models import Q
from pydantic import TypeAdapter

from sigtrack.domain.evidence import Revision
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.keps.citations import keps_in_title
from sigtrack.domain.keps.feature_gates import Gate, GateHistory
from sigtrack.domain.keps.kep import Kep, KepFile, join_moves
from sigtrack.domain.keps.links import Basis, Claim
from sigtrack.domain.keps.metadata import FeatureGate, KepMetadata
from sigtrack.domain.keps.public_record import CodeGates, PublicRecord
from sigtrack.domain.project import Project
from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.keps import (
    gates_promoted,
    is_metadata,
    kep_of_file,
    own_keps_changed,
)
from sigtrack.domain.times import FOREVER
from sigtrack.store import models, repos
from sigtrack.store.cache import Version, cached, writing
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import FileIndex, FileVersion
from sigtrack.store.items import visibility
from sigtrack.store.keps import tracking
from sigtrack.store.keps.keps import files_at
from sigtrack.store.subprojects.plans import citing

GATE_LIST = TypeAdapter(tuple[GateHistory, ...])


@writing(Version.DATA)
def save_changes(repo: str, rows: Sequence[models.KepChange], *, replaces_all: bool) -> None:
    if replaces_all:
        models.KepChange.objects.filter(repo=repo).delete()
    models.KepChange.objects.bulk_create(rows, batch_size=200)


@cached(Version.DATA)
def keeping() -> tuple[str, ...]:
    """Return the subprojects that have ever had a KEP."""
    rows = models.KepChange.objects.filter(visibility.not_hidden(), kind=FileKind.KEP)
    return tuple(rows.order_by("repo").values_list("repo", flat=True).distinct())


def keps(project: Project, as_of: datetime, only: Collection[int] | None = None) -> list[Kep]:
    """Return the KEPs in order of number. One that is only proposed goes by its issue."""
    repo = project.roles.code
    numbers = {n for n, at in _first_seen(repo).items() if at <= as_of}
    numbers = numbers if only is None else numbers.intersection(only)
    issues, sigs = tracking.issues(numbers, as_of, repo), repos.owning_sigs().get(repo, ())
    return [
        Kep(project.kep(n), file, issues.get(n), has_namesake=len(files) > 1, sigs=sigs)
        for n in sorted(numbers)
        for files in [_files(repo, n, as_of)]
        for file in files or [None]
    ]


def is_kep(issue: Ref, as_of: datetime) -> bool:
    """Tell whether a subproject had a KEP with this issue's number."""
    return issue.repo in keeping() and _first_seen(issue.repo).get(issue.number, FOREVER) <= as_of


def called(repo: str, words: Sequence[str], as_of: datetime) -> list[tuple[int, KepMetadata]]:
    """Return the KEPs whose title and gates then held each of the lower-case words."""
    in_force = (x for x in _index(repo).readable if x.is_in_force(as_of))
    files = ((x.kep or 0, x.revision.content) for x in in_force)
    return [(n, x) for n, x in files if all(word in " ".join(x.names).lower() for word in words)]


def claims(repo: str, numbers: Collection[int], as_of: datetime) -> Iterator[Claim]:
    """Yield each word that a pull request belongs to one of the KEPs. It may not exist yet."""
    said = (*_own_claims(repo), *_promotions(repo))
    yield from (x for x in said if x.kep in numbers and x.since <= as_of)
    for number, pulls in citing(repo, numbers).items():
        for ref, fixes in pulls.items():
            yield Claim(number, ref, Basis.FIXES if fixes else Basis.CITES_ISSUE, as_of)


def keps_of_items(items: Collection[ItemAsOf], as_of: datetime) -> dict[Ref, int]:
    """Map each item to its own project's KEP with the strongest claim to it, if any."""
    found: dict[Ref, int] = {}
    others = {item.ref.repo for item in items}.difference(settings.SIGTRACK.kubernetes.repos)
    for repo in others.intersection(keeping()) if others else ():
        first_seen, by_pull = _first_seen(repo), _claims_by_pull(repo)
        for item in items:
            if not item.is_pull and is_kep(item.ref, as_of):
                found[item.ref] = item.ref.number
            said = (x for x in by_pull.get(item.ref, ()) if first_seen[x.kep] <= as_of)
            for claim in said:
                if claim.basis is not Basis.TITLE or claim.kep in keps_in_title(
                    item.snapshot.title
                ):
                    found.setdefault(item.ref, claim.kep)
    return found


def code_gates(repo: str, as_of: datetime) -> CodeGates | None:
    """Return the list of feature gates as it stood on the main branch."""
    begun = [row.pk for row in _changes(repo) if row.kind == FileKind.GATE and row.at <= as_of]
    return _gate_list(begun[-1]) if begun else None


@cached(Version.DATA)
def public_record(repo: str, last_out: Release | None) -> PublicRecord:
    """The newest list of gates tells of each release that is out, even of one older than it."""
    if not (last_out and (listed := code_gates(repo, FOREVER))):
        return PublicRecord()
    named = defaultdict(set)
    for number in _first_seen(repo):
        for file in _files(repo, number, FOREVER):
            for name in file.gate_names:
                named[name].add(number)
    gates = {key: Gate.known(x, last_out, listed.url) for key, x in listed.gates.items()}
    return PublicRecord(
        gates=MappingProxyType(gates),
        keps_by_gate=MappingProxyType({name: frozenset(x) for name, x in named.items()}),
    )


@cached(Version.DATA)
def _changes(repo: str) -> tuple[models.KepChange, ...]:
    rows = models.KepChange.objects.filter(repo=repo).defer("json").order_by("pk")
    return tuple(rows) if repo in keeping() else ()


@cached(Version.DATA)
def _gate_list(pk: int) -> CodeGates | None:
    row = models.KepChange.objects.filter(pk=pk).first()
    if not (row and row.json):
        return None
    gates = {gate.name.lower(): gate for gate in GATE_LIST.validate_json(row.json)}
    url = Revision(None, row.at, row.repo, row.path, row.commit).url
    return CodeGates(MappingProxyType(gates), url, FOREVER)


@cached(Version.DATA)
def _index(repo: str) -> FileIndex:
    """Index the versions of kep.yaml. Each ends with the next change to its path."""
    rows = models.KepChange.objects.filter(repo=repo, kind=FileKind.KEP).order_by("-pk")
    versions, ends = [], dict[str, datetime]()
    for x in rows if repo in keeping() else ():
        end, ends[x.path] = ends.get(x.path, FOREVER), x.at
        if not x.is_deletion:
            kep, pull = kep_of_file(x.path), x.pull_request
            versions.append(
                FileVersion(x.kind, x.path, kep, "", x.at, x.commit, pull, x.json, end, repo)
            )
    return FileIndex(tuple(reversed(versions)))


def _files(repo: str, number: int, as_of: datetime) -> tuple[KepFile, ...]:
    """Return the number's folders. All moments between two commits share one answer."""
    times = (at for x in _index(repo).of_keps([number]) for at in (x.start, x.end))
    changed_at = max((at for at in times if at <= as_of and at != FOREVER), default=None)
    return _files_after(repo, number, changed_at) if changed_at else ()


@cached(Version.DATA)
def _files_after(repo: str, number: int, at: datetime) -> tuple[KepFile, ...]:
    files = join_moves(list(files_at(_index(repo).of_keps([number]), at)))
    return tuple(_with_its_gate(file, code_gates(repo, FOREVER)) for file in files)


def _with_its_gate(file: KepFile, listed: CodeGates | None) -> KepFile:
    """Many a kep.yaml names no gate, though the code has one that is named after its folder."""
    slug = file.path.split("/")[1].partition("-")[2].replace("-", "").lower()
    if file.gate_names or not (listed and slug in listed.gates):
        return file
    gates = (FeatureGate(listed.gates[slug].name),)
    named = (replace(x, content=replace(x.content, feature_gates=gates)) for x in file.revisions)
    return replace(file, revisions=tuple(named))


@cached(Version.DATA)
def _first_seen(repo: str) -> Mapping[int, datetime]:
    """Return when each KEP's kep.yaml merged, or a pull request first proposed its folder."""
    merged = [(x.at, kep_of_file(x.path) or 0) for x in _changes(repo) if is_metadata(x.path)]
    proposed = [(x.since, x.kep) for x in _own_claims(repo) if x.basis is Basis.FILES]
    return MappingProxyType({n: at for at, n in sorted(merged + proposed, reverse=True)})


@cached(Version.DATA)
def _own_claims(repo: str) -> tuple[Claim, ...]:
    """Return what the pull requests say of themselves, and which changed a KEP according to git."""
    if repo not in keeping():
        return ()
    rows = models.KepCitation.objects.filter(repo=repo).order_by("pull_request", "kep")
    said = rows.values_list("kep", "pull_request", "basis", "since")
    found = [Claim(kep, Ref(repo, pull), Basis(basis), since) for kep, pull, basis, since in said]
    paths = defaultdict(list)
    for each in _changes(repo):
        if each.pull_request:
            paths[Ref(repo, each.pull_request), each.at].append(each.path)
    for (ref, at), changed in paths.items():
        found += (Claim(kep, ref, Basis.FILES, at) for kep in own_keps_changed(changed))
    return tuple(found)


@cached(Version.DATA)
def _promotions(repo: str) -> tuple[Claim, ...]:
    """A promotion often names only the KEP's first gate, and leaves kep.yaml as it was."""
    files = ((n, file) for n in _first_seen(repo) for file in _files(repo, n, FOREVER))
    gates = ((n, x.content.feature_gates) for n, file in files for x in file.revisions[-1:])
    main = {listed[0].name.lower(): number for number, listed in gates if listed}
    pulls = models.Item.objects.filter(repo=repo, type=ItemType.PR).order_by("number")
    titled = pulls.filter(Q(title__icontains="promot") | Q(title__icontains="graduat"))
    return tuple(
        Claim(main[gate], Ref(repo, number), Basis.GATE, at)
        for number, title, at in (
            titled.values_list("number", "title", "created_at") if main else ()
        )
        for gate in gates_promoted(title, main)
    )


@cached(Version.DATA)
def _claims_by_pull(repo: str) -> Mapping[Ref, tuple[Claim, ...]]:
    found = defaultdict(list)
    for claim in sorted(claims(repo, _first_seen(repo).keys(), FOREVER), key=_strength):
        found[claim.ref].append(claim)
    return MappingProxyType({ref: tuple(said) for ref, said in found.items()})


def _strength(claim: Claim) -> tuple[bool, int, int]:
    """A pull request that changes several KEPs is about the one in its title."""
    return claim.basis is not Basis.TITLE, claim.basis.rank, claim.kep
