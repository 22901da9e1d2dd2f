"""Find the section of the template to which each heading of a README belongs."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from sigtrack.domain.keps.metadata import PrrPart
from sigtrack.sources.formats._markdown import Block
from sigtrack.sources.formats.kep_template import Template, words


class Heading(Enum):
    TEST_PLAN = auto()
    GRADUATION = auto()
    SKEW = auto()
    QUESTIONNAIRE = auto()
    OTHER = auto()  # a section of the template that we do not check


Key = Heading | PrrPart

_LONGEST_TITLE = 300
_NAMES: dict[Key, str] = {
    Heading.TEST_PLAN: r"(?:quality )?test(?:ing)? plans?(?: for .*)?",
    Heading.GRADUATION: r"(?:migration )?graduation criteria(?: for .*)?",
    Heading.SKEW: r"(?:upgrade (?:and )?downgrade (?:and )?)?version skew strategy",
    Heading.QUESTIONNAIRE: r"(?:prod(?:uction)? readiness|prr)(?: review)?(?: question\w*.*)?",
    Heading.OTHER: r"implementation history|drawbacks(?: optional)?|alternatives(?: optional)?"
    r"|infrastructure needed(?: optional)?|upgrade downgrade strategy",
    PrrPart.ENABLEMENT: r"feature enablement(?: (?:and )?rollback)?",
    PrrPart.ROLLOUT: r"rollout upgrade (?:and )?rollback(?: planning)?",
    PrrPart.MONITORING: r"monitoring(?: requirements?)?",
    PrrPart.DEPENDENCIES: r"dependenc(?:y|ies)",
    PrrPart.SCALABILITY: r"scalability",
    PrrPart.TROUBLESHOOTING: r"trouble ?shooting",
}
_KEYS = list(_NAMES)
_NAME = re.compile("|".join(f"({pattern})" for pattern in _NAMES.values()))
# These serve only where the template's own heading is absent.
_LOOSE_NAMES = {
    Heading.TEST_PLAN: re.compile(r"tests|testing(?: strategy)?|.*\btest(?:ing)? plan\b.*"),
    Heading.GRADUATION: re.compile(
        r"(?:feature )?graduation(?: requirements| milestones| plan)?|.*\bgraduation criteria\b.*"
    ),
    Heading.SKEW: re.compile(r"(?:upgrade (?:and )?downgrade (?:and )?)?version skews?"),
}
# Authors often put a section's subheadings at the section's own level.
_SUBHEADINGS: dict[Key, re.Pattern[str]] = {
    Heading.TEST_PLAN: re.compile(r"prerequisite testing.*|(?:unit|integration|e2e) test\w*"),
    Heading.GRADUATION: re.compile(r"(?:alpha|beta|ga|stable)\b.*"),
}
_ORPHANS: dict[Key, re.Pattern[str]] = {
    Heading.TEST_PLAN: _SUBHEADINGS[Heading.TEST_PLAN],
    Heading.GRADUATION: re.compile(
        r"(?:(?:alpha|beta|ga|stable|to|graduation|criteria) ?)+(?:v?[\d ]+)?"
    ),
}
_ONLY_IN_QUESTIONNAIRE = set(PrrPart) - {PrrPart.ENABLEMENT, PrrPart.ROLLOUT}


@dataclass(frozen=True, slots=True)
class _Open:
    key: Key
    level: int


def outline(blocks: Iterable[Block], template: Template) -> dict[Key, list[Block]]:
    """Return the blocks of each section that is present, with the section's own heading first."""
    named = [(block, _name_of(block.title[:_LONGEST_TITLE])) for block in blocks]
    sections = _by_template_names(named)
    for topic, pattern in _LOOSE_NAMES.items():
        if topic not in sections and (found := _by_loose_name(named, pattern)):
            sections[topic] = found
    # Filled subsections count, though their parent heading was deleted.
    for key, pattern in _ORPHANS.items():
        if key not in sections and (found := _by_loose_name(named, pattern)):
            sections[key] = found
    missing = set(PrrPart) - sections.keys()
    for block, _ in named if missing else ():
        part = _key(_name_of(template.heading_above(block.title)[:_LONGEST_TITLE]))
        if part and part in missing:
            sections.setdefault(part, []).append(block)
    return sections


@lru_cache(maxsize=2048)  # most titles are the template's
def _name_of(title: str) -> str:
    return " ".join(words(title)).lstrip("0123456789 ")


@lru_cache(maxsize=2048)
def _key(name: str) -> Key | None:
    found = _NAME.fullmatch(name)
    return _KEYS[found.lastindex - 1] if found and found.lastindex else None


def _by_template_names(named: list[tuple[Block, str]]) -> dict[Key, list[Block]]:
    sections: dict[Key, list[Block]] = defaultdict(list)
    stack: list[_Open] = []
    in_questionnaire, questionnaire_level = False, 0
    for block, name in named:
        key = _key(name)
        if key in _ONLY_IN_QUESTIONNAIRE and not in_questionnaire:
            key = None
        if key or not (stack and _continues(stack[-1].key, block, name)):
            while stack and (stack[-1].level >= block.level or stack[-1].key is key):
                stack.pop()
            if not isinstance(key, PrrPart) and block.level <= questionnaire_level:
                in_questionnaire = False
        if key is Heading.QUESTIONNAIRE:
            in_questionnaire, questionnaire_level = True, block.level
        elif isinstance(key, PrrPart) and not in_questionnaire:
            in_questionnaire, questionnaire_level = True, block.level - 1
        if key:
            stack.append(_Open(key, block.level))
        if stack:
            sections[stack[-1].key].append(block)
    return dict(sections)


def _continues(key: Key, block: Block, name: str) -> bool:
    if isinstance(key, PrrPart):
        return "?" in block.title
    return key in _SUBHEADINGS and bool(_SUBHEADINGS[key].fullmatch(name))


def _by_loose_name(named: list[tuple[Block, str]], pattern: re.Pattern[str]) -> list[Block]:
    found, level = [], None
    for block, name in named:
        if level is not None and block.level <= level:
            level = None
        if level is None and not name.startswith(("kep ", "story ")) and pattern.fullmatch(name):
            level = block.level
        if level is not None:
            found.append(block)
    return found
