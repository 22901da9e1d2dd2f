"""Read what a subproject's issues and pull requests say about its plans."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.releases import Release

MOST_ISSUES_CITED = 10  # a description that cites more is a changelog

_VERSION = re.compile(r"(?<![\w.])v?\d{1,2}\.\d{1,3}(?:\.0)?(?![\w-]|\.\w)", re.IGNORECASE)
_SAYS_PLAN = re.compile(
    r"plan(?:s|ning)?|requirements?|features|roadmap|goals|scop(?:e|ing)|priorities|umbrella|☂"
)
_SAYS_NOTHING = re.compile(r"releases?|milestone|version|track(?:ing|er)|issue|for|the|of|and")
_LIST_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d{1,3}[.)]|\|)\s")
_STRUCK_OUT = re.compile(r"~~.*?~~|<(s|del)>.*?</\1>")
_NOT_PLANNED = re.compile(
    r"out of scope|not (?:planned|in)|non-?goals|won['’]?t|postponed|deferred|dropped|moved|"
    r"next release|future|previous",
    re.IGNORECASE,
)
_MOST_WORDS_IN_A_HEADING = 5
_REFERENCE = (
    r"(?:https?://github\.com/(?P<linked>[\w.-]{1,39}/[\w.-]{1,100})/(?:issues|pull)/"
    r"|(?<![\w/&.-])(?P<named>[\w.-]{1,39}/[\w.-]{1,100})?#)(?P<number>[1-9]\d{0,8})(?!\w)"
)
_CITATION = re.compile(
    rf"(?P<fixes>\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?[ \t]+)?{_REFERENCE}",
    re.IGNORECASE | re.ASCII,
)
# "Partially fixes #1" closes the issue on GitHub too, but its author means otherwise.
_IN_PART = re.compile(r"(?:partial(?:ly)?|partly|not)[ \t]+$", re.IGNORECASE)
_LINKED_NUMBER = re.compile(r"\[#\d{1,9}\](?=\()")
_QUOTED_CHANGES = re.compile(r"<details>.*?(?:</details>|\Z)", re.DOTALL)


class Listed(NamedTuple):
    number: int
    heading: str  # such as "Nice to have"; empty if the plan has none


def release_planned_by(title: str, repo: str) -> Release | None:
    """Read a title like "Release 0.16 Plan". It may say nothing else but the project's name.

    "Release v0.16.0" is a checklist for publishing, and "Plan for Go 1.24" is about Go.
    """
    versions = _VERSION.findall(title)
    words = re.findall(r"[^\W_]+|☂", _VERSION.sub(" ", title).lower())
    name = re.findall(r"[^\W_]+", repo.partition("/")[2])
    telling = [word for word in words if word not in name and not _SAYS_NOTHING.fullmatch(word)]
    is_a_plan = len(versions) == 1 and telling and all(map(_SAYS_PLAN.fullmatch, telling))
    return Release.match(versions[0]) if is_a_plan else None


def listed_items(body: str, repo: str) -> list[Listed]:
    """Return the repository's items in the lists of a plan. Its prose only mentions things."""
    found: dict[int, Listed] = {}
    heading = ""
    for line in HTML_COMMENT.sub("", body).splitlines():
        line = _STRUCK_OUT.sub("", line[:2000])
        numbers = [number for number, _ in _cited(line, repo)]
        if _LIST_ITEM.match(line) or _CITATION.fullmatch(line.strip()):
            for number in () if _NOT_PLANNED.search(heading) else numbers:
                found.setdefault(number, Listed(number, heading))
        elif text := _heading(line):
            heading = text
    return list(found.values())


def _heading(line: str) -> str | None:
    words = line.strip("#*_: \t")
    is_marked = re.match(r"#{1,6} ", line)
    is_short = len(words.split()) <= _MOST_WORDS_IN_A_HEADING and words[-1:].isalnum()
    return words[:80] if is_marked or (is_short and "```" not in line) else None


def issues_cited(body: str, repo: str) -> dict[int, bool]:
    """Map each item that a pull request's description cites to whether it says that it fixes it."""
    found: dict[int, bool] = {}
    for number, fixes in _cited(_QUOTED_CHANGES.sub("", HTML_COMMENT.sub("", body)), repo):
        found[number] = fixes or found.get(number, False)
    return found if len(found) <= MOST_ISSUES_CITED else {n: True for n in found if found[n]}


def _cited(text: str, repo: str) -> Iterator[tuple[int, bool]]:
    # In "Fixes [#1](ADDRESS)", only the address says whose #1 it is.
    text = _LINKED_NUMBER.sub("", text).replace("(http", "http")
    for found in _CITATION.finditer(text):
        if (found["linked"] or found["named"] or repo).lower() == repo:
            is_partial = _IN_PART.search(text, max(found.start() - 12, 0), found.start())
            yield int(found["number"]), bool(found["fixes"]) and not is_partial
