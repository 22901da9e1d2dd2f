"""One poll of a subproject's git reads its tags and branches, their pull requests, and its KEPs."""

from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.subprojects.refs import MAIN, GitRef, Merge, bases, merges, minor_tags
from sigtrack.domain.wording import counted
from sigtrack.sources.git import GitError, Mirror
from sigtrack.store.models import Source
from sigtrack.store.subprojects import git as stored
from sigtrack.store.subprojects.keps import save_changes
from sigtrack.sync import outcomes
from sigtrack.sync.git.subproject_keps import read_changes
from sigtrack.sync.leases import Lease

# A SIG can have dozens of these, and most are quiet for weeks.
WHEN_QUIET = timedelta(hours=1)

_Read = dict[GitRef, tuple[str | None, list[Merge]]]


def mirror_of(repo: str) -> Mirror:
    folder = settings.SIGTRACK.data_dir / "git" / "subprojects" / f"{repo.replace('/', '@')}.git"
    return Mirror(folder, stored.locations().get(repo, ""))


def step(source: Source, lease: Lease, now: datetime) -> None:
    repo = stored.repo_of(source.name) or ""
    mirror, before = mirror_of(repo), stored.stored_ranges(repo)
    if not mirror.url:  # it has turned private, or left sigs.yaml
        source.state, source.due_at, source.progress = Source.State.RETIRED, None, ""
        with lease.commit():
            source.save()
        return
    try:
        found = bases(mirror.fetch_refs())
        ranges = {ref: base.commit if base else None for ref, base in found.items()}
        read = _read(mirror, dict(ranges.items() - before.items()))
        tip = next(ref.commit for ref in ranges if ref.name == MAIN and not ref.is_tag)
        keps = read_changes(mirror, source, repo, tip)
    except GitError as error:
        if source.failures == 1:  # twice running may be a damaged clone
            mirror.discard()
        outcomes.failed(source, now, error, WHEN_QUIET)
        with lease.commit():
            source.save()
        return
    outdated = [ref for ref in before if ref in read or ref not in ranges]
    soon = timedelta(seconds=settings.SIGTRACK.file.polling.git_seconds)
    wait = soon if before and read else max(soon, WHEN_QUIET)
    with lease.commit():
        if read or outdated:
            stored.save_refs(source, repo, read, outdated)
        if keps.rows or keps.replaces_all:
            save_changes(repo, keps.rows, replaces_all=keps.replaces_all)
        source.cursor = source.cursor | {"keps": keps.cursor}
        outcomes.caught_up(source, now, now + wait, counted(len(minor_tags(ranges)), "release"))
        source.save()


def _read(mirror: Mirror, ranges: dict[GitRef, str | None]) -> _Read:
    mainline = mirror.mainline() if ranges else set()
    return {
        ref: (base, merges(mirror.commits(base, ref.commit), ref.commit, mainline))
        for ref, base in ranges.items()
    }
