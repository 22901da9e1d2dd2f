"""Load and dump archives."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from django.conf import settings

from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.errors import Finding, InputError
from sigtrack.domain.items import Item, RepoFile
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.stored import StoredReport
from sigtrack.domain.times import format_instant
from sigtrack.sources.archive import (
    Archive,
    Incomplete,
    Record,
    VersionError,
    faults_in,
    may_hold_data,
    open_archive,
    write_archive,
)
from sigtrack.store import sources
from sigtrack.store.cache import Version, writing
from sigtrack.store.files.feature_gates import every_gate_list
from sigtrack.store.items import bulk, visibility
from sigtrack.store.items.save import BATCH_SIZE, batched
from sigtrack.store.models import Source
from sigtrack.sync import outcomes
from sigtrack.sync.record_kinds import RECORD_KINDS, Loading

MAX_FINDINGS_KEPT = 100


@dataclass
class Loaded:
    items: int = 0
    changed: int = 0
    files: int = 0
    entries: int = 0
    reports: int = 0
    bad_lines: int = 0
    is_whole: bool = True
    findings: list[str] = field(default_factory=list)  # of the first bad lines, and the last

    def note(self, finding: Finding) -> None:
        if isinstance(finding, Incomplete):
            self.is_whole = False
        else:
            self.bad_lines += 1
        if len(self.findings) < MAX_FINDINGS_KEPT:
            self.findings.append(str(finding))
        else:  # the last one may say why reading stopped
            self.findings[-1] = str(finding)


def load(path: Path, now: datetime) -> Loaded:
    """Load an archive, skipping bad lines. Raise InputError if the file is no archive at all."""
    loaded, read = Loaded(), Counter[type]()
    try:
        with open_archive(path) as archive:
            loading = Loading(now, loaded.note, archive.read_through)
            for batch in batched(archive.entries):
                _store(batch, loading)
                read.update(map(type, batch))
    except InputError as error:
        if path.is_file():
            _record_failure(path, now, error)
        raise
    loaded.items, loaded.changed, loaded.files = read[Item], loading.changed, read[RepoFile]
    loaded.entries, loaded.reports = read[EntryHistory], read[StoredReport]
    _record(path, archive, loading, loaded.findings)
    if loaded.changed > BATCH_SIZE:
        bulk.analyze()
    return loaded


def dump(path: Path, now: datetime, *, with_items: bool = True) -> Counter[type[Record]]:
    """Write a backup, and return how many records of each kind it holds."""
    _refuse_to_destroy(path)
    if not with_items and path.is_file() and any(isinstance(x, Item) for x in _held_in(path)):
        raise InputError(f"{path} holds items, so it was kept as it is. Dump to another name.")
    written: Counter[type[Record]] = Counter()

    def counted() -> Iterator[Record]:
        for record in _records() if with_items else _not_polled_again():
            written[type(record)] += 1
            yield record

    what = "Items, files and entries" if with_items else "What cannot be read again"
    what = "Invented demo data" if settings.SIGTRACK.demo else what
    description = f"{what}, dumped by sigtrack at {format_instant(now)}"
    write_archive(path, counted(), description, sources.read_through() if with_items else None)
    return written


def _refuse_to_destroy(path: Path) -> None:
    """Refuse to replace what may be the only copy of people's work, as after a fresh sync."""
    if not path.is_file():
        return
    if next(_records(), None) is None and any(_held_in(path)):
        raise _kept(path, "There is nothing to dump")
    lacks = {of_type: kind.lacks() for of_type, kind in RECORD_KINDS.items()}
    lost = Counter(type(record) for record in _held_in(path) if lacks[type(record)](record))
    if lost:
        held = "; ".join(f"{RECORD_KINDS[kind].plural}: {count:,}" for kind, count in lost.items())
        raise _kept(path, f"The file holds what this database lacks ({held})")


def _held_in(path: Path) -> Iterator[Record]:
    """Yield a file's records. Raise InputError if it may hold more than can be read."""
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(open_archive(path, is_strict=True))
        except VersionError:
            raise _kept(path, "The file is an archive of another version") from None
        except InputError as error:
            if may_hold_data(path):
                raise _kept(path, f"The file holds data, and cannot be read ({error})") from None
            return
        # Or one odd record from outside, which every dump writes, would stop all later backups.
        our_faults = cache(lambda: set(faults_in(_records())))
        for each in archive.entries:
            if not isinstance(each, Finding):
                yield each
            elif not isinstance(each, Incomplete) and each.message not in our_faults():
                raise _kept(path, f"Part of the file cannot be read ({each})")


def _kept(path: Path, why: str) -> InputError:
    return InputError(
        f"{why}, so {path} was kept as it is. Check SIGTRACK_DATA_DIR and DATABASE_URL, "
        "and then load that file first, or dump to another name."
    )


def _records() -> Iterator[Record]:
    for kind in RECORD_KINDS.values():
        yield from kind.every()


def _not_polled_again() -> Iterator[Record]:
    """GitHub gives only the latest version of the gate list, so its history is kept too."""
    for of_type, kind in RECORD_KINDS.items():
        if of_type is not Item:
            yield from every_gate_list() if of_type is RepoFile else kind.every()


@writing(Version.STATUS)
def _store(batch: list[Record | Finding], loading: Loading) -> None:
    by_kind = defaultdict(list)
    for each in batch:
        if isinstance(each, Finding):
            loading.note(each)
        else:
            by_kind[type(each)].append(each)
    for of_type, kind in RECORD_KINDS.items():
        if records := by_kind[of_type]:
            kind.save(records, loading)


@writing(Version.STATUS)
def _record(path: Path, archive: Archive, loading: Loading, findings: list[str]) -> None:
    source, _ = Source.objects.get_or_create(kind=Source.Kind.ARCHIVE, name=path.name)
    source.state, source.last_success_at = Source.State.CURRENT, loading.at
    source.progress, source.findings = archive.description[:300], findings
    source.save()
    for repo, newest in loading.newest.items():
        if repo not in loading.dropped:  # whoever loads it wants to see it
            visibility.set_dropped(repo, None)
        stated = archive.read_through.get(repo)
        through = max(stated, newest) if stated else max(loading.newest.values())
        coverage, _ = source.coverage.get_or_create(
            repo=repo, sig=ALL_SIGS, defaults={"through": through}
        )
        coverage.through = max(coverage.through, through)
        coverage.save()
    for repo in loading.quoted - set(sources.read_through()):
        visibility.set_found(repo)  # it was forgotten, and these reports are all that name it
    # Those files were no archives at all, and nothing else would ever clear their warnings.
    Source.objects.filter(kind=Source.Kind.ARCHIVE, last_success_at=None).delete()


@writing(Version.STATUS)
def _record_failure(path: Path, now: datetime, error: InputError) -> None:
    source, _ = Source.objects.get_or_create(kind=Source.Kind.ARCHIVE, name=path.name)
    source.state = Source.State.FAILED
    outcomes.note_error(source, now, error)
    source.save()
