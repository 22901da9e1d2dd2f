"""Cut a filter into terms before any has a meaning, and point at the place of a mistake."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches

from sigtrack.domain.errors import InputError

# Chat programs and word processors put these in for the plain characters.
_PLAIN = str.maketrans(
    dict.fromkeys("\u201c\u201d\u201e\u201f\xab\xbb\uff02", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
    | {"\uff1a": ":"}
)
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u2060\ud800-\udfff\ufeff]")
_TERM = re.compile(r'(?:"[^"]*+"|[^ "])++')
_PREFIX = re.compile(r"(?P<minus>-(?=.))?(?:(?P<key>[a-z][a-z_-]*+):)?", re.IGNORECASE | re.ASCII)
_VALUE = re.compile(r'(?:"[^"]*+"|[^,"])++')


@dataclass(frozen=True, slots=True)
class Place:
    """A place is a stretch of a filter's text."""

    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def mistake(self, message: str) -> InputError:
        carets = " " * _width(self.source[: self.start]) + "^" * max(_width(self.text), 1)
        return InputError(f"{message}\n{self.source}\n{carets}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Point an InputError at this place, since value readers know nothing of filters."""
        try:
            yield
        except InputError as error:
            raise self.mistake(str(error)) from None


def suggestion(word: str, choices: Collection[str]) -> str:
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from {', '.join(map(repr, choices))}."


def _width(text: str) -> int:
    """Return how many columns the text takes in a fixed-width font."""
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in spacing)


@dataclass(frozen=True, slots=True)
class Token:
    whole: Place
    is_negated: bool
    key: Place | None  # None for words of a title
    values: tuple[Place, ...]


def plain(text: str) -> str:
    """Put the text on one line, with ordinary spaces, quotes and hyphens."""
    return _INVISIBLE.sub("", re.sub(r"\s", " ", text)).translate(_PLAIN)


def unquoted(text: str) -> str:
    return " ".join(text.replace('"', "").lower().split())


def tokenize(source: str) -> Iterator[Token]:
    if source.count('"') % 2:
        raise Place(source, source.rindex('"'), len(source)).mistake("This quote is never closed.")
    for term in _TERM.finditer(source):
        prefix = _PREFIX.match(source, *term.span())
        assert prefix  # all of it is optional
        rest = (prefix.end(), term.end())
        key = Place(source, *prefix.span("key")) if prefix["key"] else None
        spans = [value.span() for value in _VALUE.finditer(source, *rest)] if key else [rest]
        yield Token(
            whole=Place(source, *term.span()),
            is_negated=bool(prefix["minus"]),
            key=key,
            values=tuple(Place(source, *span) for span in spans),
        )
