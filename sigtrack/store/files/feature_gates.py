"""Read the website's feature gates and announcements, and the code's own list of gates."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from difflib import get_close_matches
from functools import lru_cache
from pathlib import PurePosixPath
from types import MappingProxyType

from django.conf import settings
from django.db.models import Q

from sigtrack.domain.items import GITHUB_URL, RepoFile
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH, Gate
from sigtrack.domain.keps.public_record import CodeGates, PublicRecord
from sigtrack.domain.releases import Release
from sigtrack.domain.times import BEGINNING, FOREVER
from sigtrack.sources.formats.feature_gates import parse_gate_list
from sigtrack.store import sources
from sigtrack.store.cache import Version, cached, writing
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.releases import all_release_notes
from sigtrack.store.files.versions import file_index
from sigtrack.store.items.visibility import not_hidden
from sigtrack.store.models import GateList

_SAME_NAME = 0.93  # as OpenAPIEnum and OpenAPIEnums are


def public_record(release_days: Mapping[Release, datetime], as_of: datetime) -> PublicRecord:
    """Return the record, in which a release counts from its day if a source has got that far."""

    def last_out(moment: datetime) -> Release | None:
        return max((r for r, at in release_days.items() if at <= min(moment, as_of)), default=None)

    pages, seen = file_index(FileKind.GATE).versions, _times_seen()
    code = settings.SIGTRACK.kubernetes.roles.code
    read = (row.through for row in sources.covered() if row.repo == code)
    return _record(
        last_out(as_of),
        last_out(pages[-1].start if pages else BEGINNING),
        last_out(max((seen[-1], *read)) if seen else BEGINNING),
        _list_seen_at(seen[-1]) if seen else None,
    )


def code_gates(as_of: datetime) -> CodeGates | None:
    """Return the code's list of feature gates as it was last seen by that moment."""
    seen = [at for at in _times_seen() if at <= as_of]
    return _parsed(_list_seen_at(seen[-1])) if seen else None


def save_gate_list(repo: str, text: str, seen_at: datetime) -> None:
    before = GateList.objects.filter(repo=repo, seen_at__lte=seen_at).order_by("seen_at").last()
    if before is None or before.text != text:
        with writing(Version.DATA):
            GateList.objects.update_or_create(repo=repo, seen_at=seen_at, defaults={"text": text})


def lacks_gate_list(file: RepoFile) -> bool:
    """Tell whether a version is not stored. One that repeats has no row, so its text counts."""
    rows = GateList.objects.filter(repo=file.repo, seen_at__lte=file.seen_at or FOREVER)
    is_held = rows.filter(Q(text=file.text) | Q(seen_at=file.seen_at)).exists()
    return not is_held and bool(parse_gate_list(file.text).value)


def every_gate_list() -> Iterator[RepoFile]:
    for row in GateList.objects.order_by("repo", "seen_at").iterator(20):
        yield RepoFile(row.repo, GATE_LIST_PATH, row.text, row.seen_at)


@cached(Version.GIT)
def _record(
    out: Release | None,
    pages_through: Release | None,
    list_through: Release | None,
    gate_list: RepoFile | None,
) -> PublicRecord:
    """Take the list of gates as an argument, so that the result outlasts a poll of items."""
    gates: dict[str, Gate] = {}
    named = _keps_by_gate() if out else {}
    if pages_through:
        for page in (each.revision for each in file_index(FileKind.GATE).readable):
            history = page.content
            filed_as = PurePosixPath(page.path).stem.replace("-", "")
            if history.name.lower() not in named and filed_as.lower() in named:
                history = replace(history, name=filed_as)  # its title has a typing error
            gates[history.name.lower()] = Gate.known(history, pages_through, page.url)
    if list_through and gate_list:
        listed = _parsed(gate_list)
        for key, history in listed.gates.items():
            gate = Gate.known(history, list_through, listed.url)
            gates[key] = gate.over(gates[key]) if key in gates else gate
    posts = (each.revision for each in file_index(FileKind.ANNOUNCEMENT).readable)
    # Of two posts, the one that lists more is the announcement.
    announcements = {
        post.content.release: post
        for post in sorted(posts, key=lambda x: (x.content.release, len(x.content.stages)))
        if out and post.content.release <= out
    }
    notes = {x: draft for x, draft in all_release_notes(FOREVER).items() if out and x <= out}
    owners = {key: _owners(gates[key], named[key]) for key in gates.keys() & named}
    return PublicRecord(
        gates=MappingProxyType(gates),
        pages_through=pages_through,
        announcements=MappingProxyType(announcements),
        notes=MappingProxyType(notes),
        keps_by_gate=MappingProxyType(named),
        gate_owners=MappingProxyType(owners),
        near_names=_near_names(frozenset(gates), frozenset(named)),
    )


@cached(Version.GIT)  # comparing the names is slow, and every release has the same ones
def _near_names(known: frozenset[str], named: frozenset[str]) -> Mapping[str, str]:
    """Map each gate that only a KEP names to a known gate that is spelt almost the same."""
    unclaimed = sorted(known - named)
    near = {x: get_close_matches(x, unclaimed, n=1, cutoff=_SAME_NAME) for x in named - known}
    return MappingProxyType({name: found[0] for name, found in near.items() if found})


def _owners(gate: Gate, numbers: frozenset[int]) -> frozenset[int]:
    """Return those of the KEPs whose milestones best fit the gate's history, if any fits."""
    steps = {(step.stage, step.since) for step in gate.steps}
    fit = {
        each.kep or 0: len(steps.intersection(each.revision.content.milestones.items()))
        for each in file_index(FileKind.KEP).of_keps(numbers)
        if each.json and each.end == FOREVER
    }
    return frozenset(number for number in fit if fit[number] == max(fit.values()) > 0)


@cached(Version.GIT)
def _keps_by_gate() -> Mapping[str, frozenset[int]]:
    found = defaultdict(set)
    for each in file_index(FileKind.KEP).readable:
        if each.end == FOREVER:
            for gate in each.revision.content.feature_gates:
                found[gate.name.lower()].add(each.kep or 0)
    return MappingProxyType({gate: frozenset(numbers) for gate, numbers in found.items()})


@cached(Version.DATA)
def _times_seen() -> tuple[datetime, ...]:
    rows = GateList.objects.filter(not_hidden(), repo=settings.SIGTRACK.kubernetes.roles.code)
    return tuple(rows.order_by("seen_at").values_list("seen_at", flat=True))


@cached(Version.DATA)
def _list_seen_at(seen_at: datetime) -> RepoFile:
    repo = settings.SIGTRACK.kubernetes.roles.code
    text = GateList.objects.get(repo=repo, seen_at=seen_at).text
    return RepoFile(repo, GATE_LIST_PATH, text, seen_at)


@lru_cache(maxsize=16)
def _parsed(file: RepoFile) -> CodeGates:
    gates = {gate.name.lower(): gate for gate in parse_gate_list(file.text).value or ()}
    url = f"{GITHUB_URL}/{file.repo}/blob/HEAD/{file.path}"
    return CodeGates(MappingProxyType(gates), url, file.seen_at or BEGINNING)
