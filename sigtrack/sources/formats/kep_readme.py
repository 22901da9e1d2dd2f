"""Find which sections and questions of a KEP's README hold more than the template."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from sigtrack.domain.errors import Finding
from sigtrack.domain.keps.metadata import Answer, KepReadme, PartAnswers, PrrPart
from sigtrack.sources.formats._markdown import Block, blocks, excess
from sigtrack.sources.formats._readme_outline import Heading, outline
from sigtrack.sources.formats.kep_template import Template, words
from sigtrack.sources.formats.parsed import Parsed

_EXCERPT_LENGTH = 600
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_MARKUP = re.compile(r"\*\*|`|^[ \t]*(?:[>*+-] )+", re.MULTILINE)

_BOLD_BULLET = re.compile(r" {0,3}(?:(?:[*+-]|\d{1,2}\.) {1,4})?\*\*(?=\S)")
_QUESTION_LINES = 3
_LONGEST_QUESTION = 300
_MOST_OPEN_QUESTIONS = 30
_OPENING_WORDS = 60  # further in, "does not apply" is about some detail
_WHOLESALE = re.compile(
    r"^na\b|^(?:none|no)$|\bn a\b|\bnot (?:\w+ )?(?:applicable|relevant)\b"
    r"|\b(?:not|t) (?:\w+ )?apply\b|\bout of scope\b|\bnot (?:an? )?(?:on|in) cluster\b"
    # Or the answers are another KEP's.
    r"|\b(?:still|should|also) appl(?:y|ies)\b|\balready (?:been )?(?:covered|answered)\b"
    r"|\b(?:refer to|see) (?:\w+ ){0,8}(?:questionnaire|prr)\b"
)
# This puts the answers off, and would otherwise still pass at beta.
_FOR_NOW = re.compile(r"\b(?:for|in|at|to|during) (?:the )?alpha\b|\byet\b|\bfor now\b")


def parse_readme(text: str, template: Template) -> Parsed[KepReadme]:
    if reason := excess(text):
        return Parsed(None, (Finding(reason),))
    sections = outline(blocks(text), template)
    skew = sections.get(Heading.SKEW, [])
    waived = _is_waived(sections.get(Heading.QUESTIONNAIRE, []), template)
    return Parsed(
        KepReadme(
            test_plan=_answer(sections.get(Heading.TEST_PLAN, []), template),
            graduation_criteria=_answer(sections.get(Heading.GRADUATION, []), template),
            version_skew=_answer(skew, template),
            version_skew_text=_excerpt(_own_lines(skew, template)),
            prr={p: _read_part(sections.get(p, []), template, waived=waived) for p in PrrPart},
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


@dataclass(slots=True)
class _Question:
    text: str
    lines: list[str] = field(default_factory=list)


def _is_waived(questionnaire: list[Block], template: Template) -> bool:
    """Say whether the prose under the questionnaire's heading stands for all its answers."""
    return bool(questionnaire) and _is_wholesale(_split(questionnaire[:1], template)[0], template)


def _read_part(part: list[Block], template: Template, *, waived: bool) -> PartAnswers:
    if not part:
        return PartAnswers(Answer.ANSWERED if waived else Answer.MISSING)
    prose, *questions = _split(part, template)
    if waived or _is_wholesale(prose, template):
        return PartAnswers(Answer.ANSWERED)
    blank = [each.text for each in questions if not any(template.own_lines(each.lines))]
    if len(blank) == len(questions) and not any(template.own_lines(prose.lines)):
        return PartAnswers(Answer.UNANSWERED)
    return PartAnswers(Answer.ANSWERED, tuple(dict.fromkeys(blank))[:_MOST_OPEN_QUESTIONS])


def _is_wholesale(prose: _Question, template: Template) -> bool:
    own = (word for line in template.own_lines(prose.lines) for word in words(line))
    said = " ".join(islice(own, _OPENING_WORDS))
    return bool(_WHOLESALE.search(said)) and not _FOR_NOW.search(said)


def _split(part: list[Block], template: Template) -> list[_Question]:
    """Return the prose before the first question, and then each question."""
    questions = [_Question("")]
    level = None  # of the heading that asks the present question
    for block in part:
        is_nested = level is not None and block.level > level and not template.asks(block.title)
        if not is_nested and ("?" in block.title or template.asks(block.title)):
            level = block.level
            text, mark, answer = block.title.rpartition("?")
            questions.append(_question(text + mark, answer) if mark else _question(answer, ""))
        _read_lines(block.lines, questions, template, has_heading=level is not None)
    return questions


def _read_lines(
    lines: list[str], questions: list[_Question], template: Template, *, has_heading: bool
) -> None:
    position = 0
    while position < len(lines):
        line = lines[position]
        bold = (
            _bold_question(lines[position : position + _QUESTION_LINES]) if "**" in line else None
        )
        # Under a heading's question, the authors' own bold questions are part of their answer.
        if bold and (not has_heading or template.asks(bold[0].text)):
            questions.append(bold[0])
            position += bold[1]
            continue
        if not has_heading and "?" in line and template.asks(line):
            questions.append(_question(line, ""))
        else:
            questions[-1].lines.append(line)
        position += 1


def _bold_question(lines: list[str]) -> tuple[_Question, int] | None:
    """Return the question that the lines begin with, and how many of them it takes."""
    if not (bullet := _BOLD_BULLET.match(lines[0])):
        return None
    text, closed, rest = "\n".join(lines)[bullet.end() :].partition("**")
    if not closed or not ("?" in text or rest.startswith("?")):
        return None
    return _question(text, rest.partition("\n")[0]), text.count("\n") + 1


def _question(text: str, answer: str) -> _Question:
    return _Question(" ".join(text.split()).strip("*-_ ")[:_LONGEST_QUESTION], [answer])
