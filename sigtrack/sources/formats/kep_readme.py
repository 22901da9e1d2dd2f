"""A KEP's README: which sections hold more than the template."""

import re
from collections.abc import Iterator

from sigtrack.domain.errors import Finding
from sigtrack.domain.keps.metadata import Answer, KepReadme, PrrPart
from sigtrack.sources.formats._markdown import Block, blocks, excess
from sigtrack.sources.formats._readme_outline import Heading, outline
from sigtrack.sources.formats._readme_prr import is_waived, read_part
from sigtrack.sources.formats.kep_template import Template
from sigtrack.sources.formats.parsed import Parsed

_EXCERPT_LENGTH = 600
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_MARKUP = re.compile(r"\*\*|`|^[ \t]*(?:[>*+-] )+", re.MULTILINE)


def parse_readme(text: str, template: Template) -> Parsed[KepReadme]:
    if reason := excess(text):
        return Parsed(None, (Finding(reason),))
    sections = outline(blocks(text), template)
    skew = sections.get(Heading.SKEW, [])
    waived = is_waived(sections.get(Heading.QUESTIONNAIRE, []), template)
    return Parsed(
        KepReadme(
            test_plan=_answer(sections.get(Heading.TEST_PLAN, []), template),
            graduation_criteria=_answer(sections.get(Heading.GRADUATION, []), template),
            version_skew=_answer(skew, template),
            version_skew_text=_excerpt(_own_lines(skew, template)),
            prr={p: read_part(sections.get(p, []), template, waived=waived) for p in PrrPart},
        )
    )


def _answer(section: list[Block], template: Template) -> Answer:
    if not section:
        return Answer.MISSING
    if any(_own_lines(section, template)):
        return Answer.ANSWERED
    kept = template.kept_criteria([line for block in section for line in block.lines])
    return Answer.ANSWERED if kept else Answer.UNANSWERED


def _own_lines(section: list[Block], template: Template) -> Iterator[str]:
    for block in section:
        yield from template.own_lines(block.lines)


def _excerpt(lines: Iterator[str]) -> str:
    text = ""
    for line in lines:
        plain = _MARKUP.sub("", _LINK.sub(r"\1", line[: 4 * _EXCERPT_LENGTH]))
        text = " ".join(f"{text} {plain}".split())
        if len(text) > _EXCERPT_LENGTH:
            return text[: _EXCERPT_LENGTH - 1].rsplit(" ", 1)[0] + "…"
    return text
