"""Keep a bare copy of a repository's main branch, and list the changes along it."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import IO

from sigtrack.domain.subprojects.refs import MAIN, Commit, GitRef

MAX_FILE_BYTES = 20_000_000

_LOCAL_REF = "refs/heads/mirror"
_REMOTE = "source"
_RELEASE_REFS = ("+refs/heads/release*:refs/heads/release*", "+refs/tags/*:refs/tags/*")
_KEPT_HEADS = "refs/proposed"
_PULL_HEAD = re.compile(r"^refs/pull/(\d{1,9})/head (\w+) (.*)$", re.MULTILINE)
_LIST_SECONDS = 60
_WORK_SECONDS = 1800
_CREDENTIALS = re.compile(r"(?<=://)\S+@")  # a password may hold an unescaped / or @
_PULL_REQUEST = re.compile(r"^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$")
# Set by a hook that runs us, these would point git at the wrong repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class GitError(Exception):
    """The message is fit for the status page: it names the cause and holds no secret."""


@dataclass(frozen=True)
class Head:
    ref: str
    commit: str


@dataclass(frozen=True)
class PullHead:
    commit: str
    at: datetime


@dataclass(frozen=True)
class FileChange:
    commit: str
    at: datetime
    pull_request: int | None
    path: str
    blob: str | None  # None when the file was deleted


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


class Mirror:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder = folder
        self.url = url

    def remote_head(self) -> Head:
        """Ask where the main branch stands, without fetching. A bundle may lack a HEAD."""
        names = ["HEAD", "refs/heads/main", "refs/heads/master"]
        listing = self._run(["ls-remote", "--", self.url, *names], _LIST_SECONDS)
        commits = {ref: commit for commit, ref in map(str.split, listing.splitlines())}
        for ref in names:
            if ref in commits:
                return Head(ref, commits[ref])
        raise GitError(f"{without_credentials(self.url)} has no HEAD, main or master branch.")

    def poll_head(self, *, lazily: bool, tip_only: bool) -> Head:
        """Ask where the main branch stands, by fetching it if there is a clone to fetch into.

        A server sends every pull request's ref to `ls-remote`, but to a fetch only what it names.
        """
        if self.folder.exists() and not self._is_local:
            with suppress(GitError):  # the listing then tells a dead server from a damaged clone
                tip = self.fetch("HEAD", lazily=lazily, tip_only=tip_only, timeout=_LIST_SECONDS)
                return Head("HEAD", tip)
        return self.remote_head()

    @property
    def _is_local(self) -> bool:
        return Path(self.url).is_absolute()

    def fetch(
        self,
        ref: str,
        *,
        lazily: bool = False,
        tip_only: bool = False,
        timeout: int = _WORK_SECONDS,
    ) -> str:
        """Bring the mirror up to date, and return the commit that it now stands at.

        `lazily` leaves the files' contents to `fetch_blobs`.
        """
        self._create()
        refspec = f"+{ref}:{_LOCAL_REF}"
        if lazily and not self._is_local:  # a bundle or a folder gives all or nothing
            self._fetch_lazily(*["--depth=1"] * tip_only, _REMOTE, refspec, timeout=timeout)
        else:
            self._local("fetch", "--quiet", "--no-tags", "--", self.url, refspec, timeout=timeout)
        return self._local("rev-parse", "--verify", _LOCAL_REF).strip()

    def _create(self) -> None:
        if not self.folder.exists():
            self.folder.mkdir(0o700, parents=True)
            self._run(["init", "--quiet", "--bare", "--template=", str(self.folder)])

    def fetch_refs(self) -> list[GitRef]:
        """Fetch the main branch, the releases' branches and the tags, without files' contents."""
        head = self.remote_head().ref if self._is_local else "HEAD"
        self._create()
        wanted = (f"+{head}:{_LOCAL_REF}", *_RELEASE_REFS)
        if self._is_local:
            self._local("fetch", "--quiet", "--prune", "--no-tags", "--", self.url, *wanted)
        else:
            self._fetch_lazily("--prune", _REMOTE, *wanted)
        columns = "%(refname) %(creatordate:unix) %(objecttype) %(objectname)"
        columns += " %(*objecttype) %(*objectname)"
        listing = self._local("for-each-ref", f"--format={columns}", "refs/heads", "refs/tags")
        # An annotated tag has two objects: itself, and then what it points at.
        rows = (line.rstrip(" ").split(" ") for line in listing.split("\n") if line)
        return [
            GitRef(name, ref.startswith("refs/tags/"), commit, _instant(seconds))
            for ref, seconds, *_, kind, commit in rows
            for name in [MAIN if ref == _LOCAL_REF else ref.split("/", 2)[2]]
            if kind == "commit"
        ]

    def commits(self, after: str | None, tip: str) -> dict[str, Commit]:
        """Return the commits that `tip` has and `after` lacks."""
        layout = "--format=%H%n%P%n%ct%n%s%n%b"
        log = self._local(
            "log", "-z", "--no-show-signature", layout, f"{after}..{tip}" if after else tip, "--"
        )
        fields = (f"{entry}\n".split("\n")[:5] for entry in log.split("\0") if entry)
        return {
            name: Commit(name, tuple(parents.split()), _instant(seconds), subject, body)
            for name, parents, seconds, subject, body in fields
        }

    def mainline(self) -> set[str]:
        """Return the commits that the main branch has stood at."""
        return set(self._local("rev-list", "--first-parent", _LOCAL_REF).split())

    def fetch_blobs(self, blobs: Iterable[str]) -> None:
        """Fetch the blobs that a lazy fetch left out, in one request."""
        found = self._local("cat-file", "--batch-check", stdin="".join(f"{x}\n" for x in blobs))
        missing = [line.split()[0] for line in found.splitlines() if line.endswith(" missing")]
        if missing:
            self._fetch_lazily(
                "--no-write-fetch-head", "--stdin", _REMOTE, stdin="\n".join(missing)
            )

    def _fetch_lazily(self, *arguments: str, stdin: str = "", timeout: int = _WORK_SECONDS) -> None:
        # The remote is never saved, or git would ask it for each missing blob by itself.
        remote = {"url": self.url, "promisor": "true", "partialCloneFilter": "blob:none"}
        options = [f"remote.{_REMOTE}.{name}={value}" for name, value in remote.items()]
        options += ["fetch.negotiationAlgorithm=noop"] * bool(stdin)
        settings = (word for option in options for word in ("-c", option))
        flags = ("--quiet", "--no-tags", "--filter=blob:none")
        self._local(*settings, "fetch", *flags, *arguments, stdin=stdin, timeout=timeout)

    def tip(self, folders: Sequence[str]) -> Iterator[FileChange]:
        """Yield each file under the folders, as if the branch's last commit had added it."""
        commit, seconds = self._local("log", "-1", "--format=%H %ct", _LOCAL_REF).split()
        for path, blob in self.files(commit, folders).items():
            yield FileChange(commit, _instant(seconds), None, path, blob)

    def fetch_pulls(self, numbers: Collection[int]) -> dict[int, PullHead]:
        """Fetch the heads of just these pull requests. A bundle or a plain copy has none."""
        # Unlike a name, a pattern may match nothing, and the server still sends only its matches.
        wanted = "".join(f"+refs/pull/{n}/head*:refs/pull/{n}/head*\n" for n in numbers)
        self._local("fetch", "--quiet", "--no-tags", "--stdin", "--", self.url, stdin=wanted)
        columns = "--format=%(refname) %(objectname) %(committerdate:unix)"
        heads = _PULL_HEAD.findall(self._local("for-each-ref", columns, "refs/pull"))
        return {int(n): PullHead(commit, _instant(seconds)) for n, commit, seconds in heads}

    def keep(self, commits: Mapping[int, str]) -> None:
        """Save these pull requests' heads from git's garbage collection after a force push."""
        updates = (f"update {_KEPT_HEADS}/{n}-{commit} {commit}\n" for n, commit in commits.items())
        self._local("update-ref", "--stdin", stdin="".join(updates))

    def files(self, commit: str, paths: Sequence[str]) -> dict[str, str]:
        """Return the blob of each file at or under the paths."""
        listing = self._local("ls-tree", "-r", "-z", commit, "--", *paths)
        entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry.startswith("100"))
        return {path: about.split()[2] for about, path in entries}

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def continues(self, commit: str) -> bool:
        """Say whether the branch still runs through the commit; a force push ends that."""
        return commit in self.mainline()

    def changes(
        self, after: str | None, folders: Sequence[str], up_to: str | None = None
    ) -> Iterator[FileChange]:
        """Yield each file change under the folders as it reached the branch, oldest first."""
        last = up_to or _LOCAL_REF
        log = self._local(
            *("log", "--first-parent", "--diff-merges=first-parent", "--root", "--reverse"),
            *("--raw", "--no-renames", "--no-abbrev", "--no-show-signature", "--no-follow", "-z"),
            "--format=%H %ct %s",
            f"{after}..{last}" if after else last,
            *("--", *folders),
        )
        fields = iter(log.split("\0"))
        commit, seconds, subject = "", "0", ""
        for field in fields:
            if not field.lstrip("\n").startswith(":"):
                commit, seconds, subject = [*field.split(" ", 2), "", ""][:3]
                continue
            _, mode, _, blob, _ = field.split()
            merged = _PULL_REQUEST.search(subject)
            yield FileChange(
                commit=commit,
                at=datetime.fromtimestamp(int(seconds), UTC),
                pull_request=int(merged[1] or merged[2]) if merged else None,
                path=next(fields),
                blob=blob if mode.startswith("100") else None,  # links and submodules are no files
            )

    @contextmanager
    def blobs(self, expected: Iterable[str] = ()) -> Iterator[Callable[[str], bytes | None]]:
        """Yield a reader of file contents, which gives None for an oversized file.

        Git unpacks the next of the `expected` blobs while the caller works on the last.
        """
        following = dict(pairwise(expected))
        asked: str | None = None
        with subprocess.Popen(
            ["git", f"--git-dir={self.folder}", "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_environment(),
        ) as process:

            def ask(blob: str) -> None:
                assert process.stdin
                process.stdin.write(f"{blob}\n".encode())
                process.stdin.flush()

            def read(blob: str) -> bytes | None:
                nonlocal asked
                assert process.stdout
                if asked != blob:
                    if asked:
                        _receive(process.stdout, asked)
                    ask(blob)
                data = _receive(process.stdout, blob)
                if asked := following.get(blob):
                    ask(asked)
                return data

            yield read

    def _local(self, *arguments: str, stdin: str = "", timeout: int = _WORK_SECONDS) -> str:
        return self._run([f"--git-dir={self.folder}", *arguments], timeout, stdin)

    def _run(self, arguments: Sequence[str], timeout: int = _WORK_SECONDS, stdin: str = "") -> str:
        try:
            result = subprocess.run(
                ["git", *arguments],
                input=stdin.encode(),
                capture_output=True,
                env=_environment(),
                timeout=timeout,
                check=False,
            )
        except FileNotFoundError:
            raise GitError("git is not installed, or not on the PATH.") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git gave no answer in {timeout} s.") from None
        if result.returncode:
            said = result.stderr.decode(errors="replace").strip() or "git failed without a word"
            raise GitError(without_credentials(said.splitlines()[0].removeprefix("fatal: "))[:500])
        return result.stdout.decode(errors="replace")


def _receive(answers: IO[bytes], blob: str) -> bytes | None:
    header = answers.readline().split()
    if len(header) != 3:
        raise GitError(f"The local clone lacks object {blob}.")
    size = int(header[2])
    if size > MAX_FILE_BYTES:
        for start in range(0, size + 1, MAX_FILE_BYTES):
            answers.read(min(MAX_FILE_BYTES, size + 1 - start))
        return None
    data = answers.read(size + 1)
    if len(data) <= size:
        raise GitError(f"The local clone's object {blob} is damaged.")
    return data[:size]


def _instant(seconds: str) -> datetime:
    """Anyone can open a pull request, with any date on its commit."""
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)


def _environment() -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES}
    return inherited | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
