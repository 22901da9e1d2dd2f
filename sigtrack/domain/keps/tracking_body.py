"""Read what a tracking issue's description says under each stage."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, TypeVar

from sigtrack.domain.items import EarlierBody, Item, Ref, Repos, Role
from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.times import FOREVER

T = TypeVar("T")

_LINE_LENGTH = 4000
_OUTERMOST = -7  # the indent of a rule. Those of the six headings follow.
_MARKUP = re.compile(r"(?:[\s>*+_`|-]|#(?!\d)|\[[ xX]?\]|\d{1,2}\.\s)*+")
_STAGE = re.compile(
    r"(?:(?:v?[1-9]\.\d{1,3}|first|second|third|2nd|3rd)[\s:*|(-]{1,6})?"
    r"(alpha|beta|stable|ga|deprecat|disabl|remov)(?:ed|ion|al|e)?(?![a-z])",
    re.IGNORECASE,
)
_STAGE_NAMES = {"ga": Stage.STABLE} | {stage[:5]: stage for stage in Stage}
_ROLE = re.compile(
    r"(?P<kep>keps?|kubernetes enhancement proposal)\b|(?P<code>code)\b|(?P<docs>doc)",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#{1,6} ")
_STRUCK_OUT = re.compile(r"~~[^~]{1,500}~~")
_FOR_LATER = re.compile(r"\b(?:tbd|todo|for (?:alpha|beta|stable|ga)\b.*\bfor)\b", re.IGNORECASE)
_SUMMARY = re.compile(r"\s*(?:<details[^<>]*>\s*)?<summary[^<>]*>(?:\s*<\w+>)*", re.IGNORECASE)
_BREAK = re.compile(r"\s*(?:[-=_*]{3,}|</details>)", re.IGNORECASE)
_FOLDER = re.compile(
    r"\bkeps/(?:[a-z][\w-]{0,60}/){1,3}(\d{1,5})-(?!\d\d-\d\d)|\.dev/resources/keps/(\d{1,5})\b",
    re.IGNORECASE,
)
_NOT_NEEDED = re.compile(
    r"(?:^|[:\N{EN DASH}-])[\s*_`(]*(?:n/?a\b|none\b(?! yet| so far)"
    r"|not (?:needed|required|applicable)|no (?:\w+ ){0,3}(?:needed|required|necessary))",
    re.IGNORECASE,
)
_RELEASE = re.compile(r"(?<![\w./])v?([1-9]\.\d{1,3})(?!\d)")
_LINK_TEXT = re.compile(r"\[[^\[\]]{0,300}\](?=\()")
_REFERENCE = re.compile(
    r"github\.com/(?P<repo>[\w.-]{1,39}/[\w.-]{1,100})/pull/(?P<number>\d{1,9})\b[\w/#?=&-]*"
    r"|https?://(?!(?:www\.)?github\.com/)[^\s,;<>()]+"
    r"|(?<![\w/.-])(?P<short>[\w.-]{1,39}/[\w.-]{1,100})?#(?P<hash>\d{1,9})\b",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class ListedPull:
    ref: Ref
    stage: Stage | None
    release: Release | None


@dataclass(frozen=True, slots=True)
class Remark:
    """A remark links the KEP's folder, or says that a stage needs no docs."""

    folder_number: int | None = None
    needs_no_docs: bool = False
    stage: Stage | None = None
    release: Release | None = None


class _Line(NamedTuple):
    text: str
    role: Role | None
    stage: Stage | None
    release: Release | None


def listed_pull_requests(body: str, repos: Repos) -> Iterator[ListedPull]:
    """Anything under a stage counts, since a dropped pull request would make the KEP look ready."""
    for text, role, stage, release in _placed_lines(body):
        yield from (ListedPull(ref, stage, release) for ref in _refs(text, role, repos))


def remarks(body: str) -> Iterator[Remark]:
    lines = list(_placed_lines(body))
    linked = (_FOLDER.findall(line.text) for line in lines if line.role is Role.KEP)
    folders = {int(folder or page) for found in linked for folder, page in found}
    if len(folders) == 1:
        yield Remark(folder_number=folders.pop())
    for text, role, stage, release in lines:
        is_lifted = _NOT_NEEDED.search(text) and not _FOR_LATER.search(text)
        if role is Role.DOCS and is_lifted and not _REFERENCE.search(text):
            yield Remark(needs_no_docs=True, stage=stage, release=release)


def said_when(
    issue: Item, read: Callable[[str], Iterable[T]]
) -> Iterator[tuple[T, datetime, datetime]]:
    """Yield each thing that `read` finds in a description, with each interval that it stood for."""
    since: dict[T, datetime] = {}
    start = issue.created_at
    for version in (*issue.earlier_bodies, EarlierBody(issue.body, FOREVER)):
        said = dict.fromkeys(read(version.text))
        yield from ((each, at, start) for each, at in since.items() if each not in said)
        since = {each: since.get(each, start) for each in said}
        start = max(start, version.until)
    yield from ((each, at, FOREVER) for each, at in since.items())


def _placed_lines(body: str) -> Iterator[_Line]:
    """Yield the lines that stand under a stage or a role."""
    stage: Stage | None = None
    release: Release | None = None
    role: Role | None = None
    stage_indent = role_indent = 0
    is_forecast = False  # "Beta release target", in an older template, holds only what is nested
    for indent, text in _lines(body):
        is_nested = role is not None and indent >= 0 and indent > role_indent
        is_outside = indent <= stage_indent
        if is_forecast and is_outside:
            stage, release, is_forecast = None, None, False
        is_inside = indent >= 0 and (is_nested or (stage and not is_outside))
        heading = None if is_inside else _STAGE.match(text)
        if heading:
            stage, release = _STAGE_NAMES[heading[1].lower()[:5]], _release(text)
            role, stage_indent, is_forecast = None, indent, "release target" in text.lower()
        elif not is_nested and (named := _ROLE.match(text)):
            role, role_indent = Role(named.lastgroup or ""), indent
        elif not is_nested and not _begins_with_reference(text):
            role = None
            if is_outside:  # such as the discussion link, or notes below the checklist
                stage, release = None, None
        if role or stage:
            # A nested bullet's title may name any version; only one that leads the line counts.
            own_release = _release(text[:12]) if is_nested else None
            yield _Line(text, role, stage, own_release or release)


def _lines(body: str) -> Iterator[tuple[int, str]]:
    """Yield each line's indent, and its text after any bullet, tick or emphasis."""
    text = ""
    for whole_line in HTML_COMMENT.sub("", body).expandtabs(4).splitlines():
        line = _STRUCK_OUT.sub("", whole_line[:_LINE_LENGTH]).rstrip()
        if _BREAK.fullmatch(line):
            if not _STAGE.match(text):  # or else it underlines a heading
                yield _OUTERMOST, ""
        elif line:
            summary = _SUMMARY.match(line)
            markup = _MARKUP.match(line, summary.end() if summary else 0)
            text = line[markup.end() if markup else 0 :]
            # What follows a heading is under it, at any indent, and so is a lesser heading.
            if summary or (heading := _HEADING.match(line)):
                yield _OUTERMOST + (0 if summary or not heading else heading.end() - 1), text
            else:
                yield len(line) - len(line.lstrip()), text


def _begins_with_reference(text: str) -> bool:
    return bool(_REFERENCE.match(_LINK_TEXT.sub("", text).lstrip("(<").removeprefix("https://")))


def _release(text: str) -> Release | None:
    """Return the only release named: "Alpha - v1.30, v1.31" does not say which is whose."""
    named = set(_RELEASE.findall(text))
    return Release.match_kubernetes(named.pop()) if len(named) == 1 else None


def _refs(line: str, role: Role | None, repos: Repos) -> Iterator[Ref]:
    for found in _REFERENCE.finditer(_LINK_TEXT.sub("", line)):
        if not (number := found["number"] or found["hash"]):
            continue
        named = (found["repo"] or found["short"] or "").lower()
        repo = repos.expand(named) if named else repos.of(role or Role.KEP)
        # A blog post or a design in some other repository is not code that must merge.
        if role in (None, Role.CODE) or repos.role_of(repo) is not Role.CODE:
            yield Ref(repo, int(number))
