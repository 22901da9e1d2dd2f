"""Resolve who may approve and review a file from OWNERS files, as Prow does."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import re2

EVERY_PATH = ".*"


@dataclass(frozen=True, slots=True)
class Rule:
    """Names are in lower case, and may be aliases."""

    pattern: str = EVERY_PATH  # searched for in the path below the OWNERS file's folder
    approvers: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class OwnersFile:
    rules: tuple[Rule, ...] = ()
    emeritus: tuple[str, ...] = ()
    no_parent_owners: bool = False


@dataclass(frozen=True, slots=True)
class Ownership:
    folders: tuple[str, ...]  # the folders whose OWNERS apply, nearest first; the root is ""
    approvers: frozenset[str]  # aliases are not expanded
    approved_in: str  # the nearest folder that names an approver
    reviewers: frozenset[str]
    nearest: frozenset[str]  # the reviewers and approvers of the closest file that names any
    labels: frozenset[str]


@dataclass(frozen=True, eq=False)
class Owners:
    """These are one repository's OWNERS files and aliases, as they are today."""

    files: Mapping[str, OwnersFile] = field(default_factory=dict)  # by folder
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    _resolved: dict[str, Ownership] = field(default_factory=dict, repr=False)

    def expand(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset[str]().union(*[self.aliases.get(name, (name,)) for name in names])

    @cached_property
    def approvers(self) -> frozenset[str]:
        """Return everyone who approves any file."""
        return self.expand(x for f in self.files.values() for r in f.rules for x in r.approvers)

    @cached_property
    def serving(self) -> frozenset[str]:
        """Return the approvers and reviewers of any file."""
        named = (x for f in self.files.values() for rule in f.rules for x in rule.reviewers)
        return self.approvers | self.expand(named)

    @cached_property
    def emeritus(self) -> frozenset[str]:
        """Return the people who stepped down somewhere, and own nothing elsewhere."""
        named = (name for file in self.files.values() for name in file.emeritus)
        return self.expand(named) - self.serving

    def of(self, path: str) -> Ownership:
        if path not in self._resolved:
            self._resolved[path] = self._resolve(path)
        return self._resolved[path]

    def _resolve(self, path: str) -> Ownership:
        folders: list[str] = []
        approvers, reviewers, nearest, labels = set[str](), set[str](), set[str](), set[str]()
        approved_in, has_all_approvers, has_all_reviewers = "", False, False
        for folder in folders_above(path):
            if (file := self.files.get(folder)) is None:
                continue
            below = path[len(folder) :].lstrip("/")
            rules = [rule for rule in file.rules if _matches(rule.pattern, below)]
            folders.append(folder)
            if not has_all_approvers:
                approved_in = approved_in if approvers else folder
                approvers.update(name for rule in rules for name in rule.approvers)
                labels.update(label for rule in rules for label in rule.labels)
            if not has_all_reviewers:
                reviewers.update(name for rule in rules for name in rule.reviewers)
            nearest = nearest or approvers | reviewers
            # Prow stops only once it has found somebody, and looks for each role apart.
            has_all_approvers |= file.no_parent_owners and bool(approvers)
            has_all_reviewers |= file.no_parent_owners and bool(reviewers)
            if has_all_approvers and has_all_reviewers:
                break
        return Ownership(
            folders=tuple(folders),
            approvers=frozenset(approvers),
            approved_in=approved_in,
            reviewers=frozenset(reviewers),
            nearest=frozenset(nearest),
            labels=frozenset(labels),
        )


def is_unknown_alias(name: str) -> bool:
    """Tell whether an expanded name is still a group.

    Without OWNERS_ALIASES, only its form tells.
    """
    return name.endswith(("-approvers", "-reviewers", "-maintainers", "-leads", "-owners"))


def folders_above(path: str) -> Iterator[str]:
    """Yield the nearest folder first, and the root last."""
    while path:
        path = path.rpartition("/")[0]
        yield path


@lru_cache(maxsize=1024)
def compile_filter(pattern: str) -> Any | None:
    """Compile a pattern, or return None if it is invalid.

    RE2 is Go's syntax, and takes linear time whatever the pattern.
    """
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return None


def _matches(pattern: str, path: str) -> bool:
    if pattern == EVERY_PATH:
        return True
    compiled = compile_filter(pattern)
    return compiled is not None and compiled.search(path) is not None
