"""One issue nearly surely repeats another if its title is the other's, or most of it.

Titles that each have a word of their own, or differ in the middle, are mostly siblings, like the
tests of one suite.
"""

import math
import re

_FEWEST_WORDS = 3
_MOST_WORDS = 60
_LEAST_SHARE = 0.55  # the share of the longer title's words that must match
_WORD = re.compile(r"v?\d{1,20}(?:\.\d{1,20}){1,5}|[^\W_]{1,60}")
_FILLER = re.compile(
    "a|an|and|are|as|at|be|by|can|for|from|in|is|it|its|of|on|or|should|that|the|to|when|with|bug"
)
# Only a test's name is cut short at will. Elsewhere "Document X" and "Tests for X" are not "X".
_ON_A_FAILURE = re.compile(r"flak|fail|should|\[sig-", re.IGNORECASE)
_FILLER_OF_A_FAILURE = re.compile(
    "e2e|end|failing|flakes?|flaking|flaky|integration|sig|suite|tests?"
)


def title_forms(title: str) -> dict[str, bool]:
    """Map the title, and each shortening of it that means the same, to whether it is whole.

    Two titles match if they share a form that is whole in at least one of them.
    """
    found = (word for word in _WORD.findall(title.lower()) if not _FILLER.fullmatch(word))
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
