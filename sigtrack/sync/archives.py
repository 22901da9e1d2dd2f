"""Loading and dumping archives."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from pydantic import ValidationError

from sigtrack.domain.ci.jobs import JobState, Reading
from sigtrack.domain.entries import Entry
from sigtrack.domain.errors import Finding, InputError, describe_invalid
from sigtrack.domain.items import Item, RepoFile
from sigtrack.domain.keps.projects import Card
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.stored import ProposedFile, RepoStatus, SentMessage, StoredReport
from sigtrack.domain.times import BEGINNING, format_instant
from sigtrack.sources.archive import (
    Archive,
    Incomplete,
    Record,
    VersionError,
    may_hold_data,
    open_archive,
    write_archive,
)
from sigtrack.store import ci, meeting_reports, models, outbox, sources
from sigtrack.store.entries import every_entry, save_entry
from sigtrack.store.files import versions
from sigtrack.store.files.feature_gates import every_gate_list
from sigtrack.store.files.kinds import ENHANCEMENTS
from sigtrack.store.items import visibility
from sigtrack.store.items.rebuild import set_private
from sigtrack.store.items.save import batched, read_items, save_items
from sigtrack.store.keps import projects
from sigtrack.store.models import Source
from sigtrack.sync import outcomes
from sigtrack.sync.repo_files import save_repo_file

MAX_FINDINGS_KEPT = 100
_SAVED_AS_THEY_ARE: dict[type[Record], Callable[[Any], None]] = {
    Card: projects.save_card,
    JobState: ci.save_state,
    Reading: ci.save_reading,
    SentMessage: outbox.restore_sent,
}


@dataclass
class Loaded:
    at: datetime
    read_through: Mapping[str, datetime] = field(default_factory=dict)  # as the archive says
    items: int = 0
    changed: int = 0
    files: int = 0
    entries: int = 0
    reports: int = 0
    bad_lines: int = 0
    is_whole: bool = True
    dropped: set[str] = field(default_factory=set)  # repositories, as the archive says
    findings: list[str] = field(default_factory=list)  # of the first bad lines, and the last
    newest: dict[str, datetime] = field(default_factory=dict)  # change, in each repository


def load(path: Path, now: datetime) -> Loaded:
    """A bad line costs only itself. Raises InputError if the file is no archive at all."""
    loaded = Loaded(now)
    try:
        with open_archive(path) as archive:
            loaded.read_through = archive.read_through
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
    _refuse_to_destroy(path)
    written: Counter[type[Record]] = Counter()

    def counted() -> Iterator[Record]:
        for record in _records():
            written[type(record)] += 1
            yield record

    what = "Invented demo data" if settings.SIGTRACK.demo else "Items, files and entries"
    description = f"{what}, dumped by sigtrack at {format_instant(now)}"
    write_archive(path, counted(), description, sources.read_through())
    return written


def _refuse_to_destroy(path: Path) -> None:
    """The file may be the only copy of what people wrote, as after a fresh sync."""
    if next(_records(), None) is None and any(_held_in(path)):
        raise _kept(path, "There is nothing to dump")
    entries, lost = {entry.id for entry in every_entry()}, Counter[type[Record]]()
    for record in _held_in(path, only=("entry", "report")):
        if isinstance(record, Entry):
            lost[Entry] += record.id not in entries
        elif isinstance(record, StoredReport):
            lost[StoredReport] += meeting_reports.is_better(record)
    if lost.total():
        held = f"entries: {lost[Entry]:,}; stored reports: {lost[StoredReport]:,}"
        raise _kept(path, f"The file holds what this database lacks ({held})")


def _held_in(path: Path, only: tuple[str, ...] | None = None) -> Iterator[Record]:
    """Raises InputError if the file may hold more than can be read."""
    if not path.is_file():
        return
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(open_archive(path, only))
        except VersionError:
            raise _kept(path, "The file is an archive of another version") from None
        except InputError as error:
            if may_hold_data(path):
                raise _kept(path, f"The file holds data, and cannot be read ({error})") from None
            return
        for each in archive.entries:
            if not isinstance(each, Finding):
                yield each
            elif not isinstance(each, Incomplete):
                raise _kept(path, f"Part of the file cannot be read ({each})")


def _kept(path: Path, why: str) -> InputError:
    return InputError(
        f"{why}, so {path} was kept as it is. Check SIGTRACK_DATA_DIR and DATABASE_URL, "
        "and then load that file first, or dump to another name."
    )


def _records() -> Iterator[Record]:
    """What cannot be fetched again comes first, so that a file that is cut off loses the least."""
    yield from visibility.statuses()
    yield from every_entry()
    yield from meeting_reports.every_report()
    yield from outbox.every_sent()
    yield from versions.every_proposed_file()
    yield from every_gate_list()
    yield from projects.every_card()
    yield from ci.every_reading()
    yield from ci.every_state()
    for file in models.RepoFile.objects.order_by("repo", "path").iterator():
        if file.text is not None:
            yield RepoFile(file.repo, file.path, file.text)
    yield from read_items(models.Item.objects.order_by("repo", "number"))


@transaction.atomic
def _store(batch: list[Record | Finding], loaded: Loaded) -> None:
    items = [record for record in batch if isinstance(record, Item)]
    for record in batch:
        _store_one(record, loaded)
    loaded.items += len(items)
    loaded.changed += save_items(items)


def _store_one(record: Record | Finding, loaded: Loaded) -> None:
    match record:
        case Item():  # saved with its batch
            newest = loaded.newest.get(record.repo, BEGINNING)
            loaded.newest[record.repo] = max(newest, record.updated_at)
        case RepoFile(repo=repo, path=path, text=text):
            seen_at = record.seen_at or loaded.read_through.get(repo, loaded.at)
            save_repo_file(repo, path, text, seen_at)
            loaded.files += 1
        case Entry():
            save_entry(record)
            loaded.entries += 1
        case StoredReport():
            meeting_reports.store(record)
            loaded.reports += 1
        case ProposedFile():
            _store_proposed(record, loaded)
        case RepoStatus():
            _store_status(record, loaded)
        case Finding():
            _note(record, loaded)
        case _:
            _SAVED_AS_THEY_ARE[type(record)](record)


def _store_proposed(file: ProposedFile, loaded: Loaded) -> None:
    source, _ = Source.objects.get_or_create(
        kind=Source.Kind.GIT, name=ENHANCEMENTS.name, defaults={"state": Source.State.RETIRED}
    )
    try:
        versions.restore_proposed_file(source, file)
    except ValidationError as error:
        subject = f"{file.path} in pull request {file.pull_request}"
        _note(Finding(f"{subject}: {describe_invalid(error)}"), loaded)


def _store_status(status: RepoStatus, loaded: Loaded) -> None:
    """An archive can only hide. If the repository is public by now, the next poll shows it."""
    if status.private:
        set_private(status.repo, is_private=True)
    if status.dropped_at and status.repo not in sources.polled_repos():
        loaded.dropped.add(status.repo)
        visibility.set_dropped(status.repo, status.dropped_at)


def _note(finding: Finding, loaded: Loaded) -> None:
    if isinstance(finding, Incomplete):
        loaded.is_whole = False
    else:
        loaded.bad_lines += 1
    if len(loaded.findings) < MAX_FINDINGS_KEPT:
        loaded.findings.append(str(finding))
    else:  # the last one may say why reading stopped
        loaded.findings[-1] = str(finding)


@transaction.atomic
def _record(path: Path, now: datetime, archive: Archive, loaded: Loaded) -> None:
    source, _ = Source.objects.get_or_create(kind=Source.Kind.ARCHIVE, name=path.name)
    source.state, source.last_success_at = Source.State.CURRENT, now
    source.progress, source.findings = archive.description[:300], loaded.findings
    source.save()
    for repo, newest in loaded.newest.items():
        if repo not in loaded.dropped:  # whoever loads it wants to see it
            visibility.set_dropped(repo, None)
        stated = archive.read_through.get(repo)
        through = max(stated, newest) if stated else max(loaded.newest.values())
        coverage, _ = source.coverage.get_or_create(
            repo=repo, sig=ALL_SIGS, defaults={"through": through}
        )
        coverage.through = max(coverage.through, through)
        coverage.save()
    # Those files were no archives at all, and nothing else would ever clear their warnings.
    Source.objects.filter(kind=Source.Kind.ARCHIVE, last_success_at=None).delete()


def _record_failure(path: Path, now: datetime, error: InputError) -> None:
    source, _ = Source.objects.get_or_create(kind=Source.Kind.ARCHIVE, name=path.name)
    source.state = Source.State.FAILED
    outcomes.note_error(source, now, error)
    source.save()
