"""Find whom a comment names, and whom it asks for something. Thanking someone asks nothing."""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from itertools import islice, pairwise
from typing import NamedTuple

_MOST_LINES = 10
_LONGEST_LINE = 1000
_NEAR = 200  # characters before a name, which can tell what it is there for

_HIDDEN = re.compile(r"(```|~~~).*?(?:\1|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE = re.compile(r"`[^`]*`")
_ADDRESS = re.compile(r"https?://[^\s)]*[^\s).,?!]")
_NAME = r"(?<![\w/@.-])@([a-z0-9][\w-]{0,38})(?![\w/-])"
_MENTION = re.compile(_NAME, re.IGNORECASE | re.ASCII)
_GROUP = re.compile(rf"{_NAME}(?:(?:[\s,/&]|\band\b|\bor\b)*{_NAME})*", re.IGNORECASE | re.ASCII)
# A command's own names are read as Prow reads them. A /cc with more words is only prose to it.
_COMMAND = re.compile(rf"^/(?!cc\b)\S+(?:\s+{_NAME})*|^/cc(?:\s+{_NAME})*\s*$", re.IGNORECASE)
_HOLD = re.compile(r"^/hold\s+(?:for|until)\s+(?=@)", re.IGNORECASE)
_SENTENCE_ENDS = re.compile(r"(?<=[.!?])\s")

_REQUEST = re.compile(
    r"\?|\b(?:ptal|please|pls|plz|wdyt|ping|lmk|thoughts|let (?:me|us) know|a look|another look"
    r"|(?:could|can|would|will) you|ready (?:for|to)|for (?:a |your )?(?:review|approval|lgtm)"
    r"|reminder|addressed (?:all |your |the )*(?:comments|feedback))\b",
    re.IGNORECASE,
)
_OF_YOU = re.compile(r"\b(?:you|your|please|ptal|wdyt)\b", re.IGNORECASE)
# Each of these matches what comes just before a name.
_CC = re.compile(r"\bcc[:/ ]*$", re.IGNORECASE)
_HANDING_OVER = re.compile(
    r"\b(?:leav(?:e|ing)\b.* (?:to|on|for)|in case|over to|waiting (?:for|on)) $", re.IGNORECASE
)
_THANKING = re.compile(r"\b(?:thanks?|thx|ty|kudos|congrats)\b[^.!?]*$", re.IGNORECASE)
_ABOUT = re.compile(r"\b(?:with|by|from|as|like|that|what|of|to|for|per|fyi|if)\W*$", re.IGNORECASE)
_GREETING = re.compile(r"\W*(?:(?:hi|hey|hello|ok|okay|sure|yes|also|so)\W*)?", re.IGNORECASE)
_ONLY_THANKS = re.compile(
    rf"(?:thanks|thank you|thx)(?: a lot| for (?:the |your )?\w+)?(?:\W*{_NAME})+\W*",
    re.IGNORECASE | re.ASCII,
)
# This matches what comes just after a name.
_TELLING = re.compile(
    r"['’]s\b|\W*fyi\b|\s+(?:has|had|is|was|said|mentioned|pointed|suggested|proposed)\b(?!.*\?)",
    re.IGNORECASE,
)


class Asking(StrEnum):
    """Each value says how someone asked."""

    CC = "cc"
    REVIEW_REQUEST = "review_request"
    ASSIGNMENT = "assignment"
    MENTION = "mention"
    REPLY = "reply"  # the author answered what they had said, which asks without a name


class Ask(NamedTuple):
    """One person has asked another, and has had no answer."""

    login: str  # in lower case
    by: str
    at: datetime
    how: Asking


def lines_that_mention(comment: str) -> list[str]:
    """Return the first lines that name someone, outside quotations and code."""
    if "@" not in comment:
        return []
    lines = (line.strip()[:_LONGEST_LINE] for line in _HIDDEN.sub("", comment).splitlines())
    naming = (x for x in lines if not x.startswith(">") and _MENTION.search(_prose(x)))
    return list(islice(naming, _MOST_LINES))


def mentioned_in(comment: str) -> set[str]:
    lines = lines_that_mention(comment)
    return {login.lower() for line in lines for login in _MENTION.findall(_prose(line))}


def only_thanked_in(comment: str) -> set[str]:
    """Return those whom it thanks, if it says nothing else."""
    is_short = len(comment) <= _NEAR
    return mentioned_in(comment) if is_short and _ONLY_THANKS.fullmatch(comment.strip()) else set()


def asked_in(comment: str, *, is_of_a_pull: bool) -> Iterator[str]:
    """Yield, in lower case, those whom its prose asks for something.

    On a pull request a plain "cc" asks for a review, and on an issue it only tells.
    """
    for line in lines_that_mention(comment):
        text = _COMMAND.sub("", _HOLD.sub("Over to ", _prose(line)))
        groups = list(_GROUP.finditer(text))
        for group, following in pairwise([*groups, None]):
            assert group
            *_, before = _SENTENCE_ENDS.split(text[: group.start()])
            after = text[group.end() : following.start() if following else None]
            rest = _SENTENCE_ENDS.split(text[group.end() :])[0]
            if _asks(before[-_NEAR:], rest, after, is_of_a_pull=is_of_a_pull):
                yield from map(str.lower, _MENTION.findall(group[0]))


def _asks(before: str, rest: str, after: str, *, is_of_a_pull: bool) -> bool:
    """`before` and `rest` are the names' own sentence, and `after` runs to the next name."""
    if _CC.search(before):
        return is_of_a_pull or bool(_REQUEST.search(before + after))
    if _HANDING_OVER.search(before):
        return is_of_a_pull
    if _THANKING.search(before):
        return any(_REQUEST.search(x) and _OF_YOU.search(x) for x in _SENTENCE_ENDS.split(after))
    if _ABOUT.search(before) or _TELLING.match(after):
        return False
    if _GREETING.fullmatch(before):  # all that follows is said to them
        return bool(_REQUEST.search(after)) or not (before + rest).strip(" :,")
    return bool(_REQUEST.search(before + rest))


def _prose(line: str) -> str:
    return _ADDRESS.sub("link", _CODE.sub("code", line))
