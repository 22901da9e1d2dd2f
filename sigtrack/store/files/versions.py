"""Turn parsed files into rows, and back.

The main branches' files are few, and nearly every page reads hundreds. So a process holds them
until a poll changes one, and decodes each when it is first asked for.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.utils.functional import cached_property

from sigtrack.domain.evidence import Revision
from sigtrack.domain.releases import Release
from sigtrack.domain.stored import ProposedFile
from sigtrack.domain.times import FOREVER
from sigtrack.store import cache
from sigtrack.store.fields import join_tags, split_tags
from sigtrack.store.files.kinds import FILE_KINDS, FileKind
from sigtrack.store.models import FileRevision, ProposedRevision, Source

_COLUMNS = ("kind", "path", "kep", "releases", "start", "commit", "pull_request", "json")
_QUOTED_WORD = re.compile(r'(?<=")[^"\s]+(?=")')


@dataclass(frozen=True)
class FileVersion:
    kind: str
    path: str
    kep: int | None
    releases: str  # see `fields.join_tags`
    start: datetime
    commit: str
    pull_request: int | None
    json: str | None  # None if the file could not be read
    end: datetime = FOREVER
    repo: str | None = None  # set for a subproject's file

    def is_in_force(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    @cached_property
    def revision(self) -> Revision[Any]:
        kind = FILE_KINDS[self.kind]
        return Revision(
            content=kind.content.validate_json(self.json or "null"),
            at=self.start,
            repo=self.repo or kind.repository.repo,
            path=self.path,
            commit=self.commit,
            pull_request=self.pull_request,
        )


@dataclass(frozen=True)
class FileIndex:
    """An index holds every version of one kind of file, oldest first."""

    versions: tuple[FileVersion, ...]

    @cached_property
    def readable(self) -> tuple[FileVersion, ...]:
        """Return the versions that could be parsed, so that one serves if a later is broken."""
        return tuple(each for each in self.versions if each.json)

    def mentioning(self, name: str) -> frozenset[int | None]:
        """Return the KEPs of which some version may name the SIG or the person."""
        return self._by_word.get(name.lower(), frozenset())

    def filed_under(self, sig: str) -> set[int | None]:
        folder = f"/sig-{sig}/"
        return {kep for path, kep in self._paths.items() if folder in path}

    def of_keps(self, numbers: Collection[int]) -> Iterator[FileVersion]:
        return (each for number in numbers for each in self._by_kep.get(number, ()))

    def about(self, releases: Collection[Release]) -> Iterator[FileVersion]:
        return (each for release in releases for each in self._by_release.get(str(release), ()))

    @property
    def releases(self) -> Collection[str]:
        return self._by_release.keys()

    def latest_about(self, release: str, as_of: datetime) -> FileVersion | None:
        """Return the last version about the release that had begun, and could be parsed."""
        for each in reversed(self._by_release.get(release, ())):
            if each.json and each.start <= as_of:
                return each
        return None

    @cached_property
    def _paths(self) -> dict[str, int | None]:
        return {each.path.lower(): each.kep for each in self.versions}

    @cached_property
    def _by_word(self) -> dict[str, frozenset[int | None]]:
        found = defaultdict(set)
        for each in self.readable:
            for word in _QUOTED_WORD.findall((each.json or "").lower()):
                found[word].add(each.kep)
        return {word: frozenset(keps) for word, keps in found.items()}

    @cached_property
    def _by_kep(self) -> dict[int | None, list[FileVersion]]:
        found = defaultdict(list)
        for each in self.versions:
            found[each.kep].append(each)
        return found

    @cached_property
    def _by_release(self) -> dict[str, list[FileVersion]]:
        found = defaultdict(list)
        for each in self.versions:
            for release in split_tags(each.releases):
                found[release].append(each)
        return found


def encode(kind: FileKind, content: object) -> str | None:
    return None if content is None else json.dumps(kind.content.dump_python(content, mode="json"))


@cache.writing(cache.Version.GIT)
def save_versions(
    source: Source,
    added: Sequence[FileRevision],
    ended: Mapping[str, datetime],
    *,
    replaces_all: bool,
) -> None:
    """Store new versions, and end the stored one of each path at its time in `ended`."""
    if replaces_all:
        source.revisions.all().delete()
    else:
        for path, at in ended.items():
            source.revisions.filter(path=path, end=FOREVER).update(end=at)
    for row in added:
        row.source = source
    FileRevision.objects.bulk_create(added, batch_size=500)


@cache.writing(cache.Version.GIT)
def save_proposals(
    added: Sequence[ProposedRevision], parsed_again: Sequence[ProposedRevision]
) -> None:
    columns = ["releases", "findings", "json"]
    ProposedRevision.objects.bulk_update(parsed_again, columns, batch_size=100)
    ProposedRevision.objects.bulk_create(added, batch_size=500)


def every_proposed_file() -> Iterator[ProposedFile]:
    for row in ProposedRevision.objects.order_by("start", "pk").iterator(200):
        yield ProposedFile(
            pull_request=row.pull_request or 0,
            commit=row.commit,
            path=row.path,
            start=row.start,
            kind=row.kind,
            kep=row.kep or 0,
            releases=tuple(split_tags(row.releases)),
            findings=tuple(row.findings),
            content=row.json,
        )


def restore_proposed_file(source: Source, file: ProposedFile) -> None:
    """Store a backup's version. Raise ValidationError if its content does not fit its kind."""
    if file.content is not None:
        FILE_KINDS[file.kind].content.validate_json(file.content)
    same = {
        name: getattr(file, name) for name in ("kep", "pull_request", "commit", "path", "start")
    }
    if not ProposedRevision.objects.filter(**same).exists():
        parsed = {"releases": join_tags(file.releases), "findings": file.findings}
        row = ProposedRevision(source=source, kind=file.kind, json=file.content, **same, **parsed)
        save_proposals([row], [])


@cache.cached(cache.Version.GIT)
def file_index(kind: FileKind) -> FileIndex:
    rows = FileRevision.objects.filter(kind=kind).order_by("pk")
    return FileIndex(tuple(FileVersion(**row) for row in rows.values(*_COLUMNS, "end")))


@cache.cached(cache.Version.GIT)
def proposed_index(kind: Literal[FileKind.KEP, FileKind.PRR]) -> FileIndex:
    """Index the proposed versions. Every push adds some, so only small files are indexed."""
    return FileIndex(tuple(proposed(ProposedRevision.objects.filter(kind=kind))))


def proposed(rows: QuerySet[ProposedRevision]) -> list[FileVersion]:
    return [FileVersion(**row) for row in rows.order_by("start", "pk").values(*_COLUMNS)]
