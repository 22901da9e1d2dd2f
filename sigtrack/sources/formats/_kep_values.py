"""Read the words and names that kep.yaml and the production readiness files have in common."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import TypeVar

from sigtrack.domain.keps.metadata import Stage
from sigtrack.sources.formats._findings import Findings, quoted
from sigtrack.sources.formats._values import is_filler, match_login, without_remarks
from sigtrack.sources.formats._yaml_tree import Node

T = TypeVar("T")

STAGES = {stage.value: stage for stage in Stage} | {
    "ga": Stage.STABLE,
    "deprecation": Stage.DEPRECATED,
    "removal": Stage.REMOVED,
}

_TYPO_SIMILARITY = 0.8
# The template's example people, and groups: neither is a login, and neither needs mending.
_GROUP = re.compile(r"@?(?:kubernetes/)?((?:sig|wg)-[\w-]{1,60})", re.IGNORECASE | re.ASCII)
_NOT_A_PERSON = re.compile(r"@?(?:\w+\.doe|(?:sig|wg)-[\w-]+|[\w-]+/[\w-]+)", re.IGNORECASE)


def read_word(node: Node, words: Mapping[str, T], what: str, findings: Findings) -> T | None:
    """Read one of a fixed set of words. A typing slip is read as meant, and reported."""
    text = node.as_text()
    word = without_remarks(text).lower()
    if word in words:
        return words[word]
    if is_filler(text):
        return None
    # "unimplemented" and "implement" resemble "implemented" too, but are not typos of it.
    candidates = [known for known in words if abs(len(known) - len(word)) <= 1]
    if close := get_close_matches(word, candidates, n=1, cutoff=_TYPO_SIMILARITY):
        findings.add(f"The {what} {quoted(text)} was read as {close[0]}.", node.line)
        return words[close[0]]
    choices = ", ".join(dict.fromkeys(map(str, words.values())))
    findings.add(f"{quoted(text)} is not a {what}. Use one of: {choices}.", node.line)
    return None


def read_logins(nodes: list[Node], findings: Findings) -> tuple[str, ...]:
    logins: dict[str, str] = {}
    for node in nodes:
        for login in _logins_in(node, findings):
            logins.setdefault(login.lower(), login)
    return tuple(logins.values())


def _logins_in(node: Node, findings: Findings) -> list[str]:
    text = node.as_text() or node.get("github", "name").text
    if is_filler(text) or _NOT_A_PERSON.fullmatch(text):
        return []
    names = without_remarks(text).partition(" - ")[0]
    logins = [match_login(name) for name in re.split(r",|&| and | (?=@)", names) if name.strip()]
    if logins and logins[0] and (all(logins) or text.startswith("@")):
        return [login for login in logins if login and not is_filler(login)]
    if text.startswith("@") and (login := match_login(text.split()[0])):
        return [login]
    findings.add(f"{quoted(text)} is not a GitHub login.", node.line)
    return []


def read_groups(nodes: list[Node]) -> tuple[str, ...]:
    found = (_GROUP.fullmatch(node.as_text().strip()) for node in nodes)
    return tuple(dict.fromkeys(each[1].lower() for each in found if each))
