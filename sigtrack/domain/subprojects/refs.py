"""A subproject's tags and branches say which pull requests are in each of its releases."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from statistics import median
from typing import NamedTuple

from sigtrack.domain.prow import cherry_pick_parents
from sigtrack.domain.releases import Release

MAIN = "main"  # stands for the default branch, whatever it is called

_TAG = re.compile(r"v?(\d{1,2}\.\d{1,3})(?:\.(\d{1,3}))?", re.ASCII)
_BRANCH = re.compile(r"release[-/]v?(\d{1,2}\.\d{1,3})(?:\.(?:\d{1,3}|x))?", re.ASCII)
_MERGE_COMMIT = re.compile(r"Merge pull request #(\d{1,9})\b")
_SQUASHED = re.compile(r"\s*\(#(\d{1,9})\)$")


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    at: datetime
    subject: str
    body: str  # only its first line


@dataclass(frozen=True, slots=True)
class Merge:
    """A merge is the commit that brought one pull request into a branch."""

    number: int
    title: str
    at: datetime

    @property
    def picked_from(self) -> tuple[int, ...]:
        """Return the originals that its title names, if it is a cherry-pick."""
        if original := _SQUASHED.search(self.title[-300:]):
            return (int(original[1]),)
        return cherry_pick_parents(self.title, None)


@dataclass(frozen=True, slots=True)
class GitRef:
    """This is a release's tag, a release's branch, or the main branch."""

    name: str
    is_tag: bool
    commit: str
    at: datetime  # when it was tagged, or when the branch's last commit was made

    @property
    def release(self) -> Release | None:
        found = (_TAG if self.is_tag else _BRANCH).fullmatch(self.name)
        return Release.match(found[1]) if found else None

    @property
    def patch(self) -> int | None:
        """Return the last number of a tag's version, which is 0 for a minor release."""
        found = _TAG.fullmatch(self.name) if self.is_tag else None
        return int(found[2] or 0) if found else None


def branch_release(name: str) -> Release | None:
    return Release.match(found[1]) if (found := _BRANCH.fullmatch(name)) else None


def minor_tags(refs: Iterable[GitRef]) -> dict[Release, GitRef]:
    """Return each release's first tag, oldest release first. `v1.2.0` outranks `v1.2`."""
    tags = sorted((x for x in refs if x.patch == 0), key=lambda x: (x.release, len(x.name)))
    return {tag.release: tag for tag in tags if tag.release}


def bases(refs: Collection[GitRef]) -> dict[GitRef, GitRef | None]:
    """Map each ref that matters to the tag after which its own pull requests begin."""
    minors = minor_tags(refs)
    tags = sorted((x for x in refs if x.is_tag and x.release), key=lambda x: (x.release, x.patch))

    def base_of(ref: GitRef) -> GitRef | None:
        own = (x for x in tags if x.release == ref.release)
        earlier = [x for x in own if not ref.is_tag or (x.patch or 0) < (ref.patch or 0)]
        lower = [tag for x, tag in minors.items() if not ref.release or x < ref.release]
        return next(reversed([*lower, *earlier]), None)

    return {x: base_of(x) for x in refs if x.release or (x.name == MAIN and not x.is_tag)}


def merges(commits: Mapping[str, Commit], tip: str, mainline: Collection[str]) -> list[Merge]:
    """Return the pull requests among the commits that lead to `tip`, oldest first.

    One pull request can bring in a branch with others, but also a fork's, whose numbers are its
    own and far lower. A commit that is on the `mainline` too is never a fork's.
    """
    outer = list(filter(None, map(_merge, _outside_pulls(commits, tip, mainline))))
    least = median(merge.number for merge in outer) / 2 if outer else 0
    inner = (x for x in map(_merge, commits.values()) if x and x.number > least)
    found = {merge.number: merge for merge in (*inner, *outer)}
    return sorted(found.values(), key=lambda merge: (merge.at, merge.number))


def _outside_pulls(
    commits: Mapping[str, Commit], tip: str, mainline: Collection[str]
) -> Iterator[Commit]:
    waiting, seen = [tip, *(x for x in commits if x in mainline)], set[str]()
    while waiting:
        if (name := waiting.pop()) in commits and name not in seen:
            seen.add(name)
            yield (commit := commits[name])
            waiting += commit.parents[:1] if _merge(commit) else commit.parents


def _merge(commit: Commit) -> Merge | None:
    if found := _MERGE_COMMIT.match(commit.subject):
        return Merge(int(found[1]), commit.body or commit.subject, commit.at)
    if found := _SQUASHED.search(commit.subject[-300:]):
        return Merge(int(found[1]), commit.subject.removesuffix(found[0]), commit.at)
    return None
