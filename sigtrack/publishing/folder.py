"""Replace a published site whole or not at all, and never delete what someone else put there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sigtrack.domain.errors import InputError

MANIFEST = "sigtrack-files.txt"  # no dotfile, since an upload to Pages would drop that


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes this one's place if the block ends well."""
    folder = folder.resolve()
    if Path.cwd().is_relative_to(folder):
        raise InputError(f"{folder} holds the current folder. Name a new one, such as site.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft, old, lock = (
        folder.with_name(f".{folder.name}.sigtrack-{x}") for x in ("new", "old", "lock")
    )
    try:
        with FileLock(lock, timeout=0):
            try:
                _recover(folder, draft, old)
                _refuse_foreign(folder)
                draft.mkdir()
                yield draft
                (draft / MANIFEST).write_text("".join(f"{name}\n" for name in _files(draft)))
                _refuse_foreign(folder)
                if folder.exists():
                    folder.rename(old)
                draft.rename(folder)
            finally:
                _recover(folder, draft, old)
                lock.unlink(missing_ok=True)
    except Timeout:
        raise InputError(f"Another run is publishing to {folder}.") from None


def _recover(folder: Path, draft: Path, old: Path) -> None:
    """Clear up after this run, or after one that was killed, even between its two renames."""
    if old.exists() and not folder.exists():
        old.rename(folder)
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)


def _refuse_foreign(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new or empty folder.")
    manifest = folder / MANIFEST
    ours = {MANIFEST, *manifest.read_text().splitlines()} if manifest.is_file() else set()
    if foreign := next((name for name in _files(folder) if name not in ours), None):
        raise InputError(
            f"{folder} holds {foreign}, which sigtrack did not publish, so nothing was changed. "
            "Name a new or empty folder, or move that file away."
        )


def _files(folder: Path) -> list[str]:
    paths = (x for x in folder.rglob("*") if x.is_symlink() or not x.is_dir())
    return sorted(x.relative_to(folder).as_posix() for x in paths)
