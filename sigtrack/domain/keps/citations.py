"""Find the KEPs that a piece of text cites.

A citation does not show that the KEP was implemented.
"""

import re
from collections.abc import Iterable

# Anyone can write a pull request, so every repetition below is bounded or cannot be re-entered.
HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)

# These addresses are followed by a KEP's number.
SHORT_LINK = r"(?:(?:keps?|features)\.k8s\.io/|(?:www\.)?(?:kubernetes|k8s)\.dev/resources/keps/)"

_NUMBER = r"(\d{1,5})(?![a-z\d])"
_LINK = re.compile(
    rf"""
    (?<![\w-]) (?: enhancements | kubernetes/features ) (?: /issues?/ | \# ) {_NUMBER}
    | \b {SHORT_LINK} {_NUMBER}
    | \b keps/prod-readiness/ [\w-]{{1,60}}+ / {_NUMBER} \.ya?ml
    | \b keps/ (?: [a-z][\w-]{{0,60}}+ / ){{1,3}} {_NUMBER} -
      # Before KEPs had folders, their files were named after a date or a serial number.
      (?! \d\d-\d\d | [\w.-]{{0,200}}? \.md\b )
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
# These name Kubernetes' repository or its short links, so they mean the same wherever they stand.
_SPELT_OUT = re.compile(
    rf"(?:(?:\bkubernetes/(?:enhancements|features)|k8s\.io/enhancements)[/#]|\b{SHORT_LINK})"
    r"\S{1,300}",
    re.ASCII | re.IGNORECASE,
)
_PULL_REQUEST = re.compile(rf"enhancements/pull/{_NUMBER}", re.ASCII | re.IGNORECASE)
_NAME = re.compile(rf"(?<![a-z\d])kep[ _#-]{{0,3}}{_NUMBER}(?!\.\d)", re.ASCII | re.IGNORECASE)


def keps_in_text(text: str, *, spelt_out: bool = False) -> tuple[int, ...]:
    """Return the KEPs that a body or a release note links to, in order of first mention."""
    visible = HTML_COMMENT.sub(" ", text)
    if spelt_out:
        visible = " ".join(_SPELT_OUT.findall(visible))
    # `enhancements#7` can be an issue or a pull request; a link beside it may tell which.
    pull_requests = set(_numbers(_PULL_REQUEST.finditer(visible)))
    return tuple(kep for kep in _numbers(_LINK.finditer(visible)) if kep not in pull_requests)


def keps_in_title(title: str) -> tuple[int, ...]:
    """Return the KEPs that a title names, as in `[KEP-7]` or `kep 7`, in order of first mention."""
    return _numbers(_NAME.finditer(title))


def _numbers(matches: Iterable[re.Match[str]]) -> tuple[int, ...]:
    numbers = (int(group) for match in matches for group in match.groups() if group)
    return tuple(dict.fromkeys(filter(None, numbers)))
