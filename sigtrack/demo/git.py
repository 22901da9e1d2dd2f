"""Write a dated history as a bare repository, with one `git fast-import`."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from sigtrack.demo.people import PROW, full_name
from sigtrack.demo.pulls import PullRequest

_MAIN = "refs/heads/master"


@dataclass(frozen=True, slots=True)
class _Commit:
    at: datetime
    author: str
    message: str
    files: Mapping[str, str]
    ref: str = _MAIN
    merges: str | None = None  # a ref


class CommitLog:
    """A log takes commits in any order."""

    def __init__(self) -> None:
        self._commits: list[_Commit] = []

    def commit(self, at: datetime, author: str, message: str, files: Mapping[str, str]) -> None:
        self._commits.append(_Commit(at, author, message, files))

    def propose(self, pull: PullRequest, files: Mapping[str, str]) -> None:
        """Publish the files under the pull request's ref, as GitHub does, and merge if it did."""
        number, head = pull.ref.number, f"refs/pull/{pull.ref.number}/head"
        self._commits.append(_Commit(pull.opened_at, pull.author, pull.title, files, ref=head))
        if pull.merged_at:
            branch = f"{pull.author}/{pull.script.opened.head}"
            message = f"Merge pull request #{number} from {branch}\n\n{pull.title}"
            self._commits.append(_Commit(pull.merged_at, PROW, message, files, merges=head))

    def write(self, path: Path, now: datetime) -> None:
        """Replace the repository at `path` with the commits made up to `now`."""
        if path.exists():
            shutil.rmtree(path)
        _git("init", "--quiet", "--bare", "--template=", "--initial-branch=master", str(path))
        _git(f"--git-dir={path}", "fast-import", "--quiet", stdin="".join(self._stream(now)))

    def _stream(self, now: datetime) -> Iterator[str]:
        tips: dict[str, int] = {}
        made = sorted((each for each in self._commits if each.at <= now), key=attrgetter("at"))
        for mark, commit in enumerate(made, start=1):
            name = commit.author if commit.author == PROW else full_name(commit.author)
            yield f"commit {commit.ref}\nmark :{mark}\n"
            yield f"committer {name} <{commit.author}@example.com> "
            yield f"{int(commit.at.timestamp())} +0000\n"
            yield _data(commit.message)
            if _MAIN in tips:
                yield f"from :{tips[_MAIN]}\n"
            if commit.merges:
                yield f"merge :{tips[commit.merges]}\n"
            for path, text in commit.files.items():
                yield f"M 100644 inline {path}\n{_data(text)}"
            tips[commit.ref] = mark


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _git(*arguments: str, stdin: str = "") -> None:
    # The user's settings could change the hash function, or point git at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *arguments], input=stdin.encode(), env=environment, check=True)
