"""Choose the files to ask GitHub for: the OWNERS above a pull request, and the list of gates."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from posixpath import join

from django.conf import settings

from sigtrack.domain.items import ItemType, State
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.domain.reviews.owners import folders_above
from sigtrack.sources.github.details import FetchedItem, Result
from sigtrack.sources.github.files import File
from sigtrack.store.cache import Version, writing
from sigtrack.store.files.owners import ALIASES_PATH
from sigtrack.store.items.save import batched
from sigtrack.store.models import Item, RepoFile
from sigtrack.store.repos import owning_sigs
from sigtrack.sync.github.cursor import PATHS_PER_REQUEST, Batching, Cursor, OwnersQueue, Purpose
from sigtrack.sync.repo_files import OWNERS_NAME, is_about_owners, save_repo_file

# After this many lone paths fail in a row, the rest wait, so as not to hold up the backfill.
_PATIENCE = 5


def have_turn(repo: str, cursor: Cursor) -> bool:
    """Tell whether to fetch OWNERS now. They wait for a scan's end, so paths share requests."""
    queue = cursor.owners
    if not _has_code(repo) or not (queue.paths or queue.needs_refresh):
        return False
    if cursor.poll or any(scan.purpose is Purpose.OPEN_ITEMS for scan in cursor.scans):
        return False
    return queue.is_released or not cursor.scans


def want_for(repo: str, queue: OwnersQueue, results: Sequence[Result]) -> None:
    """Queue what was never asked for, above the files of newly fetched pull requests."""
    if not _has_code(repo) or queue.needs_refresh:
        return
    items = [result.item for result in results if isinstance(result, FetchedItem)]
    merged = (path for item in items if item.state is State.MERGED for path in item.files)
    is_code = repo == settings.SIGTRACK.kubernetes.roles.code
    if is_code and GATE_LIST_PATH in merged and GATE_LIST_PATH not in queue.paths:
        queue.paths.append(GATE_LIST_PATH)
    # A subproject's triage and reviewers go by all its owners, and it is small enough to ask.
    is_small = repo not in settings.SIGTRACK.kubernetes.repos
    paths = _above(x for item in items if is_small or item.state is State.OPEN for x in item.files)
    for batch in batched(sorted(paths.difference(queue.paths))):
        known = RepoFile.objects.filter(repo=repo, path__in=batch).values_list("path", flat=True)
        queue.paths += sorted(set(batch).difference(known))


def refresh(repo: str, queue: OwnersQueue) -> None:
    """Queue every path that matters, asked for before or not."""
    pulls = Item.objects.filter(repo=repo, type=ItemType.PR, state=State.OPEN, gone_at=None)
    changed = (path for files in pulls.values_list("files", flat=True).iterator() for path in files)
    rows = RepoFile.objects.filter(repo=repo)
    held = rows.filter(text__isnull=False).values_list("path", flat=True)
    # These name the API reviewers, who are wanted even while no pull request touches them.
    config = settings.SIGTRACK
    api_folders = (
        config.file.api_review.fallback_folders if config.project_of(repo).has_api_review else ()
    )
    paths = {
        ALIASES_PATH,
        OWNERS_NAME,
        *_above(changed),
        *_above(join(folder, OWNERS_NAME) for folder in api_folders),
        *filter(is_about_owners, held),
        *[GATE_LIST_PATH] * (repo == config.kubernetes.roles.code),
    }
    # An absence that is no longer checked must not be trusted when a later change needs it.
    absent = rows.filter(text=None).values_list("path", flat=True)
    for batch in batched(set(absent) - paths):
        with writing(Version.DATA):
            rows.filter(path__in=batch).delete()
    queue.paths = sorted(paths, key=lambda path: (path.count("/"), path))
    queue.needs_refresh, queue.has_gaps, queue.failures = False, False, 0


def record(repo: str, queue: OwnersQueue, files: Sequence[File], now: datetime) -> None:
    for file in files:
        save_repo_file(repo, file.path, file.text, now, flaw=file.flaw)
    del queue.paths[: len(files)]
    queue.batching.worked(PATHS_PER_REQUEST, now)
    queue.failures = 0
    queue.is_released = bool(queue.paths)


def record_failure(queue: OwnersQueue, now: datetime) -> None:
    """Ask for less. A path that fails alone goes last, so that it cannot hold up the others."""
    if len(queue.batch) > 1:
        queue.batching.timed_out(len(queue.batch), PATHS_PER_REQUEST, now)
        return
    queue.batching.acquit()
    queue.paths.append(queue.paths.pop(0))
    queue.failures += 1
    if queue.failures >= _PATIENCE:
        queue.paths, queue.batching, queue.has_gaps = [], Batching(), True


def _has_code(repo: str) -> bool:
    """Tell whether a repository has code, or is triaged whole as the website is by SIG Docs."""
    config = settings.SIGTRACK
    is_side = repo in config.kubernetes.side_repos and repo not in config.repos
    return not is_side or not set(config.sigs).isdisjoint(owning_sigs().get(repo, ()))


def _above(paths: Iterable[str]) -> set[str]:
    folders = {folder for path in paths for folder in folders_above(path)}
    return {join(folder, OWNERS_NAME) for folder in folders}
