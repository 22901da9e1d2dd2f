"""Turn a message into its Block Kit payload. All escaping and every limit of Slack's is here."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from html import escape
from itertools import islice
from typing import Any

from django.conf import settings
from pydantic import TypeAdapter

from sigtrack.exports.cells import escape_mentions

MAX_BLOCKS = 50
MAX_HEADER = 150
MAX_SECTION = 3000
_MAX_SPAN = 300  # so that one long title cannot crowd out a list
MAX_BYTES = 9_500  # Slack has refused whole messages of about 11,000 characters
_MOST_PEOPLE = 10  # as many as GitHub lets be assigned
_MOST_LINES = 100  # more could never fit


@dataclass(frozen=True, slots=True)
class TextRun:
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


Line = tuple[TextRun, ...]


@dataclass(frozen=True, slots=True)
class MessagePart:
    heading: str | None
    kept: tuple[Line, ...]
    left_out: int = 0

    @property
    def lines(self) -> tuple[Line, ...]:
        return (*self.kept, line(f"and {self.left_out:,} more")) if self.left_out else self.kept

    @property
    def mrkdwn(self) -> list[str]:
        """Return the heading and each line in Slack's markup."""
        heading = [f"*{TextRun(self.heading).mrkdwn}*"] if self.heading else []
        return [*heading, *("".join(span.mrkdwn for span in each) for each in self.lines)]

    def cut(self, most: int) -> "MessagePart":
        left_out = self.left_out + len(self.kept[most:])
        return replace(self, kept=self.kept[:most], left_out=left_out)


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    summary: str  # what a notification shows after the title
    sections: tuple[MessagePart, ...]
    page: TextRun  # where the whole of it is

    @property
    def header(self) -> str:
        invented = "(Invented demo data) " if settings.SIGTRACK.demo else ""
        return _clip(invented + self.title, MAX_HEADER)

    @property
    def shown(self) -> list[MessagePart]:
        """The longest lists are cut, and then the last sections, until the whole fits."""
        shown = [each for each in self.sections if each.lines][: MAX_BLOCKS - 2]
        while shown and not _fits(self._payload(shown)):
            most = max(len(each.kept) for each in shown)
            shown = [each.cut(most - 1) for each in shown] if most > 1 else shown[:-1]
        return shown

    @property
    def text(self) -> str:
        """Return it as plain text, to be pasted by hand."""
        blocks = [self.header]
        for part in self.shown:
            lines = ("".join(span.shown for span in each) for each in part.lines)
            blocks.append("\n".join(filter(None, [part.heading, *lines])))
        return "\n\n".join([*map(escape_mentions, blocks), self.page.url or ""])

    def relinked(self, move: Callable[[str], str]) -> "Message":
        def moved(run: TextRun) -> TextRun:
            return replace(run, url=move(run.url)) if run.url else run

        sections = (
            replace(part, kept=tuple(tuple(map(moved, each)) for each in part.kept))
            for part in self.sections
        )
        return replace(self, sections=tuple(sections), page=moved(self.page))

    def to_json(self) -> Any:
        return _adapter().dump_python(replace(self, sections=tuple(self.shown)), mode="json")

    @staticmethod
    def from_json(value: Any) -> "Message":
        return _adapter().validate_python(value)

    def payload(self) -> dict[str, Any]:
        return self._payload(self.shown)

    def _payload(self, sections: Sequence[MessagePart]) -> dict[str, Any]:
        texts = (text for each in sections for text in _in_blocks(each.mrkdwn))
        header = {"type": "plain_text", "text": _escape(self.header), "emoji": False}
        return {
            "text": _escape(f"{self.header}: {_clip(self.summary, _MAX_SPAN)}"),
            "blocks": [
                {"type": "header", "text": header},
                *({"type": "section", "text": _mrkdwn(text)} for text in texts),
                {"type": "context", "elements": [_mrkdwn(self.page.mrkdwn)]},
            ],
            "unfurl_links": False,
            "unfurl_media": False,
        }


@cache
def _adapter() -> TypeAdapter[Message]:
    return TypeAdapter(Message)


def line(*parts: TextRun | str) -> Line:
    return tuple(part if isinstance(part, TextRun) else TextRun(part) for part in parts)


def bullet(name: TextRun, title: str, reason: str | None = None, who: Iterable[str] = ()) -> Line:
    members = settings.SIGTRACK.file.slack.people
    people = [
        TextRun(login, member=members.get(login.lower())) for login in islice(who, _MOST_PEOPLE)
    ]
    named = [part for person in people for part in (" · ", person)]
    return line("• ", name, f" {title}", *([f" — {reason}"] if reason else []), *named)


def section(heading: str | None, lines: Iterable[Line], most: int | None = None) -> MessagePart:
    """Make a section in which the lines past `most` are only counted."""
    return MessagePart(heading, tuple(lines)).cut(most or _MOST_LINES)


def _in_blocks(lines: Sequence[str]) -> Iterator[str]:
    text = lines[0]
    for each in lines[1:]:
        if _length(f"{text}\n{each}") > MAX_SECTION:
            yield text
            text = each
        else:
            text += f"\n{each}"
    yield text


def _fits(payload: dict[str, Any]) -> bool:
    blocks = payload["blocks"]
    longest = max(_length(block["text"]["text"]) for block in blocks if "text" in block)
    return (
        len(json.dumps(payload)) <= MAX_BYTES
        and len(blocks) <= MAX_BLOCKS
        and longest <= MAX_SECTION
    )


def _mrkdwn(text: str) -> dict[str, Any]:
    # Without `verbatim`, Slack would turn a title's "@channel" into a mention.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _escape(text: str) -> str:
    return escape(text, quote=False)


def _length(text: str) -> int:
    """Count UTF-16 units, the stricter of the ways that Slack might count."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _clip(text: str, limit: int) -> str:
    """Return one line that fits once escaped. Cutting after escaping could split an entity."""
    text = "".join(max(c, " ") for c in text[: limit + 1])
    if _length(_escape(text)) <= limit:
        return text
    while _length(_escape(text)) >= limit:
        text = text[:-1]
    return f"{text}…"
