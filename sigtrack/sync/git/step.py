"""One poll of a git source reads the new commits, and stores the files that they changed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.template.defaultfilters import pluralize
from pydantic import BaseModel

from sigtrack.domain.times import BEGINNING, FOREVER
from sigtrack.sources.formats.kep_template import Template
from sigtrack.sources.git import FileChange, GitError, Head, Mirror
from sigtrack.store.files.kinds import (
    COMMUNITY,
    ENHANCEMENTS,
    GIT_REPOSITORIES,
    PARSERS_VERSION,
    GitRepository,
    KeptHistory,
    recognise,
)
from sigtrack.store.files.versions import save_proposals, save_versions
from sigtrack.store.models import FileRevision, ProposedRevision, Source
from sigtrack.sync import outcomes
from sigtrack.sync.git.meetings import MeetingHistory
from sigtrack.sync.git.parsing import fill, learn, template_up_to
from sigtrack.sync.git.proposals import parse_again, read_proposals
from sigtrack.sync.leases import Lease

_RETRY_IN = timedelta(minutes=1)


def mirror_of(repository: GitRepository) -> Mirror:
    return Mirror(settings.SIGTRACK.data_dir / "git" / f"{repository.name}.git", repository.url)


class GitCursor(BaseModel):
    commit: str | None = None
    last_change_at: datetime = BEGINNING
    parsers: int = PARSERS_VERSION
    proposals: dict[int, str] = {}  # see `Proposals.seen`


@dataclass
class Update:
    cursor: GitCursor
    replaces_all: bool = False
    revisions: list[FileRevision] = field(default_factory=list)
    ended: dict[str, datetime] = field(default_factory=dict)  # when each stored version ends
    proposed: list[ProposedRevision] = field(default_factory=list)
    parsed_again: list[ProposedRevision] = field(default_factory=list)


def step(source: Source, lease: Lease, now: datetime) -> None:
    repository = GIT_REPOSITORIES[source.name]
    mirror = mirror_of(repository)
    cursor = GitCursor.model_validate(source.cursor)
    if cursor.parsers != PARSERS_VERSION:
        cursor = GitCursor()
    try:
        head = mirror.poll_head(
            lazily=repository.history is not KeptHistory.ALL,
            tip_only=repository.history is KeptHistory.NONE,
        )
        update = Update(cursor)
        if head.commit != cursor.commit or not mirror.folder.exists():
            if cursor.commit is None:
                with lease.commit():
                    Source.objects.filter(pk=source.pk).update(progress="Reading the whole history")
            update = _read_healing(mirror, repository, head, cursor)
    except GitError as error:
        outcomes.failed(source, now, error, _RETRY_IN)
        with lease.commit():
            source.save()
        return

    failure = _add_proposals(update, source, mirror, now) if repository is ENHANCEMENTS else None
    with lease.commit():
        _store(source, update)
        source.cursor = update.cursor.model_dump(mode="json")
        next_poll = now + timedelta(seconds=settings.SIGTRACK.file.polling.git_seconds)
        versions = source.revisions.count()
        progress = f"{versions:,} file version{pluralize(versions)}"
        if failure:
            outcomes.failed(source, now, f"Could not read pull requests: {failure}", _RETRY_IN)
        else:
            outcomes.caught_up(source, now, next_poll, progress)
        source.save()


def _add_proposals(
    update: Update, source: Source, mirror: Mirror, now: datetime
) -> GitError | BrokenPipeError | None:
    """Give back a failure, so that it does not cost what was read from the main branch."""
    try:
        if update.replaces_all:
            update.parsed_again = parse_again(source, mirror)
        proposals = read_proposals(source, mirror, update.cursor.proposals, now)
    except (GitError, BrokenPipeError) as error:
        # Twice running may be a damaged clone. Once is too little to give up the heads it keeps.
        if source.failures == 1:
            mirror.discard()
        return error
    update.proposed, update.cursor.proposals = proposals.added, proposals.seen
    return None


def _read_healing(
    mirror: Mirror, repository: GitRepository, head: Head, cursor: GitCursor
) -> Update:
    """Read, and clone afresh on a failure: the remote just answered, so ours may be damaged."""
    if mirror.folder.exists():
        try:
            return _read(mirror, repository, head, cursor)
        except (GitError, BrokenPipeError):
            mirror.discard()
    return _read(mirror, repository, head, cursor)


def _read(mirror: Mirror, repository: GitRepository, head: Head, cursor: GitCursor) -> Update:
    kept, is_lazy = repository.history, repository.history is not KeptHistory.ALL
    if is_lazy and cursor.commit is None:
        mirror.discard()  # an earlier clone may have been cut at another depth
    tip = mirror.fetch(head.ref, lazily=is_lazy, tip_only=kept is KeptHistory.NONE)
    if kept is KeptHistory.NONE or (cursor.commit and not mirror.continues(cursor.commit)):
        cursor = GitCursor()
    changes = list(_changes(mirror, repository, cursor.commit))
    meetings = MeetingHistory.of(changes) if repository is COMMUNITY else None
    if is_lazy:
        changes = list({(x.path, x.at.year): x for x in changes}.values())
        wanted = (*changes, *(meetings.changes if meetings else ()))
        mirror.fetch_blobs({change.blob for change in wanted if change.blob})
    update = Update(cursor.model_copy(update={"commit": tip}), replaces_all=cursor.commit is None)
    expected = (x.blob for x in changes if x.blob and recognise(repository, x.path))
    with mirror.blobs(expected) as read_blob:
        template = Template()
        if cursor.commit and repository is ENHANCEMENTS:
            template = template_up_to(mirror, cursor.commit, read_blob)
        _collect(update, repository, changes, read_blob, template)
        if meetings:
            meetings.add_keys(update.revisions, read_blob)
    return update


def _changes(mirror: Mirror, repository: GitRepository, after: str | None) -> Iterable[FileChange]:
    if repository.history is KeptHistory.ALL:
        return mirror.changes(after, repository.folders)
    if repository.history is KeptHistory.NONE:
        found = mirror.tip(repository.folders)
    else:
        found = mirror.changes(after, repository.folders)
    return [change for change in found if recognise(repository, change.path)]


def _collect(
    update: Update,
    repository: GitRepository,
    changes: Iterable[FileChange],
    read_blob: Callable[[str], bytes | None],
    template: Template,
) -> None:
    in_force: dict[str, FileRevision] = {}
    for change in changes:
        learn(template, change, read_blob)
        if not (file := recognise(repository, change.path)):
            continue
        # A committer's clock can be behind, but a branch's history has one order.
        at = update.cursor.last_change_at = max(change.at, update.cursor.last_change_at)
        update.ended.setdefault(change.path, at)
        if previous := in_force.pop(change.path, None):
            previous.end = at
        if change.blob is None:
            continue
        row = in_force[change.path] = FileRevision(
            path=change.path,
            start=at,
            end=FOREVER,
            commit=change.commit,
            pull_request=change.pull_request,
        )
        fill(row, file, read_blob(change.blob), template)
        update.revisions.append(row)


def _store(source: Source, update: Update) -> None:
    """Save only if a file changed, since saving makes every process decode all of them again."""
    if update.replaces_all or update.ended:
        save_versions(source, update.revisions, update.ended, replaces_all=update.replaces_all)
    if update.proposed or update.parsed_again:
        save_proposals(update.proposed, update.parsed_again)
