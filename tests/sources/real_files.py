"""List every revision of the real files, for the tests that check the parsers against them."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tests.shared_data import DATA


@dataclass(frozen=True)
class Revision:
    path: Path
    committed_on: date
    text: str


def revisions(repository: str, pattern: str, folder: Path) -> list[Revision]:
    """Return the revisions of the files that match the pattern, oldest first."""
    _git(folder, "clone", "--bare", str(DATA / "git" / f"{repository}.bundle"), ".")
    changes = list(_changes(folder, pattern))
    wanted = "".join(f"{blob}\n" for _, _, blob in changes).encode()
    marker = "=== next blob ==="
    _, *blobs = _git(folder, "cat-file", f"--batch={marker}", stdin=wanted).split(
        f"{marker}\n".encode()
    )
    return [
        Revision(path, day, blob.decode("utf-8-sig", "replace"))
        for (path, day, _), blob in zip(changes, blobs, strict=True)
    ]


def latest_by_release(history: list[Revision]) -> dict[str, Revision]:
    return {release_of(revision): revision for revision in history}


def release_of(revision: Revision) -> str:
    return revision.path.parts[1].removeprefix("release-")


def _changes(folder: Path, pattern: str) -> Iterator[tuple[Path, date, str]]:
    options = "--first-parent -m --reverse --raw --no-abbrev --no-renames --diff-filter=AM"
    log = _git(folder, "log", *options.split(), "--format=@%cs", "--", pattern).decode()
    for commit in log.split("\n@"):
        day, *lines = commit.removeprefix("@").splitlines()
        for line in filter(None, lines):
            modes_and_blobs, path = line.split("\t")
            yield Path(path), date.fromisoformat(day), modes_and_blobs.split()[3]


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout
