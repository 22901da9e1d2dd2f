"""Loading and dumping archives."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import transaction

from sigtrack.domain.entries import Entry
from sigtrack.domain.errors import InputError
from sigtrack.domain.findings import Finding
from sigtrack.domain.items import Item, RepoFile
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.stored import StoredReport
from sigtrack.domain.times import BEGINNING, format_instant
from sigtrack.sources.archive import Archive, Record, open_archive, write_archive
from sigtrack.store import models, sources, stored, version
from sigtrack.store.entries import every_entry, save_entry
from sigtrack.store.items import batched, read_items, save_items
from sigtrack.store.models import Source
from sigtrack.sync import outcomes
from sigtrack.sync.repo_files import save_repo_file

MAX_FINDINGS_KEPT = 100


@dataclass
class Loaded:
    items: int = 0
    changed: int = 0
    files: int = 0
    entries: int = 0
    reports: int = 0
    bad_lines: int = 0
    findings: list[str] = field(default_factory=list)  # of the first bad lines, and the last
    newest: dict[str, datetime] = field(default_factory=dict)  # change, in each repository


def load(path: Path, now: datetime) -> Loaded:
    """A bad line costs only itself. Raises InputError if the file is no archive at all."""
    loaded = Loaded()
    try:
        with open_archive(path) as archive:
            for batch in batched(archive.entries):
                _store(batch, loaded)
    except InputError as error:
        if path.is_file():
            _record_failure(path, now, error)
        raise
    _record(path, now, archive, loaded)
    return loaded


def dump(path: Path, now: datetime) -> Counter[type[Record]]:
    """Returns how many records of each kind it wrote."""
    if next(_records(), None) is None and _holds_records(path):
        raise InputError(
            f"There is nothing to dump, so {path} was kept as it is. "
            "Check SIGTRACK_DATA_DIR and DATABASE_URL."
        )
    written: Counter[type[Record]] = Counter()

    def counted() -> Iterator[Record]:
        for record in _records():
            written[type(record)] += 1
            yield record

    what = "Invented demo data" if settings.SIGTRACK.demo else "Items, files and entries"
    description = f"{what}, dumped by sigtrack at {format_instant(now)}"
    write_archive(path, counted(), description, sources.read_through())
    return written


def _holds_records(path: Path) -> bool:
    with suppress(InputError):
        if path.is_file():
            with open_archive(path) as archive:
                return any(archive.entries)
    return False


def _records() -> Iterator[Record]:
    for file in models.RepoFile.objects.order_by("repo", "path").iterator():
        if file.text is not None:
            yield RepoFile(file.repo, file.path, file.text)
    yield from stored.every_report()
    yield from read_items(models.Item.objects.order_by("repo", "number"))
    yield from every_entry()


@transaction.atomic
def _store(batch: list[Record | Finding], loaded: Loaded) -> None:
    items = []
    for record in batch:
        match record:
            case Item():
                items.append(record)
                newest = loaded.newest.get(record.repo, BEGINNING)
                loaded.newest[record.repo] = max(newest, record.updated_at)
            case RepoFile(repo=repo, path=path, text=text):
                save_repo_file(repo, path, text)
                loaded.files += 1
            case Entry():
                save_entry(record)
                loaded.entries += 1
            case StoredReport():
                stored.store(record)
                loaded.reports += 1
            case Finding():
                loaded.bad_lines += 1
                if len(loaded.findings) < MAX_FINDINGS_KEPT:
                    loaded.findings.append(str(record))
                else:  # the last one may say why reading stopped
                    loaded.findings[-1] = str(record)
    loaded.items += len(items)
    loaded.changed += save_items(items)
    version.advance()


@transaction.atomic
def _record(path: Path, now: datetime, archive: Archive, loaded: Loaded) -> None:
    source, _ = Source.objects.get_or_create(kind=Source.Kind.ARCHIVE, name=path.name)
    source.state, source.last_success_at = Source.State.CURRENT, now
    source.progress, source.findings = archive.description[:300], loaded.findings
    source.save()
    for repo, newest in loaded.newest.items():
        stated = archive.read_through.get(repo)
        through = max(stated, newest) if stated else max(loaded.newest.values())
        coverage, _ = source.coverage.get_or_create(
            repo=repo, sig=ALL_SIGS, defaults={"through": through}
        )
        coverage.through = max(coverage.through, through)
        coverage.save()
    # Those files were no archives at all, and nothing else would ever clear their warnings.
    Source.objects.filter(kind=Source.Kind.ARCHIVE, last_success_at=None).delete()
    version.advance()


def _record_failure(path: Path, now: datetime, error: InputError) -> None:
    source, _ = Source.objects.get_or_create(kind=Source.Kind.ARCHIVE, name=path.name)
    source.state = Source.State.FAILED
    outcomes.note_error(source, now, error)
    source.save()
