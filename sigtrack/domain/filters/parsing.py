"""Parse the text of a filter into terms that rows can be matched against."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from functools import partial

from sigtrack.domain.errors import InputError
from sigtrack.domain.filters.pasted import words_of
from sigtrack.domain.filters.qualifiers import (
    QUALIFIERS,
    UNSUPPORTED_KEYS,
    UNSUPPORTED_TERMS,
    Filterable,
    Predicate,
    Reader,
    folded,
    in_title,
)
from sigtrack.domain.filters.tokens import Place, Token, plain, suggestion, tokenize, unquoted

MAX_LENGTH = 1000

_NUMBER = re.compile(r"#[0-9]+")
# Read as words of a title, these would quietly give the wrong rows.
_OPERATORS = {
    "OR": "There is no OR. For either of two values, write label:a,b.",
    "NOT": "There is no NOT. Put - before a term, as in -label:lgtm.",
    "-": "Put - right before the term that it negates, as in -label:lgtm.",
}
_GROUPING = re.compile(r"\(+-?[a-z-]+:.*|\(+|\)+", re.IGNORECASE)
# As on GitHub, an item may be in any of the places that these name.
_PLACES = ("repo", "org", "user")
_FIELDS = ("title", "body", "comments")
_SORTED_BY = {"created": "created_at", "updated": "last_activity"}
_OTHER_SORTS = ("comments", "reactions", "interactions", "relevance")


@dataclass(frozen=True, slots=True)
class Term:
    key: str | None  # None for words to find
    values: tuple[str, ...]  # any one may match
    is_negated: bool
    text: str = field(compare=False)
    predicates: tuple[Predicate, ...] = field(compare=False, repr=False)

    def matches(self, row: Filterable, as_of: datetime) -> bool:
        return any(predicate(row, as_of) for predicate in self.predicates) != self.is_negated

    @property
    def is_a_place(self) -> bool:
        return self.key in _PLACES and not self.is_negated


@dataclass(frozen=True, slots=True)
class Order:
    field: str  # the name of an item's attribute
    is_descending: bool


@dataclass(frozen=True, slots=True)
class Filter:
    text: str = field(default="", compare=False)
    terms: tuple[Term, ...] = ()
    order: Order | None = None
    fields: frozenset[str] = frozenset()  # where to find words, if not just in the title
    unsupported: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text)

    def __str__(self) -> str:
        return self.text

    @property
    def reads_bodies(self) -> bool:
        return "body" in self.fields

    @property
    def repos(self) -> list[str]:
        return [
            x for term in self.terms if term.key == "repo" and term.is_a_place for x in term.values
        ]

    def matches(self, row: Filterable, as_of: datetime, body: str = "") -> bool:
        places = [term.matches(row, as_of) for term in self.terms if term.is_a_place]
        others = (term for term in self.terms if not term.is_a_place)
        return (any(places) or not places) and all(
            term.matches(row, as_of)
            if term.key or not self.reads_bodies
            else self._finds(term, row, body)
            for term in others
        )

    def _finds(self, term: Term, row: Filterable, body: str) -> bool:
        texts = (row.title, body) if "title" in self.fields else (body,)
        return any(term.values[0] in folded(text) for text in texts) != term.is_negated

    def notes(
        self, rows: Collection[Filterable], as_of: datetime, bodies: Sequence[str] = ()
    ) -> tuple[str, ...]:
        """Name the terms that do nothing, or match none of `rows`, which are all the open items."""
        left_out = ", ".join(self.unsupported)
        notes = [f"Not applied, since sigtrack has no data for it: {left_out}"] if left_out else []
        for term in self.terms if rows else ():
            if term.key or not self.reads_bodies:
                notes += _unmatched(term, rows, as_of)
            elif not term.is_negated and not any(map(partial(self._finds, term), rows, bodies)):
                notes.append(f"No open item here has “{term.values[0]}” in the text searched.")
        return tuple(notes)


def _unmatched(term: Term, rows: Collection[Filterable], as_of: datetime) -> Iterator[str]:
    if term.is_negated:  # it is usual to rule out what happens not to be there
        return
    for value, test in zip(term.values, term.predicates, strict=True):
        if any(test(row, as_of) for row in rows):
            continue
        labels = {folded(x) for row in rows for x in row.labels} if term.key == "label" else ()
        nearest = get_close_matches(value, sorted(labels), n=1, cutoff=0.75)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        if term.key is None:
            yield f"No open item here has “{value}” in its title. Add in:title,body to search both."
        else:
            yield f"No open item here matches {term.key}:{value}.{hint}"


def parse_filter(text: str) -> Filter:
    """An InputError has three lines: the mistake, the filter, and carets under the place."""
    if len(text := plain(text).strip()) > MAX_LENGTH:
        raise InputError(
            f"The filter has {len(text):,} characters, and may have at most {MAX_LENGTH:,}."
        )
    source = plain(words_of(text)).strip()
    parsed = Filter(source)
    for token in tokenize(source):
        parsed = _with(token, parsed)
    return parsed


def _with(token: Token, parsed: Filter) -> Filter:
    key, written = token.key.text.lower() if token.key else None, token.whole.text
    values = [unquoted(place.text) for place in token.values]
    unsupported = replace(parsed, unsupported=(*parsed.unsupported, written))
    if written == "AND":
        return parsed
    if key in UNSUPPORTED_KEYS or f"{key}:{','.join(values)}" in UNSUPPORTED_TERMS:
        return unsupported
    if key == "sort" and values:
        name, _, direction = values[0].partition("-")
        if name in _OTHER_SORTS:
            return unsupported
        _check(
            token, values[:1], [f"{x}{end}" for x in _SORTED_BY for end in ("", "-asc", "-desc")]
        )
        return replace(parsed, order=Order(_SORTED_BY[name], direction != "asc"))
    if key == "in" and values:
        _check(token, values, _FIELDS)
        lacking = ["in:comments"] if "comments" in values else []
        return replace(
            parsed, fields=parsed.fields.union(values), unsupported=(*parsed.unsupported, *lacking)
        )
    return replace(parsed, terms=(*parsed.terms, _term(token)))


def _check(token: Token, values: list[str], choices: Collection[str]) -> None:
    for place, value in zip(token.values, values, strict=False):
        if value not in choices:
            raise place.mistake(f"{value[:40]!r} cannot stand here. {suggestion(value, choices)}")


def _term(token: Token) -> Term:
    if advice := _OPERATORS.get(token.whole.text):
        raise token.whole.mistake(advice)
    if _GROUPING.fullmatch(token.whole.text):
        raise token.whole.mistake(
            "There is no grouping. For either of two values, write label:a,b."
        )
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
    if key in ("in", "sort"):
        raise place.mistake(f"{key}: needs a value, with no space before it.")
    if key not in QUALIFIERS:
        hint = suggestion(key, [*QUALIFIERS, "in", "sort"])
        raise place.mistake(
            f"{key[:40]!r} is no search word. {hint} To find it in titles, put it in quotes."
        )
    return key
