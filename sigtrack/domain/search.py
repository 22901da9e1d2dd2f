"""Work out what someone means by the text in the search box."""

import re
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto

from sigtrack.domain.errors import InputError
from sigtrack.domain.filters import Filter, parse_filter
from sigtrack.domain.filters.pasted import words_of
from sigtrack.domain.filters.tokens import plain
from sigtrack.domain.keps.citations import keps_in_text
from sigtrack.domain.words import search_words

MAX_LENGTH = 300  # a title on GitHub can have 256

_TOKEN = re.compile(r'(?:"[^"]*+"|\S)++')
_PHRASE = re.compile(r'"[^"]*[^\W_][^"]*"')
# Not "kubelet: fix", "--flag", "a::b" or an address, which are usual in titles.
_FILTER_TERM = re.compile(
    r'\(*-?(?i:[a-z][a-z_-]*:[^:/].*|is:|label:|author:|repo:)|-[\w"#].*|OR|NOT', re.ASCII
)
_PASTED_SEARCH = re.compile(r"github\.com/\S*[?&]q=")
_REPOSITORY = re.compile(r"(?:https?://)?(?:www\.)?github\.com/([\w.-]+/[\w.-]+)/?", re.ASCII)
_NUMBER = re.compile(
    r"(?:(?P<kep>kep)[ -]?#?"
    r"|(?:(?:https?://)?[\w-]+(?:[.:][\w-]+)+/)?(?P<repo>[\w.-]+(?:/[\w.-]+)?)(?:#|/pull/|/issues/)"
    r"|(?:pr |issue )?#?)"
    r"(?P<number>\d{1,9})(?:[/#?]\S*)?",
    re.ASCII,
)
# A subproject's KEP has the number of an issue in its own repository.
_OWN_KEP = re.compile(
    r"github\.com/([\w.-]+/[\w.-]+)/(?:tree|blob)/[^/]+/keps/(\d{1,9})-", re.ASCII
)
_PROFILE = re.compile(r"(?:https?://)?(?:www\.)?github\.com/([\w-]+)/?", re.ASCII)


class Closeness(IntEnum):
    """Closeness says how well a title or a name answers a search. The best comes first."""

    SAME = auto()
    PHRASE = auto()
    WHOLE_WORDS = auto()
    STARTS_OF_WORDS = auto()
    ELSEWHERE = auto()


def closeness(asked: str, title: str) -> Closeness:
    """Compare a search with a title. Both are search words with spaces between them."""
    padded, words = f" {title} ", asked.split()
    if asked == title:
        return Closeness.SAME
    if f" {asked} " in padded:
        return Closeness.PHRASE
    if all(f" {word} " in padded for word in words):
        return Closeness.WHOLE_WORDS
    is_begun = all(f" {word}" in padded for word in words)
    return Closeness.STARTS_OF_WORDS if is_begun else Closeness.ELSEWHERE


@dataclass(frozen=True)
class SearchQuery:
    words: tuple[str, ...]  # in lower case
    number: int | None = None
    repo: str | None = None  # with or without its owner
    only_keps: bool = False
    filter: Filter = field(default_factory=Filter)

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def matches(self, text: str) -> bool:
        return all(map(text.lower().__contains__, self.words))

    def is_title(self, title: str) -> bool:
        """Tell whether this is the very title, with its punctuation."""
        return self.words == _typed_words(title)

    def closeness(self, *titles: str) -> Closeness:
        asked = " ".join(search_words(self.text))
        return min(closeness(asked, " ".join(search_words(title))) for title in titles)


def parse_query(text: str) -> SearchQuery:
    """Read the filter's words apart from the rest. A mistake in them raises InputError."""
    source = plain(words_of(text) if _PASTED_SEARCH.search(text) else text)
    terms, rest = list[str](), list[str]()
    for token in _TOKEN.findall(source):
        is_term = _FILTER_TERM.fullmatch(token)
        if is_term or _PHRASE.fullmatch(token):
            terms.append(token)
        if not is_term and token != "AND":
            rest.append(token)
    if not terms:
        return plain_query(text)
    wanted = parse_filter(" ".join(terms))
    if "body" in wanted.fields and "title" not in wanted.fields:  # the index would take either
        quoted = (f'"{word}"' for word in " ".join(rest).replace('"', " ").split())
        wanted = parse_filter(" ".join([*terms, *quoted]))
    fields = wanted.fields - {"comments"} or frozenset(["title", "body"])
    return replace(plain_query(" ".join(rest)), filter=replace(wanted, fields=fields))


def plain_query(text: str) -> SearchQuery:
    """Read `2712`, `KEP-2712`, `website#12`, a GitHub link, `@login`, `sig/node` or some words."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"A search can have at most {MAX_LENGTH} characters.")
    words = _typed_words(text)
    if found := _NUMBER.fullmatch(" ".join(words)):
        return SearchQuery(words, int(found["number"]), found["repo"], bool(found["kep"]))
    if len(words) == 1 and (cited := keps_in_text(words[0])):
        return SearchQuery(words, cited[0], only_keps=True)
    if len(words) == 1 and (own := _OWN_KEP.search(words[0])):
        return SearchQuery(words, int(own[2]), own[1])
    if len(words) == 1 and (
        page := _PROFILE.fullmatch(words[0]) or _REPOSITORY.fullmatch(words[0])
    ):
        return SearchQuery((page[1],))
    return SearchQuery(words)


def _typed_words(text: str) -> tuple[str, ...]:
    words = text.replace("\0", " ").lower().split()
    return tuple(filter(None, (word.removeprefix("@") for word in words)))
