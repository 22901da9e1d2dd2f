"""Find the issues that are like another, and those that nearly surely repeat it.

Likeness is the TF-IDF of titles and descriptions, in the scheme known as lnc.ltc. An issue's own
weights leave out how rare each term is, so they depend on no other issue and can be stored. Rarity
weighs only the text that is asked about.

A repeat has the other's title, or most of it. Titles that each have a word of their own, or differ
in the middle, are mostly siblings, like the tests of one suite.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate

from sigtrack.domain.keps.citations import HTML_COMMENT

_LONGEST_TEXT = 10_000
_MOST_TERMS = 200
_TITLE_WEIGHT = 3
_UNIT = 10_000  # weights are whole numbers, so that a sum does not depend on its order
_LEAST_COSINE = 0.1
_MOST_MATCHES = 20_000  # the most pairs of a term and an issue that one comparison reads
_MONTH_SECONDS = 30 * 86_400

_WORD = re.compile(r"[^\W_]{2,40}")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_FORM_LINE = re.compile(r"^[ \t]*(?:#{1,6} .*|\*\*.*\*\*:?[ \t\r]*|/[a-z-]+ .*)$", re.MULTILINE)
_STOP_WORD = re.compile(
    "an|and|are|as|at|be|but|by|can|do|for|from|has|have|if|in|is|it|its|not|of|on|or|should|so"
    "|that|the|there|this|to|was|we|when|which|will|with|would"
)

_FEWEST_WORDS = 3
_MOST_WORDS = 60
_LEAST_SHARE = 0.55  # the share of the longer title's words that must match
_TITLE_WORD = re.compile(r"v?\d{1,20}(?:\.\d{1,20}){1,5}|[^\W_]{1,60}")
_FILLER = re.compile(
    "a|an|and|are|as|at|be|by|can|for|from|in|is|it|its|of|on|or|should|that|the|to|when|with|bug"
)
# Only a test's name is cut short at will. Elsewhere "Document X" and "Tests for X" are not "X".
_ON_A_FAILURE = re.compile(r"flak|fail|should|\[sig-", re.IGNORECASE)
_FILLER_OF_A_FAILURE = re.compile(
    "e2e|end|failing|flakes?|flaking|flaky|integration|sig|suite|tests?"
)


def term_weights(title: str, body: str) -> dict[str, int]:
    """Return the text as a vector of a fixed length."""
    counts = _terms(title, _TITLE_WEIGHT)
    counts.update(_terms(_FORM_LINE.sub("", HTML_COMMENT.sub("", body[:_LONGEST_TEXT])), 1))
    first = list(counts.items())[:_MOST_TERMS]
    return _normalized({term: 1 + math.log(count) for term, count in first})


def query_weights(
    weights: Mapping[str, int], issues_with: Mapping[str, int], issues: int
) -> dict[str, int]:
    """Weigh the terms by their rarity, and drop the commonest, which cost most and say least."""
    rarity = {term: math.log((issues + 1) / issues_with.get(term, 1)) for term in weights}
    weighed = _normalized({term: weight * rarity[term] for term, weight in weights.items()})
    rarest = sorted((issues_with[term], term) for term in weights if term in issues_with)
    totals = accumulate(count for count, _ in rarest)
    return {
        term: weighed[term]
        for (_, term), total in zip(rarest, totals, strict=True)
        if total <= _MOST_MATCHES
    }


def score(product: int, seconds_older: int) -> float:
    """Turn two vectors' product into a score that favours recent issues, or 0 if it is weak."""
    cosine = product / _UNIT**2
    return cosine * (1 + 0.5 / (1 + seconds_older / _MONTH_SECONDS)) * (cosine >= _LEAST_COSINE)


def _terms(text: str, weight: int) -> Counter[str]:
    terms = Counter[str]()
    for word, count in Counter(_WORD.findall(text[:_LONGEST_TEXT].lower())).items():
        if not _STOP_WORD.fullmatch(word):
            terms[_ENDING.sub("", word)] += count * weight
    return terms


def _normalized(weights: Mapping[str, float]) -> dict[str, int]:
    length = math.hypot(*weights.values()) or 1
    return {term: round(_UNIT * weight / length) for term, weight in weights.items()}


def title_forms(title: str) -> dict[str, bool]:
    """Map the title, and each shortening of it that means the same, to whether it is whole.

    Two titles match if they share a form that is whole in at least one of them.
    """
    found = (word for word in _TITLE_WORD.findall(title.lower()) if not _FILLER.fullmatch(word))
    if is_on_a_failure := bool(_ON_A_FAILURE.search(title)):
        found = (word for word in found if not _FILLER_OF_A_FAILURE.fullmatch(word))
    words = [word.removesuffix("s") if len(word) > 3 else word for word in found]
    if not _FEWEST_WORDS <= len(words) <= _MOST_WORDS:
        return {}
    sizes = range(max(_FEWEST_WORDS, math.ceil(len(words) * _LEAST_SHARE)), len(words))
    parts = [part for size in sizes for part in (words[:size], words[-size:]) if is_on_a_failure]
    if words[-1].isalpha():  # a pasted title is often cut off within a word
        parts += ([*words[:-1], words[-1][:size]] for size in range(2, len(words[-1])))
    return {" ".join(part): False for part in parts} | {" ".join(words): True}
