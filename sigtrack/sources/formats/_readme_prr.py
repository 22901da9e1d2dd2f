"""The production readiness questionnaire, question by question."""

import re
from dataclasses import dataclass, field
from itertools import islice

from sigtrack.domain.keps.metadata import Answer, PartAnswers
from sigtrack.sources.formats._markdown import Block
from sigtrack.sources.formats.kep_template import Template, words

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


@dataclass(slots=True)
class _Question:
    text: str
    lines: list[str] = field(default_factory=list)


def is_waived(questionnaire: list[Block], template: Template) -> bool:
    """Whether the prose under the questionnaire's heading stands for all its answers."""
    return bool(questionnaire) and _is_wholesale(_split(questionnaire[:1], template)[0], template)


def read_part(part: list[Block], template: Template, *, waived: bool) -> PartAnswers:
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
    """The prose before the first question, and then each question."""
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
    """The question that the lines begin with, and how many of them it takes."""
    if not (bullet := _BOLD_BULLET.match(lines[0])):
        return None
    text, closed, rest = "\n".join(lines)[bullet.end() :].partition("**")
    if not closed or not ("?" in text or rest.startswith("?")):
        return None
    return _question(text, rest.partition("\n")[0]), text.count("\n") + 1


def _question(text: str, answer: str) -> _Question:
    return _Question(" ".join(text.split()).strip("*-_ ")[:_LONGEST_QUESTION], [answer])
