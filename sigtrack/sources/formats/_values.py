"""Read small values that several formats share, as people type them."""

import re
from functools import lru_cache

from sigtrack.domain.items import MAX_NUMBER, REPO_NAME, Ref

# Spelled out because the calendar module's names follow the locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

# PostgreSQL refuses NULs and lone surrogates; YAML refuses the other control characters.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200a\u2028\u2029\u202f\u3000]")
_FILLER = re.compile(r"\W*+(?:$|(?:tb[acd]|todo|n/a|none)(?![\w-]))", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)")
_LOGIN = re.compile(r"[a-z\d][\w-]{0,38}", re.ASCII | re.IGNORECASE)
_PULL_REQUEST = re.compile(
    rf"(?<![\w.-])({REPO_NAME.pattern})(?:/pull/|#)(\d{{1,10}})\b", re.ASCII | re.IGNORECASE
)


def storable(text: str) -> str:
    """Drop the characters that nobody can see and a database may refuse."""
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))


def split_lines(text: str) -> list[str]:
    """Return the lines as git counts them, which `str.splitlines` does not."""
    return [line.rstrip() for line in storable(text).replace("\r", "").split("\n")]


def is_filler(text: str) -> bool:
    """Say whether the text only holds a place: empty, `TBD`, `<TBC>`, `TODO: ask`, `n/a`."""
    return _FILLER.match(text) is not None


def without_remarks(text: str) -> str:
    """Drop what is in parentheses, so that `beta (since 1.30)` is `beta`."""
    return " ".join(_REMARK.sub(" ", text).split())


@lru_cache(maxsize=512)
def fold_key(key: str) -> str:
    """Return one spelling for `pull_requests`, `pull-requests` and `Pull Requests`."""
    return re.sub(r"[\s_-]", "", key).lower()


def match_login(text: str) -> str | None:
    login = text.strip("@\"'\u2018\u2019\u201c\u201d, ")
    return login if _LOGIN.fullmatch(login) else None


def match_number(text: str) -> int | None:
    """Return the number of an issue or pull request."""
    found = re.fullmatch(r"#?([0-9]{1,10})", text.strip())
    return int(found[1]) if found and 0 < int(found[1]) <= MAX_NUMBER else None


def match_weekday(text: str) -> int | None:
    """Return the first weekday named, with Monday as 0. Its first three letters decide."""
    found = re.search(r"\b(mon(?!th)|tue|wed|thu|fri|sat|sun)", text.lower())
    return [name[:3].lower() for name in WEEKDAYS].index(found[1]) if found else None


def pull_requests_in(text: str) -> list[Ref]:
    """Return the pull requests that are given by URL or as `owner/name#1`."""
    return [
        Ref(repo.lower(), number)
        for repo, digits in _PULL_REQUEST.findall(text)
        if (number := match_number(digits))
    ]
