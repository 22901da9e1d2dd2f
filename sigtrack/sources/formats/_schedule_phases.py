"""Which deadlines a row of a schedule names."""

import re
from functools import lru_cache

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.sources.formats._values import without_remarks

# Each must match from the start, which rules out "Brace Yourself, Code Freeze is Coming".
_NAMES = {
    Phase.CYCLE_START: re.compile(r"(?:the )?(?:release )?cycle(?: begins| starts?)?$"),
    Phase.PRR_FREEZE: re.compile(
        r"(?:production readiness(?: review)?|prr)(?: soft)? freeze|kep readiness deadline"
    ),
    Phase.ENHANCEMENTS_FREEZE: re.compile(r"(?:enhancements?|features?|keps?) freeze"),
    Phase.FEATURE_BLOG_FREEZE: re.compile(r"feature blogs?\W* freeze"),
    Phase.CODE_FREEZE: re.compile(r"code freeze"),
    Phase.TEST_FREEZE: re.compile(r"tests? freeze"),
    Phase.DOCS_PLACEHOLDER: re.compile(r"docs\b.*placeholder"),
    Phase.DOCS_READY_FOR_REVIEW: re.compile(r"docs\b.*ready (?:for|to) review"),
    Phase.DOCS_FREEZE: re.compile(r"docs (?:freeze|complete|must be completed)"),
}
_DECOY = re.compile(r"\b(?:call for|exceptions?|coming|reminder|ends?|lift\w*|thaw)\b")
_OPENING = re.compile(r"^\W*(?:(?:begin|start)s?(?: of)? )?")
_SHARED_NOUN = re.compile(r"\b(code|prr|readiness) (?:and|&) (?=\w+ freeze)")
_CONJUNCTION = re.compile(r" (?:and|&|\+|/) |, ")


@lru_cache(maxsize=512)  # each version of a schedule repeats the rows of the last
def phases_named(what: str, release: Release) -> tuple[Phase, ...]:
    name = without_remarks(what).lower()
    if _DECOY.search(name):
        return ()
    version = rf"(?:kubernetes )?v?{re.escape(str(release))}"
    if re.match(rf"\W*{version}(?:\.0$|(?:\.0)? (?:released\b|release(?: day)?$))", name):
        return (Phase.RELEASE,)
    name = _SHARED_NOUN.sub(r"\1 freeze and ", re.sub(rf"{version}(?:\.0)? ", "", name))
    parts = [_OPENING.sub("", part) for part in _CONJUNCTION.split(name)]
    return tuple(phase for phase, form in _NAMES.items() if any(map(form.match, parts)))
