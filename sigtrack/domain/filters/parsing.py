"""From the text of a filter to something that rows can be held against."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from sigtrack.domain.errors import InputError
from sigtrack.domain.filters.mistakes import Place, suggestion
from sigtrack.domain.filters.qualifiers import QUALIFIERS, STATES, TYPES, Reader, in_title
from sigtrack.domain.filters.rows import Filterable, Predicate
from sigtrack.domain.filters.tokens import Token, plain, tokenize, unquoted

MAX_LENGTH = 1000

_NUMBER = re.compile(r"#[0-9]+")
# Read as words of a title, these would quietly give the wrong rows.
_OPERATORS = {
    "AND": "Leave out AND: every term must match anyway.",
    "OR": "There is no OR. For either of two values, write label:a,b.",
    "NOT": "There is no NOT. Put - before a term, as in -label:lgtm.",
    "-": "Put - right before the term that it negates, as in -label:lgtm.",
}
_IMPLIED_KEYS = dict.fromkeys(TYPES, "type") | dict.fromkeys(STATES, "state")


@dataclass(frozen=True, slots=True)
class Term:
    key: str | None  # None for words of a title
    values: tuple[str, ...]  # any one may match
    is_negated: bool
    text: str = field(compare=False)
    predicates: tuple[Predicate, ...] = field(compare=False, repr=False)

    def matches(self, row: Filterable, as_of: datetime) -> bool:
        return any(predicate(row, as_of) for predicate in self.predicates) != self.is_negated

    def mentions(self, key: str) -> bool:
        is_general = self.key in ("is", "type", "state")
        return key == self.key or (is_general and key in map(_IMPLIED_KEYS.get, self.values))


@dataclass(frozen=True, slots=True)
class Filter:
    terms: tuple[Term, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __str__(self) -> str:
        return " ".join(term.text for term in self.terms)

    def matches(self, row: Filterable, as_of: datetime) -> bool:
        return all(term.matches(row, as_of) for term in self.terms)

    def mentions(self, key: str) -> bool:
        """Negated or not. `is:closed` also mentions `state`, and `is:pr` also mentions `type`."""
        return any(term.mentions(key) for term in self.terms)


def parse_filter(text: str) -> Filter:
    """An InputError has three lines: the mistake, the filter, and carets under the place."""
    source = plain(text).strip()
    if len(source) > MAX_LENGTH:
        raise InputError(
            f"The filter has {len(source):,} characters, and may have at most {MAX_LENGTH:,}."
        )
    return Filter(tuple(map(_term, tokenize(source))))


def _term(token: Token) -> Term:
    if advice := _OPERATORS.get(token.whole.text):
        raise token.whole.mistake(advice)
    key, read = _meaning(token)
    values = tuple(unquoted(place.text) for place in token.values)
    if not values or not all(values):
        raise token.whole.mistake(
            f"{key}: needs a value, with no space before it." if key else "These quotes are empty."
        )
    predicates = []
    for place, value in zip(token.values, values, strict=True):
        with place.blamed():
            predicates.append(read(value))
    return Term(key, values, token.is_negated, token.whole.text, tuple(predicates))


def _meaning(token: Token) -> tuple[str | None, Reader]:
    if token.key is None and not _NUMBER.fullmatch(token.values[0].text):
        return None, in_title
    key = _known_key(token.key) if token.key else "number"
    return key, QUALIFIERS[key]


def _known_key(place: Place) -> str:
    key = place.text.lower()
    if key not in QUALIFIERS:
        hint = suggestion(key, QUALIFIERS)
        raise place.mistake(
            f"{key[:40]!r} is no search word. {hint} To find it in titles, put it in quotes."
        )
    return key
