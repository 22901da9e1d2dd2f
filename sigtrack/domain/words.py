"""Text as the words that search goes by."""

import re

from sigtrack.domain.keps.citations import HTML_COMMENT

_LONGEST_BODY = 2000
_WORD = re.compile(r"[^\W_]{1,60}")
_PART = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")
_TEMPLATE_LINE = re.compile(r"^[ \t]*(?:#{1,6} .*|\*\*.*\*\*:?[ \t\r]*|/[a-z-]+ .*)$", re.MULTILINE)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def searchable(title: str, body: str) -> tuple[str, str]:
    """The words of the title, and the others: the parts of its compounds, and the body's start."""
    title = title[:_LONGEST_BODY]  # an archive's can be longer than PostgreSQL will index
    parts = (part for word in _WORD.findall(title) for part in _PART.findall(word)[1:])
    prose = _TEMPLATE_LINE.sub("", HTML_COMMENT.sub("", body[: 5 * _LONGEST_BODY]))
    others = dict.fromkeys(words_of(f"{' '.join(parts)} {prose[:_LONGEST_BODY]}"))
    return " ".join(words_of(title)), " ".join(others)
