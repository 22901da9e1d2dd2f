"""A message, and its Block Kit payload. All escaping and every limit of Slack's is here."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

from django.conf import settings

MAX_BLOCKS = 50
MAX_HEADER = 150
MAX_SECTION = 3000
_MAX_SPAN = 300  # so that one long title cannot crowd out a list
_ROOM_FOR_MORE = 30


@dataclass(frozen=True, slots=True)
class Span:
    text: str  # plain, and never trusted
    url: str | None = None
    member: str | None = None  # the Slack id to mention

    @property
    def shown(self) -> str:
        return _clip(self.text, _MAX_SPAN)

    @property
    def mrkdwn(self) -> str:
        if self.member:
            return f"<@{self.member}>"
        text = _escape(self.shown)
        return f"<{_escape(self.url)}|{text}>" if self.url else text


Line = tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Section:
    """Make one with `section`, which keeps it within the limit."""

    heading: str | None
    lines: tuple[Line, ...]

    @property
    def mrkdwn(self) -> str:
        heading = [f"*{Span(self.heading).mrkdwn}*"] if self.heading else []
        return "\n".join([*heading, *("".join(s.mrkdwn for s in each) for each in self.lines)])


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    summary: str  # what a notification shows after the title
    sections: tuple[Section, ...]
    page: Span  # where the whole of it is

    @property
    def header(self) -> str:
        invented = "(Invented demo data) " if settings.SIGTRACK.demo else ""
        return _clip(invented + self.title, MAX_HEADER)

    @property
    def shown(self) -> list[Section]:
        return [each for each in self.sections if each.lines][: MAX_BLOCKS - 2]

    def payload(self) -> dict[str, Any]:
        header = {"type": "plain_text", "text": _escape(self.header), "emoji": False}
        return {
            "text": _escape(f"{self.header}: {_clip(self.summary, _MAX_SPAN)}"),
            "blocks": [
                {"type": "header", "text": header},
                *({"type": "section", "text": _mrkdwn(each.mrkdwn)} for each in self.shown),
                {"type": "context", "elements": [_mrkdwn(self.page.mrkdwn)]},
            ],
            "unfurl_links": False,
            "unfurl_media": False,
        }


def line(*parts: Span | str) -> Line:
    return tuple(part if isinstance(part, Span) else Span(part) for part in parts)


def bullet(name: Span, title: str, reason: str | None = None, who: Iterable[str] = ()) -> Line:
    members = settings.SIGTRACK.file.slack.people
    people = [Span(login, member=members.get(login.lower())) for login in who]
    named = [part for person in people for part in (" · ", person)]
    return line("• ", name, f" {title}", *([f" — {reason}"] if reason else []), *named)


def section(heading: str | None, lines: Iterable[Line], most: int | None = None) -> Section:
    """Lines past `most`, or past Slack's limit, are counted instead."""
    given = tuple(lines)
    kept = given[:most]
    while _length(Section(heading, kept).mrkdwn) > MAX_SECTION - _ROOM_FOR_MORE:
        kept = kept[:-1]
    rest = len(given) - len(kept)
    return Section(heading, (*kept, line(f"and {rest:,} more")) if rest else kept)


def _mrkdwn(text: str) -> dict[str, Any]:
    # Without `verbatim`, Slack would turn a title's "@channel" into a mention.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _escape(text: str) -> str:
    return escape(text, quote=False)


def _length(text: str) -> int:
    """In UTF-16 units, the stricter of the ways that Slack might count."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _clip(text: str, limit: int) -> str:
    """One line that fits once escaped. Cutting after escaping could split an entity."""
    text = "".join(max(c, " ") for c in text[: limit + 1])
    if _length(_escape(text)) <= limit:
        return text
    while _length(_escape(text)) >= limit:
        text = text[:-1]
    return f"{text}…"
