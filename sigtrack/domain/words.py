"""Text as the words that search goes by, and how alike two titles are."""

import re
from collections.abc import Collection

from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.wording import Labelled

_LONGEST_BODY = 2000
_WORD = re.compile(r"[^\W_]{1,60}")
_TERM = re.compile(r"v?\d+(?:\.\d+)+|[^\W_]{2,60}")
_PART = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")
_TEMPLATE_LINE = re.compile(r"^[ \t]*(?:#{1,6} .*|\*\*.*\*\*:?[ \t\r]*|/[a-z-]+ .*)$", re.MULTILINE)
_FILLER = re.compile(
    "an|and|are|as|at|be|by|can|for|from|in|is|it|its|of|on|or|should|that|the|to|when|with"
    "|bug|e2e|end|failing|flakes?|flaking|flaky|integration|sig|suite|tests?"
)


class Likeness(Labelled):
    LIKELY_DUPLICATE = "likely_duplicate"
    SIMILAR = "similar"


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def searchable(title: str, body: str) -> tuple[str, str]:
    """The words of the title, and the others: the parts of its compounds, and the body's start."""
    title = title[:_LONGEST_BODY]  # an archive's can be longer than PostgreSQL will index
    parts = (part for word in _WORD.findall(title) for part in _PART.findall(word)[1:])
    prose = _TEMPLATE_LINE.sub("", HTML_COMMENT.sub("", body[: 5 * _LONGEST_BODY]))
    others = dict.fromkeys(words_of(f"{' '.join(parts)} {prose[:_LONGEST_BODY]}"))
    return " ".join(words_of(title)), " ".join(others)


def terms_of(title: str) -> frozenset[str]:
    """The words that tell it from other titles."""
    found = (word for word in _TERM.findall(title.lower()) if not _FILLER.fullmatch(word))
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in found)


def likeness(one: Collection[str], other: Collection[str]) -> tuple[float, Likeness | None]:
    """Titles that each have a word of their own are mostly siblings, like a suite's tests."""
    shared, shorter = len({*one} & {*other}), min(len(one), len(other))
    score = 2 * shared / (len(one) + len(other) or 1)
    # A title is often cut off within a word.
    is_within = any(
        all(word in b or any(x.startswith(word) for x in b) for word in a)
        for a, b in ((one, other), (other, one))
    )
    if is_within and score >= 0.7 and shorter >= 3:
        return score, Likeness.LIKELY_DUPLICATE
    return score, Likeness.SIMILAR if score > 0.5 and shared >= 2 else None
