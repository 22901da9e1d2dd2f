"""One poll of a git source: read the commits that are new, and store the files they changed."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.template.defaultfilters import pluralize
from pydantic import BaseModel

from sigtrack.domain.findings import Finding
from sigtrack.domain.times import BEGINNING, FOREVER
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.formats.text import decode_text
from sigtrack.sources.git import MAX_FILE_BYTES, Change, GitError, Head, Mirror
from sigtrack.store.models import FileRevision, Source
from sigtrack.store.revisions import encode
from sigtrack.store.tags import join_tags
from sigtrack.sync import outcomes
from sigtrack.sync.git.files import PARSERS_VERSION, KnownFile, recognise
from sigtrack.sync.leases import Lease

_RETRY_IN = timedelta(minutes=1)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Repository:
    url: str
    folder: str  # the part of it that matters
    tip_only: bool = False


def repositories() -> dict[str, Repository]:
    """By source name, in the order to poll them."""
    config = settings.SIGTRACK
    return {
        "sig-release": Repository(config.release_git, "releases"),
        "enhancements": Repository(config.enhancements_git, "keps"),
        "community": Repository(config.community_git, "sigs.yaml", tip_only=True),
    }


class Cursor(BaseModel):
    commit: str | None = None
    last_change_at: datetime = BEGINNING
    parsers: int = PARSERS_VERSION


@dataclass
class Update:
    cursor: Cursor
    replaces_all: bool = False
    revisions: list[FileRevision] = field(default_factory=list)
    ended: dict[str, datetime] = field(default_factory=dict)  # when each stored version ends


def step(source: Source, lease: Lease, now: datetime) -> None:
    repository = repositories()[source.name]
    mirror = Mirror(settings.SIGTRACK.data_dir / "git" / f"{source.name}.git", repository.url)
    cursor = Cursor.model_validate(source.cursor)
    if cursor.parsers != PARSERS_VERSION:
        cursor = Cursor()
    try:
        head = mirror.remote_head()
        update = Update(cursor)
        if head.commit != cursor.commit:
            if cursor.commit is None:
                Source.objects.filter(pk=source.pk).update(progress="Reading the whole history")
            update = _read_healing(mirror, repository, head, cursor)
    except GitError as error:
        outcomes.failed(source, now, error, _RETRY_IN)
        with lease.commit():
            source.save()
        return

    with lease.commit():
        _store(source, update)
        source.cursor = update.cursor.model_dump(mode="json")
        next_poll = now + timedelta(seconds=settings.SIGTRACK.file.polling.git_seconds)
        versions = source.revisions.count()
        progress = f"{versions:,} file version{pluralize(versions)}"
        outcomes.caught_up(source, now, next_poll, progress)
        source.save()


def _read_healing(mirror: Mirror, repository: Repository, head: Head, cursor: Cursor) -> Update:
    """The remote has just answered, so a failure now may be a damaged clone. It is only a cache."""
    if mirror.folder.exists():
        try:
            return _read(mirror, repository, head, cursor)
        except (GitError, BrokenPipeError):
            mirror.discard()
    return _read(mirror, repository, head, cursor)


def _read(mirror: Mirror, repository: Repository, head: Head, cursor: Cursor) -> Update:
    tip = mirror.fetch(head.ref, tip_only=repository.tip_only)
    if cursor.commit and not mirror.continues(cursor.commit):
        cursor = Cursor()
    update = Update(cursor.model_copy(update={"commit": tip}), replaces_all=cursor.commit is None)
    with mirror.blobs() as read_blob:
        _collect(update, mirror.changes(cursor.commit, repository.folder), read_blob)
    return update


def _collect(
    update: Update, changes: Iterable[Change], read_blob: Callable[[str], bytes | None]
) -> None:
    in_force: dict[str, FileRevision] = {}
    for change in changes:
        if not (file := recognise(change.path)):
            continue
        # A committer's clock can be behind, but a branch's history has one order.
        at = update.cursor.last_change_at = max(change.at, update.cursor.last_change_at)
        update.ended.setdefault(change.path, at)
        if previous := in_force.pop(change.path, None):
            previous.end = at
        if change.blob is None:
            continue
        parsed = _parse(file, change, read_blob(change.blob))
        in_force[change.path] = FileRevision(
            kind=file.kind,
            path=change.path,
            kep=file.kep,
            releases=join_tags(file.releases(parsed.value)),
            start=at,
            end=FOREVER,
            commit=change.commit,
            pull_request=change.pull_request,
            findings=[str(finding) for finding in parsed.findings],
            content=encode(file.kind, parsed.value),
        )
        update.revisions.append(in_force[change.path])


def _parse(file: KnownFile, change: Change, data: bytes | None) -> Parsed[Any]:
    if data is None:
        return Parsed(None, (Finding(f"the file is larger than {MAX_FILE_BYTES:,} bytes"),))
    try:
        return file.parse(decode_text(data), change.at.date())
    except Exception as error:  # even a parser's bug must cost only the one file
        logger.exception("Could not parse %s at %s", change.path, change.commit)
        return Parsed(None, (Finding(f"sigtrack failed on this file ({type(error).__name__})"),))


def _store(source: Source, update: Update) -> None:
    if update.replaces_all:
        source.revisions.all().delete()
    else:
        for path, at in update.ended.items():
            source.revisions.filter(path=path, end=FOREVER).update(end=at)
    for revision in update.revisions:
        revision.source = source
    FileRevision.objects.bulk_create(update.revisions, batch_size=500)
