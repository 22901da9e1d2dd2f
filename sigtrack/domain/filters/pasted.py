"""Turn a search that was pasted from GitHub's address bar into its words."""

import re
from urllib.parse import parse_qs, unquote, unquote_plus

from sigtrack.domain.errors import InputError

_ADDRESS = re.compile(
    r"(?:https?://)?(?:www\.)?github\.com/(?P<path>[^?#\s]*)(?:\?(?P<query>[^#]*))?(?:#\S*)?",
    re.IGNORECASE,
)
_PATH = re.compile(
    r"(?:(?P<repo>[\w.-]+/[\w.-]+)/)?(?:(?P<list>pulls|issues|search)|labels/(?P<label>.+?)(?=/?$))"
    # Without a repository, these pages are about whoever is signed in.
    r"(?(repo)(?:/(?:(?P<assigned>assigned/)|created_by/)?(?P<login>(?!new\b)[a-z][\w-]*))?)/?",
    re.IGNORECASE,
)
_ESCAPED_KEY = re.compile(r"[a-z]%3a", re.IGNORECASE)
_KEY = re.compile(r"[a-z]:", re.IGNORECASE)
# Not the plus of "c++", nor that of a time's zone.
_PLUS = r"(?<!\+)(?!(?<=:\d\d)\+\d\d:?\d\d)\+"
_EVERY_PLUS = re.compile(rf"{_PLUS}(?=[^+])")
_PLUS_BEFORE_KEY = re.compile(rf"{_PLUS}(?=-?[a-z-]+:)", re.IGNORECASE)
_TYPES = {"pulls": "is:pr", "pullrequests": "is:pr"}


def words_of(text: str) -> str:
    if found := _ADDRESS.match(text):
        return f"{_of_address(found['path'], found['query'] or '')} {text[found.end() :]}"
    text = text.removeprefix("?").removeprefix("q=") if _KEY.search(unquote(text)) else text
    if _ESCAPED_KEY.search(text):
        return unquote_plus(text)
    if " " not in text:
        return _EVERY_PLUS.sub(" ", text)
    return _PLUS_BEFORE_KEY.sub(" ", text)


def _of_address(path: str, query: str) -> str:
    if not (found := _PATH.fullmatch(unquote(path))):
        raise InputError(
            "This address is not that of a search, or of a list of pull requests or issues. "
            "Paste the words from GitHub's search box instead."
        )
    given = {key: values[-1] for key, values in parse_qs(query).items()}
    of_list = "is:open is:issue" if found["list"] == "issues" else "is:open"
    words = given.get("q") or of_list
    # The list of issues takes `is:pr` too, and the other way round.
    says_type = re.search(r"\b(?:is|type):(?:pr|pull-request|issue)\b", words, re.IGNORECASE)
    kind = _TYPES.get(given.get("type", found["list"] or "").lower())
    terms = (
        found["repo"] and f"repo:{found['repo']}",
        not says_type and kind,
        found["label"] and f'label:"{found["label"]}"',
        found["login"] and f"{'assignee' if found['assigned'] else 'author'}:{found['login']}",
        words,
        "s" in given and f"sort:{given['s']}-{given.get('o', 'desc')}",
    )
    return " ".join(term for term in terms if term)
