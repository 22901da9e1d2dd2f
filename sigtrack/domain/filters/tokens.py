"""Cut a filter into terms, before any of them has a meaning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sigtrack.domain.filters.mistakes import Place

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
