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


@dataclass(frozen=True, slots=True)
class _Commit:
    at: datetime
    author: str
    message: str
    files: Mapping[str, str]
    ref: str
    merges: str | None = None  # a ref


@dataclass(frozen=True, slots=True)
class _Tag:
    at: datetime
    author: str
    name: str
    ref: str


class CommitLog:
    """A log takes commits in any order. A branch leaves the main one with its first commit."""

    def __init__(self, main: str = "master") -> None:
        self._main = main
        self._steps: list[_Commit | _Tag] = []

    def commit(
        self, at: datetime, author: str, message: str, files: Mapping[str, str], branch: str = ""
    ) -> None:
        self._steps.append(_Commit(at, author, message, files, self._ref(branch)))

    def tag(self, at: datetime, author: str, name: str, branch: str = "") -> None:
        self._steps.append(_Tag(at, author, name, self._ref(branch)))

    def propose(self, pull: PullRequest, files: Mapping[str, str]) -> None:
        """Publish the files under the pull request's ref, as GitHub does, and merge if it did."""
        number, head = pull.ref.number, f"refs/pull/{pull.ref.number}/head"
        self._steps.append(_Commit(pull.opened_at, pull.author, pull.title, files, head))
        if pull.merged_at:
            branch = f"{pull.author}/{pull.script.opened.head}"
            message = f"Merge pull request #{number} from {branch}\n\n{pull.title}"
            self._steps.append(_Commit(pull.merged_at, PROW, message, files, self._ref(), head))

    def squash(self, pull: PullRequest, files: Mapping[str, str]) -> None:
        if pull.merged_at:
            subject = f"{pull.title} (#{pull.ref.number})"
            self.commit(pull.merged_at, pull.author, subject, files, pull.change.base)

    def write(self, path: Path, now: datetime) -> None:
        """Replace the repository at `path` with the commits made up to `now`."""
        if path.exists():
            shutil.rmtree(path)
        branch = f"--initial-branch={self._main}"
        _git("init", "--quiet", "--bare", "--template=", branch, str(path))
        _git(f"--git-dir={path}", "fast-import", "--quiet", stdin="".join(self._stream(now)))

    def _ref(self, branch: str = "") -> str:
        return f"refs/heads/{branch or self._main}"

    def _stream(self, now: datetime) -> Iterator[str]:
        tips: dict[str, int] = {}
        made = sorted((each for each in self._steps if each.at <= now), key=attrgetter("at"))
        for mark, step in enumerate(made, start=1):
            name = step.author if step.author == PROW else full_name(step.author)
            signature = f"{name} <{step.author}@example.com> {int(step.at.timestamp())} +0000\n"
            parent = tips.get(step.ref) or tips.get(self._ref())
            if isinstance(step, _Tag):
                yield f"tag {step.name}\nfrom :{parent}\ntagger {signature}{_data(step.name)}"
                continue
            yield f"commit {step.ref}\nmark :{mark}\ncommitter {signature}{_data(step.message)}"
            if parent:
                yield f"from :{parent}\n"
            if step.merges:
                yield f"merge :{tips[step.merges]}\n"
            for path, text in step.files.items():
                yield f"M 100644 inline {path}\n{_data(text)}"
            tips[step.ref] = mark


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _git(*arguments: str, stdin: str = "") -> None:
    # The user's settings could change the hash function, or point git at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *arguments], input=stdin.encode(), env=environment, check=True)
