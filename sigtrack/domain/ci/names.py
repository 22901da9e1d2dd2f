"""Tell whether what someone typed is a test's name, its start, or only something like it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Generic, TypeVar

from sigtrack.domain.words import words_of

T = TypeVar("T")

# Ginkgo also writes [It] in the middle of a name, where it ends no suite's.
SUITE = re.compile(
    r"(?:(?:[\w-]{1,40} ){0,2}suite[.:]? ?|[\w/.:-]{1,80}[.:] ?)\[It\]"
    r"|(?:[\w-]{1,40} ){1,2}suite[.:]",
    re.IGNORECASE,
)
SHOULD = re.compile(r" should ", re.IGNORECASE)
GO_TEST = re.compile(r"(?<![\w-])(?:Test|Benchmark|Fuzz)(?!Grid\b)[A-Z_][^\s`]*")
GO_PACKAGE = re.compile(
    r"(?<![\w./])(?:[\w-]+\.(?:io|com|org|dev)|pkg|test|cmd|staging)/[\w./-]+(?:: ?[a-z][\w-]*)?"
)
_TAG = re.compile(r"\[([^\[\]]{0,200})\]")
# These say how a test is run. They come and go, and people leave them out.
_SAYS_HOW_IT_RUNS = re.compile(
    r"serial|slow|disruptive|flaky|(?:node)?conformance|linuxonly|alpha|beta|ga|it|k8s\.io"
    r"|privileged|feature:offbydefault|(?:minimum|kubeletmin|excluded|skipped).*|[^:]*,.*"
)
_COMPLAINT = re.compile(
    r"(?:(?:e2e|tests?|is|are|keeps?|has|been|was|still|often|consistently|permanently) )*"
    r"(?:fail(?:s|ing|ed|ures?)|flak\w+|broken|tim\w+ out|timeouts?)\b(?!.* should )"
)
_WHERE = re.compile(r"(?:in|on|since) (?:ci|pull|master|main)\b|(?:\d\w*+ ?|expand \w+ ?)++$")
_FEWEST_WORDS = 5  # the shortest piece from the middle of a name that counts
_KEY_WORDS = 3
_LETTERS_OF_A_NAME = 14


class Fit(IntEnum):
    """A fit says how well a phrase matches a test. The worst comes first."""

    LIKE = 1  # it may be another test
    PART = 2  # a long piece of its name, but not from the start
    START = 3
    WHOLE = 4
    EXACT = 5  # the whole name, with every tag


@dataclass(frozen=True, slots=True)
class Name:
    """This is a test's name, or a phrase that may be one."""

    words: tuple[str, ...]
    tags: tuple[str, ...] = ()
    package: tuple[str, ...] = ()
    is_go: bool = False  # if so, the words are its function and any subtests
    least: Fit = Fit.LIKE  # a phrase means no test that it fits worse than this
    is_title: bool = False  # a title may go on to complain after the name


@lru_cache(maxsize=50_000)
def name_of(text: str) -> Name:
    tags = tuple(sorted({"".join(tag.lower().split()) for tag in _TAG.findall(text)} - {"it"}))
    plain = _TAG.sub(" ", SUITE.split(text)[-1])
    function, package = GO_TEST.search(plain), GO_PACKAGE.search(plain)
    rest = GO_PACKAGE.sub("", plain[: function.start()] if function else plain)
    if (function or package) and len(words_of(rest)) < 2 and not SHOULD.search(plain):
        path = words_of(GO_TEST.sub("", package[0])) if package else []
        # TestGrid repeats a package's last folder as the name of its own row.
        half = next((n for n in (1, 2, 3) if path[-n:] == path[-2 * n : -n]), 0)
        steps = (step.strip(".,:;)").lower() for step in function[0].split("/")) if function else ()
        return Name(tuple(filter(None, steps)), (), tuple(path[: len(path) - half]), is_go=True)
    return Name(tuple(words_of(plain)), tags)


def fit(phrase: Name, test: Name) -> Fit | None:
    if phrase.is_go != test.is_go:
        return None
    found = _fit_of_go(phrase, test) if test.is_go else _fit_of_words(phrase, test)
    if found is Fit.WHOLE and phrase.tags == test.tags:
        found = Fit.EXACT
    elif found and _tell_apart(phrase.tags, test.tags):
        found = Fit.LIKE
    return found if found and found >= phrase.least else None


def _fit_of_go(phrase: Name, test: Name) -> Fit | None:
    length = min(len(phrase.package), len(test.package))
    is_there = not length or phrase.package[-length:] == test.package[-length:]
    if not phrase.words:
        return (Fit.START if test.words else Fit.WHOLE) if is_there and length else None
    if not test.words:  # only its package is known to fail
        return Fit.START if is_there and length else None
    if any(ours != theirs for ours, theirs in zip(phrase.words, test.words, strict=False)):
        return None
    return Fit.LIKE if not is_there else Fit.WHOLE if phrase.words == test.words else Fit.START


def _fit_of_words(phrase: Name, test: Name) -> Fit | None:
    ours, theirs = phrase.words, test.words
    pairs = enumerate(zip(ours, theirs, strict=False))
    shared = next((place for place, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
    rest = " ".join(ours[shared:])
    if shared and shared == len(theirs):
        return Fit.WHOLE if not rest or _COMPLAINT.match(rest) or _WHERE.match(rest) else Fit.LIKE
    is_cut_in_a_word = shared >= _FEWEST_WORDS and theirs[shared].startswith(rest)
    if shared and (not rest or is_cut_in_a_word or (phrase.is_title and _COMPLAINT.match(rest))):
        own_tags = [tag for tag in phrase.tags if tag in test.tags and not tag.startswith("sig-")]
        enough = _KEY_WORDS if phrase.is_title else 1 if phrase.tags else 2
        return Fit.START if shared >= enough or own_tags or _is_a_name(ours) else Fit.LIKE
    if len(ours) >= _FEWEST_WORDS and f" {' '.join(ours)} " in f" {' '.join(theirs)} ":
        return Fit.PART
    return None


def _is_a_name(words: tuple[str, ...]) -> bool:
    """Tell whether the first word is so long that it is a name, like ImageGCNoEviction."""
    return len(words[0]) >= _LETTERS_OF_A_NAME


def _tell_apart(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """Tell whether both have tags of one kind, such as a driver, and share none of those."""
    one, other = _by_kind(ours), _by_kind(theirs)
    return any(one[kind].isdisjoint(other[kind]) for kind in one.keys() & other.keys())


def _by_kind(tags: Iterable[str]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for tag in tags:
        if not _SAYS_HOW_IT_RUNS.fullmatch(tag):
            kind, colon, _ = tag.partition(":")
            found["sig" if tag.startswith("sig-") else kind if colon else ""].add(tag)
    return found


class PhraseIndex(Generic[T]):
    """The index files phrases with their sources, so that a test is tried against only a few."""

    def __init__(self, phrases: Iterable[tuple[Name, T]]) -> None:
        self._filed: dict[tuple[str, ...], list[tuple[Name, T]]] = defaultdict(list)
        for phrase, source in phrases:
            # One word of a title proves too little, unless a tag goes with it.
            start = (
                1
                if phrase.is_go or phrase.tags or not phrase.is_title or _is_a_name(phrase.words)
                else 2
            )
            keys = {phrase.words[:start] if phrase.words[start - 1 :] else (), phrase.package[-1:]}
            keys |= {phrase.words[:_KEY_WORDS]} if len(phrase.words) >= _FEWEST_WORDS else set()
            for key in filter(None, keys):
                self._filed[key].append((phrase, source))

    def fitting(self, test: Name) -> Iterator[tuple[Name, T, Fit]]:
        pieces = zip(*(test.words[n:] for n in range(1, _KEY_WORDS + 1)), strict=False)
        for key in self._filed.keys() & {
            test.words[:1],
            test.words[:2],
            test.package[-1:],
            *pieces,
        }:
            for phrase, source in self._filed[key]:
                if found := fit(phrase, test):
                    yield phrase, source, found
