"""Read a meeting's topics as people type or paste them, and what each topic links to."""

import re
from dataclasses import dataclass
from itertools import dropwhile

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import REPO_NAME, Ref
from sigtrack.domain.keps.citations import SHORT_LINK
from sigtrack.domain.urls import is_http_url

_BULLET = re.compile(
    r"(\s*)(?:[-*+\N{EN DASH}\N{EM DASH}]\s|[•·◦▪●○■‣]\ufe0e?|\d{1,2}[.)]\s)\s*(?:\[[ xX]\]\s+)?"
)
# Google Docs marks the level of a copied bullet by its shape alone.
_NESTED = re.compile(r"\s*[◦○■▪]")
# A line that only says that an agenda follows, or for which day.
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = rf"(?:\w+day,? )?(?:{_MONTH} \d\d?\w*,? \d{{4}}|\d\d? {_MONTH} \d{{4}}|\d+[/-]\d+[/-]\d+)"
_HEADING = re.compile(rf"(?i)[#*\s]*(?:(?:agenda|topics)(?: for .{{1,30}}(?=:))?|{_DAY})[:*\s]*")
_SLACK_LINK = re.compile(r"<(https?://[^\s<>|]+)(?:\|([^<>]+))?>")


@dataclass(frozen=True)
class BareNumber:
    """An item that is written like #104 does not say its repository."""

    number: int
    is_in_passing: bool = False  # in a sentence, where it may be no item at all


Target = int | Ref | BareNumber | str  # a KEP's number, an item, or an address

MOST_LINKS = 8

_NUMBER = r"([1-9][0-9]{0,8})"
_KEP = re.compile(rf"\bKEP[- ]?#?{_NUMBER}\b", re.ASCII | re.IGNORECASE)
_KEP_URL = re.compile(
    rf"https?://(?:{SHORT_LINK}|\S+/keps/(?:[a-z][\w-]*/){{1,2}}){_NUMBER}\b\S*",
    re.ASCII,
)
_REF = re.compile(rf"(?<![\w./-])({REPO_NAME.pattern})#{_NUMBER}", re.ASCII | re.IGNORECASE)
ITEM_URL = re.compile(
    rf"(?:https?://)?(?:www\.)?github\.com/({REPO_NAME.pattern})/(?:pull|issues)/{_NUMBER}"
    r"(?:[/?#]\S*)?",
    re.ASCII | re.IGNORECASE,
)


_KEP_AS_TYPED = re.compile(r"(?<![^\s,])KEP[- ]?#?(?=[0-9])", re.IGNORECASE)
_ITEM_AS_TYPED = re.compile(r"(?<![^\s,])(?:PR|pull request|issue)\s*#?(?=[0-9])", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;]?\s+(?:and\s+)?|,(?=#|KEP-)")
_WITHOUT_SCHEME = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/\S*)?", re.ASCII | re.IGNORECASE)
_BARE_NUMBER = re.compile(rf"(?<![\w/&-])(?<!KEP )#{_NUMBER}\b", re.ASCII | re.IGNORECASE)


def split_links(text: str) -> list[str]:
    """Return one word for each link, however they were typed."""
    text = _ITEM_AS_TYPED.sub("#", _KEP_AS_TYPED.sub("KEP-", text.strip(" ,;")))
    words = filter(None, _SEPARATOR.split(text))
    return [f"https://{word}" if _WITHOUT_SCHEME.fullmatch(word) else word for word in words]


def parse_targets(text: str) -> list[Target]:
    if len(links := split_links(text)) > MOST_LINKS:
        raise InputError(f"A topic can have at most {MOST_LINKS} links.")
    return list(map(_parse_target, links))


def _parse_target(link: str) -> Target:
    if found := _KEP.fullmatch(link) or _KEP_URL.fullmatch(link):
        return int(found[1])
    if found := _REF.fullmatch(link) or ITEM_URL.fullmatch(link):
        return Ref(found[1].lower(), int(found[2]))
    if found := _BARE_NUMBER.fullmatch(link):
        return BareNumber(int(found[1]))
    if is_http_url(link):
        return link
    raise InputError("Write KEP-123, #123, owner/name#123, or an address beginning with https://.")


def named_in(text: str) -> list[Target]:
    """Return the first few KEPs and items that a sentence names."""
    keps = [*_KEP.findall(text), *_KEP_URL.findall(text)]
    items = [*ITEM_URL.findall(text), *_REF.findall(text)]
    bare = _BARE_NUMBER.findall(_ITEM_AS_TYPED.sub("#", text))
    found: list[Target] = [
        *map(int, keps),
        *(Ref(repo.lower(), int(number)) for repo, number in items),
        *(BareNumber(int(number), is_in_passing=True) for number in bare),
    ]
    return list(dict.fromkeys(found))[:MOST_LINKS]


def split_topics(text: str) -> list[str]:
    """Return a topic for each outer bullet. Text that begins with no bullet is one topic."""
    text = _SLACK_LINK.sub(lambda link: " ".join(filter(None, (link[2], link[1]))), text)
    lines = [line.expandtabs(4) for line in text.splitlines() if line.strip()]
    lines = list(dropwhile(_HEADING.fullmatch, lines))
    if not (first := lines and _BULLET.match(lines[0])):
        return [text.strip()]
    topics: list[list[str]] = []
    for line in lines:
        bullet = _BULLET.match(line)
        is_nested = _NESTED.match(line) and not _NESTED.match(lines[0])
        if bullet and len(bullet[1]) <= len(first[1]) + 1 and not is_nested:
            topics.append([line[bullet.end() :]])
        else:
            topics[-1].append(f"- {line[bullet.end() :]}" if bullet else line.strip())
    return [topic for each in topics if (topic := "\n".join(each).strip())] or [text.strip()]
