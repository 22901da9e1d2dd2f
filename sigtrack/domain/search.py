"""What someone means by the text in the search box."""

import re
from dataclasses import dataclass

from sigtrack.domain.errors import InputError
from sigtrack.domain.keps.citations import keps_in_text

MAX_LENGTH = 200

_NUMBER = re.compile(
    r"(?:(?P<kep>kep)[ -]?#?"
    r"|(?:(?:https?://)?[\w-]+(?:[.:][\w-]+)+/)?(?P<repo>[\w.-]+(?:/[\w.-]+)?)(?:#|/pull/|/issues/)"
    r"|(?:pr |issue )?#?)"
    r"(?P<number>\d{1,9})(?:[/#?].*)?",
    re.ASCII,
)
# A subproject's KEP has the number of an issue in its own repository.
_OWN_KEP = re.compile(
    r"github\.com/([\w.-]+/[\w.-]+)/(?:tree|blob)/[^/]+/keps/(\d{1,9})-", re.ASCII
)
_PROFILE = re.compile(r"(?:https?://)?(?:www\.)?github\.com/([\w-]+)/?", re.ASCII)


@dataclass(frozen=True)
class Query:
    words: tuple[str, ...]  # in lower case
    number: int | None = None
    repo: str | None = None  # with or without its owner
    only_keps: bool = False

    def matches(self, text: str) -> bool:
        return all(word in text.lower() for word in self.words)


def parse_query(text: str) -> Query:
    """From `2712`, `KEP-2712`, `website#12`, a GitHub link, `@login`, `sig/node` or some words."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"A search can have at most {MAX_LENGTH} characters.")
    words = tuple(text.replace("\0", " ").lower().split())
    if found := _NUMBER.fullmatch(" ".join(words)):
        return Query(words, int(found["number"]), found["repo"], bool(found["kep"]))
    if len(words) == 1 and (cited := keps_in_text(words[0])):
        return Query(words, cited[0], only_keps=True)
    if len(words) == 1 and (own := _OWN_KEP.search(words[0])):
        return Query(words, int(own[2]), own[1])
    if len(words) == 1 and (profile := _PROFILE.fullmatch(words[0])):
        return Query((profile[1],))
    return Query(tuple(filter(None, (word.removeprefix("@") for word in words))))
