"""Split text into the words that search goes by."""

import re
import unicodedata

from sigtrack.domain.keps.citations import HTML_COMMENT

_LONGEST_TITLE = 2000  # a title in an archive can be longer than PostgreSQL will index
_LONGEST_BODY = 65_536  # as on GitHub
_SEARCH_WORD = re.compile(r"v?([0-9]{1,9}(?:\.[0-9]{1,9}){1,4})|([^\W_]{1,60})")
# Letters today, but marks in Unicode 6.1, where SQLite's index stays. It ends a word at each,
# and refuses a quoted word that turns out to be two.
_ENDS_A_WORD_IN_SQLITE = re.compile("[\u19b0-\u19c0\u19c8\u19c9\u1cf2\u1cf3]")
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]{1,60}")
_PART = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")
_TEMPLATE_LINE = re.compile(r"^[ \t]*(?:#{1,6} .*|\*\*.*\*\*:?[ \t\r]*|/[a-z-]+ .*)$", re.MULTILINE)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def search_words(text: str) -> list[str]:
    """Split text into words that both databases index alike, without case or accents.

    Either index would cut a version at its dots, so 0.10.1 and v0.10.1 become v0x10x1x. The last
    x keeps v0.1 from being the start of v0.10.
    """
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
        text = _ENDS_A_WORD_IN_SQLITE.sub(" ", unicodedata.normalize("NFC", text))
    found = _SEARCH_WORD.findall(text.casefold())
    return [word or f"v{version.replace('.', 'x')}x" for version, word in found]


def searchable(title: str, body: str) -> tuple[str, str]:
    """Return the words of the title, and the others: the parts of its compounds, and the body."""
    title = title[:_LONGEST_TITLE]
    parts = (part for word in _WORD.findall(title) for part in _PART.findall(word)[1:])
    prose = _TEMPLATE_LINE.sub("", HTML_COMMENT.sub("", body[:_LONGEST_BODY]))
    others = dict.fromkeys(search_words(f"{' '.join(parts)} {prose}"))
    return " ".join(search_words(title)), " ".join(others)
