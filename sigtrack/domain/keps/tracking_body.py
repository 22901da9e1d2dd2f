"""The pull requests that a tracking issue's description lists under each stage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sigtrack.domain.items import Ref, Repos, Role
from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release

_LINE_LENGTH = 4000
_MARKUP = re.compile(r"(?:[\s>*+_`-]|#(?!\d)|\[[ xX]?\]|\d{1,2}\.\s)*+")
_STAGE = re.compile(
    r"(?:(?:v?[1-9]\.\d{1,3}|first|second|third|2nd|3rd)[\s:*-]{1,6})?"
    r"(alpha|beta|stable|ga|deprecat|disabl|remov)(?:ed|ion|al|e)?(?![a-z])",
    re.IGNORECASE,
)
_STAGE_NAMES = {"ga": Stage.STABLE} | {stage[:5]: stage for stage in Stage}
_ROLE = re.compile(
    r"(?P<kep>keps?|kubernetes enhancement proposal)\b|(?P<code>code)\b|(?P<docs>doc)",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#{1,6} ")
_RELEASE = re.compile(r"(?<![\w./-])v?([1-9]\.\d{1,3})(?!\d)")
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


def listed_pull_requests(body: str, repos: Repos) -> Iterator[ListedPull]:
    """Anything under a stage counts, since a dropped pull request would make the KEP look ready."""
    stage: Stage | None = None
    release: Release | None = None
    role: Role | None = None
    stage_indent = role_indent = 0
    for indent, text in _lines(body):
        is_nested = role is not None and indent > role_indent
        heading = None if is_nested or (stage and indent > stage_indent) else _STAGE.match(text)
        if heading and "release target" in text.lower():  # an older template's forecasts
            stage, release, role = None, None, None
        elif heading:
            stage, release = _STAGE_NAMES[heading[1].lower()[:5]], _release(text)
            role, stage_indent = None, indent
        elif not is_nested and (named := _ROLE.match(text)):
            role, role_indent = Role(named.lastgroup or ""), indent
        elif not is_nested and not _begins_with_reference(text):
            role = None
            if indent <= stage_indent:  # such as the discussion link, which is no work
                continue
        if role or stage:
            # A nested bullet's title may name any version; only one that leads the line counts.
            own_release = _release(text[:12]) if is_nested else None
            yield from (
                ListedPull(r, stage, own_release or release) for r in _refs(text, role, repos)
            )


def _lines(body: str) -> Iterator[tuple[int, str]]:
    """Each line's indent, and its text after any bullet, tick or emphasis."""
    for whole_line in HTML_COMMENT.sub("", body).expandtabs(4).splitlines():
        if line := whole_line[:_LINE_LENGTH].rstrip():
            markup = _MARKUP.match(line)
            # What follows a Markdown heading is under it, at any indent.
            indent = -1 if _HEADING.match(line) else len(line) - len(line.lstrip())
            yield indent, line[markup.end() if markup else 0 :]


def _begins_with_reference(text: str) -> bool:
    return bool(_REFERENCE.match(_LINK_TEXT.sub("", text).lstrip("(<").removeprefix("https://")))


def _release(text: str) -> Release | None:
    """None unless there is exactly one: "Alpha - v1.30, v1.31" does not say which is whose."""
    named = set(_RELEASE.findall(text))
    return Release.match(named.pop()) if len(named) == 1 else None


def _refs(line: str, role: Role | None, repos: Repos) -> Iterator[Ref]:
    for found in _REFERENCE.finditer(_LINK_TEXT.sub("", line)):
        if not (number := found["number"] or found["hash"]):
            continue
        named = (found["repo"] or found["short"] or "").lower()
        repo = repos.expand(named) if named else repos.of(role or Role.KEP)
        # A blog post or a design in some other repository is not code that must merge.
        if role in (None, Role.CODE) or repos.role_of(repo) is not Role.CODE:
            yield Ref(repo, int(number))
