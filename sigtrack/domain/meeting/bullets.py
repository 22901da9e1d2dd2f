"""Read a list of topics that was pasted from a document or a chat."""

import re
from itertools import dropwhile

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
