"""Tell a person what is wrong with a filter, and where."""

import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches

from sigtrack.domain.errors import InputError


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
