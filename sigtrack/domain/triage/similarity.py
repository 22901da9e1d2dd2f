"""Score how alike two issues are, by the TF-IDF of their titles and descriptions.

An issue's own weights leave out how rare each term is, so they depend on no other issue and can
be stored. Rarity weighs only the text that is asked about. This is the scheme known as lnc.ltc.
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
