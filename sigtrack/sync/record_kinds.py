"""Say how each kind of record in a backup is dumped and loaded, and when it is at risk."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from sigtrack.domain.ci.jobs import JobState, Reading
from sigtrack.domain.entries import Content
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.erasure import Erasure
from sigtrack.domain.errors import Finding, describe_invalid
from sigtrack.domain.items import Item, RepoFile
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.domain.keps.projects import Card
from sigtrack.domain.stored import (
    Forgotten,
    PostedNotice,
    ProposedFile,
    RepoStatus,
    SentMessage,
    StoredReport,
)
from sigtrack.domain.subprojects.milestones import Milestone
from sigtrack.domain.times import BEGINNING
from sigtrack.sources.archive import Record
from sigtrack.store import (
    ci,
    entries,
    erasing,
    forgotten,
    meeting_reports,
    models,
    notices,
    outbox,
    sources,
)
from sigtrack.store.files import feature_gates, versions
from sigtrack.store.files.kinds import ENHANCEMENTS
from sigtrack.store.items import visibility
from sigtrack.store.items.rebuild import set_private
from sigtrack.store.items.save import read_items, save_items
from sigtrack.store.keps import projects
from sigtrack.store.models import Source
from sigtrack.store.subprojects import milestones
from sigtrack.sync.repo_files import save_repo_file

R = TypeVar("R")
Lacks = Callable[[R], bool]


@dataclass
class Loading:
    """This holds what the kinds of record are told during one load, and what they tell of it."""

    at: datetime
    note: Callable[[Finding], None]
    read_through: Mapping[str, datetime]  # as the archive says
    changed: int = 0  # items
    dropped: set[str] = field(default_factory=set)  # repositories, as the archive says
    quoted: set[str] = field(default_factory=set)  # repositories, in its stored reports
    erasures: list[Erasure] = field(default_factory=list)  # that its reports may have missed
    newest: dict[str, datetime] = field(default_factory=dict)  # change, in each repository


@dataclass(frozen=True)
class RecordKind(Generic[R]):
    plural: str
    every: Callable[[], Iterable[R]]
    save: Callable[[list[R], Loading], None]
    # Called once for a dump. What it returns says whether a record of the old file is an only copy.
    lacks: Callable[[], Lacks[R]]


def _one_by_one(save: Callable[[R], None]) -> Callable[[list[R], Loading], None]:
    def save_all(records: list[R], _: Loading) -> None:
        for record in records:
            save(record)

    return save_all


def _unless_held(every: Callable[[], Iterable[R]], *identity: str) -> Callable[[], Lacks[R]]:
    """Count a record as held if a stored one agrees with it in these fields."""

    def lacks() -> Lacks[R]:
        key = attrgetter(*identity)
        held = set(map(key, every()))
        return lambda record: key(record) not in held

    return lacks


def _save_statuses(statuses: list[RepoStatus], loading: Loading) -> None:
    """Hide what the archive hides. If a repository is public by now, the next poll shows it."""
    for status in statuses:
        visibility.set_found(status.repo)
        if status.private:
            set_private(status.repo, is_private=True)
        if status.dropped_at and status.repo not in sources.polled_repos():
            loading.dropped.add(status.repo)
            visibility.set_dropped(status.repo, status.dropped_at)


def _lacks_status() -> Lacks[RepoStatus]:
    """Count any stored status as held, since GitHub said it later or is about to be asked."""
    known = visibility.found()
    return lambda status: bool(status.private or status.dropped_at) and status.repo not in known


def _save_entries(copies: list[EntryHistory[Content]], loading: Loading) -> None:
    for erasure in filter(None, map(entries.merge, copies)):
        erasing.erase(erasure)
        loading.erasures.append(erasure)


def _save_reports(reports: list[StoredReport], loading: Loading) -> None:
    for report in reports:
        for erasure in loading.erasures:
            report = erasure.applied_to(report)
        meeting_reports.store(report)
        loading.quoted |= {ref.repo for ref in report.titles}


def _save_proposals(files: list[ProposedFile], loading: Loading) -> None:
    source, _ = Source.objects.get_or_create(
        kind=Source.Kind.GIT, name=ENHANCEMENTS.name, defaults={"state": Source.State.RETIRED}
    )
    for file in files:
        try:
            versions.restore_proposed_file(source, file)
        except ValidationError as error:
            subject = f"{file.path} in pull request {file.pull_request}"
            loading.note(Finding(f"{subject}: {describe_invalid(error)}"))


def _lacks_reading() -> Lacks[Reading]:
    held = {(x.dashboard, x.since): x.through for x in ci.every_reading()}
    return lambda x: held.get((x.dashboard, x.since), BEGINNING) < x.through


def _lacks_milestone() -> Lacks[Milestone]:
    lacks = _unless_held(milestones.every, "repo", "number", "seen_at")()
    forgotten_at = forgotten.times()
    return lambda x: x.seen_at > forgotten_at.get(x.repo, BEGINNING) and lacks(x)


def _every_file() -> Iterator[RepoFile]:
    yield from feature_gates.every_gate_list()
    for file in models.RepoFile.objects.order_by("repo", "path").iterator():
        if file.text is not None:
            yield RepoFile(file.repo, file.path, file.text)


def _save_files(files: list[RepoFile], loading: Loading) -> None:
    for file in files:
        seen_at = file.seen_at or loading.read_through.get(file.repo, loading.at)
        save_repo_file(file.repo, file.path, file.text, seen_at)


def _lacks_file() -> Lacks[RepoFile]:
    served, forgotten_at = sources.repos_served(), forgotten.times()
    # Not by path, since a poll deletes the files that no open pull request needs.
    held = set(models.RepoFile.objects.exclude(path=GATE_LIST_PATH).values_list("repo", flat=True))

    def lacks(file: RepoFile) -> bool:
        if file.repo in forgotten_at:
            return False
        if file.path == GATE_LIST_PATH:  # GitHub gives only its latest version
            return feature_gates.lacks_gate_list(file)
        return file.repo not in served and file.repo not in held

    return lacks


def _every_item() -> Iterator[Item]:
    return read_items(models.Item.objects.order_by("repo", "number"))


def _save_items(items: list[Item], loading: Loading) -> None:
    for item in items:
        loading.newest[item.repo] = max(loading.newest.get(item.repo, BEGINNING), item.updated_at)
    loading.changed += save_items(items)


def _lacks_item() -> Lacks[Item]:
    served, forgotten_at = sources.repos_served(), forgotten.times()
    rows = models.Item.objects.values_list("repo", "number", "updated_at")
    held = {(repo, number): at for repo, number, at in rows.iterator()}

    def lacks(item: Item) -> bool:
        if item.repo in served and not item.gone_at:
            return False
        known = held.get(item.ref) or forgotten_at.get(item.repo)
        return known is None or known < item.updated_at

    return lacks


# In the order of a dump. What cannot be read again is first, so that a cut costs the least.
RECORD_KINDS: dict[type[Record], RecordKind[Any]] = {
    RepoStatus: RecordKind(
        "private or dropped repositories", visibility.statuses, _save_statuses, _lacks_status
    ),
    Forgotten: RecordKind(
        "forgotten repositories",
        forgotten.every,
        _one_by_one(forgotten.save),
        _unless_held(forgotten.every, "repo"),
    ),
    EntryHistory: RecordKind("entries", entries.every_entry, _save_entries, lambda: entries.lacks),
    StoredReport: RecordKind(
        "stored reports",
        meeting_reports.every_report,
        _save_reports,
        lambda: meeting_reports.is_better,
    ),
    SentMessage: RecordKind(
        "sent messages",
        outbox.every_sent,
        _one_by_one(outbox.restore_sent),
        _unless_held(outbox.every_sent, "key"),
    ),
    # Old ones are deleted by design, so that a file has one more is no reason to keep it.
    PostedNotice: RecordKind(
        "notices", notices.every, _one_by_one(notices.restore), lambda: lambda _: False
    ),
    ProposedFile: RecordKind(
        "proposed KEP files",
        versions.every_proposed_file,
        _save_proposals,
        _unless_held(versions.every_proposed_file, "pull_request", "commit", "path"),
    ),
    Card: RecordKind(
        "cards",
        projects.every_card,
        _one_by_one(projects.save_card),
        _unless_held(projects.every_card, "board", "id", "seen_at"),
    ),
    Milestone: RecordKind(
        "versions of milestones", milestones.every, _one_by_one(milestones.save), _lacks_milestone
    ),
    Reading: RecordKind(
        "readings of TestGrid", ci.every_reading, _one_by_one(ci.save_reading), _lacks_reading
    ),
    JobState: RecordKind(
        "states of jobs",
        ci.every_state,
        _one_by_one(ci.save_state),
        _unless_held(ci.every_state, "dashboard", "tab", "seen_at"),
    ),
    RepoFile: RecordKind("gate lists and other files", _every_file, _save_files, _lacks_file),
    Item: RecordKind("items that no poll would fetch", _every_item, _save_items, _lacks_item),
}
