"""Define what each search word means.

A reader takes one value, in lower case, and gives its test.
"""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Protocol

from sigtrack.domain.errors import InputError
from sigtrack.domain.filters import ranges
from sigtrack.domain.filters.tokens import plain, suggestion, unquoted
from sigtrack.domain.items import CheckState, ItemType, State, parse_repo
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS, parse_sig
from sigtrack.domain.triage.lanes import Lane


class Filterable(Protocol):
    """A filter reads these fields of an item. They are properties, so that a frozen class fits."""

    @property
    def repo(self) -> str: ...
    @property
    def number(self) -> int: ...
    @property
    def type(self) -> ItemType: ...
    @property
    def title(self) -> str: ...
    @property
    def author(self) -> str | None: ...
    @property
    def state(self) -> State: ...
    @property
    def draft(self) -> bool: ...
    @property
    def base(self) -> str | None: ...
    @property
    def cherry_pick_to(self) -> str | None: ...
    @property
    def created_at(self) -> datetime: ...
    @property
    def closed_at(self) -> datetime | None: ...
    @property
    def last_activity(self) -> datetime: ...
    @property
    def labels(self) -> tuple[str, ...]: ...
    @property
    def milestone(self) -> str | None: ...
    @property
    def assignees(self) -> tuple[str, ...]: ...
    @property
    def reviewers(self) -> tuple[str, ...]: ...
    @property
    def mentions(self) -> tuple[str, ...]: ...
    @property
    def review_requested(self) -> tuple[str, ...]: ...
    @property
    def waiting_on(self) -> tuple[str, ...]: ...
    @property
    def sigs(self) -> tuple[str, ...]: ...
    @property
    def lane(self) -> Lane | None: ...
    @property
    def waiting_since(self) -> datetime | None: ...
    @property
    def kep(self) -> int | None: ...
    @property
    def release_blocker(self) -> bool: ...
    @property
    def checks(self) -> CheckState | None: ...


Predicate = Callable[[Filterable, datetime], bool]
Reader = Callable[[str], Predicate]


def _equals(field: Callable[[Filterable], object], value: object) -> Predicate:
    return lambda row, _: field(row) == value


def _opposite(test: Predicate) -> Predicate:
    return lambda row, as_of: not test(row, as_of)


TYPES: dict[str, Predicate] = {
    "pr": lambda row, _: row.type is ItemType.PR,
    "pull-request": lambda row, _: row.type is ItemType.PR,
    "issue": lambda row, _: row.type is ItemType.ISSUE,
}
STATES: dict[str, Predicate] = {
    "open": lambda row, _: row.state is State.OPEN,
    "closed": lambda row, _: row.state is not State.OPEN,
    "merged": lambda row, _: row.state is State.MERGED,
    "unmerged": lambda row, _: row.type is ItemType.PR and row.state is not State.MERGED,
}
_TRAITS: dict[str, Predicate] = {
    "draft": lambda row, _: row.draft,
    "blocker": lambda row, _: row.release_blocker,
    "cherry-pick": lambda row, _: row.cherry_pick_to is not None,
}
_DRAFT: dict[str, Predicate] = {
    "true": lambda row, _: row.draft,
    "false": lambda row, _: row.type is ItemType.PR and not row.draft,
}
_MISSING: dict[str, Predicate] = {
    "label": lambda row, _: not row.labels,
    "assignee": lambda row, _: not row.assignees,
    "milestone": lambda row, _: row.milestone is None,
    "kep": lambda row, _: row.kep is None,
}
_PRESENT = {name: _opposite(test) for name, test in _MISSING.items()}
_CHECKS = {state.value: _equals(lambda row: row.checks, state) for state in CheckState}
# A lane goes by its name in the JSON, and by its heading on the page.
_LANES = {
    name.lower().replace("_", "-").replace(" ", "-"): _equals(lambda row: row.lane, lane)
    for lane in Lane
    for name in (lane.value, lane.label)
}


def _one_of(key: str, choices: Mapping[str, Predicate]) -> Reader:
    def read(value: str) -> Predicate:
        word = value.replace("_", "-").replace(" ", "-")
        if word not in choices:
            raise InputError(f"{key}: does not take {value[:40]!r}. {suggestion(word, choices)}")
        return choices[word]

    return read


def folded(text: str) -> str:
    """Normalise text like a filter's value, so that a name pasted from GitHub finds itself."""
    return unquoted(text if text.isascii() else plain(text))


def _among(names: Callable[[Filterable], Iterable[str | None]], *wanted: str) -> Predicate:
    if ranges.ANY in wanted:
        return lambda row, _: any(names(row))
    return lambda row, _: any(folded(name) in wanted for name in names(row) if name)


def _person(logins: Callable[[Filterable], Iterable[str | None]]) -> Reader:
    def read(value: str) -> Predicate:
        if value == "@me":
            raise InputError("A filter means the same to everyone. Write your login, not @me.")
        login = value.removeprefix("@").removeprefix("app/").removesuffix("[bot]")
        return _among(logins, login, f"{login}[bot]")

    return read


def _owner(value: str) -> Predicate:
    return _among(lambda row: [row.repo.partition("/")[0]], value.removeprefix("@"))


def _milestone(value: str) -> Predicate:
    release = Release.match(value)
    titles = (value, release.milestone, str(release)) if release else (value,)
    return _among(lambda row: [row.milestone], *titles)


def _sig(value: str) -> Predicate:
    sig = parse_sig(value)
    return lambda row, _: sig == ALL_SIGS or sig in row.sigs


def _numbered(field: Callable[[Filterable], int | None]) -> Reader:
    def read(value: str) -> Predicate:
        wanted = ranges.numbers(value)
        return lambda row, _: field(row) in wanted

    return read


def _dated(field: Callable[[Filterable], datetime | None]) -> Reader:
    def read(value: str) -> Predicate:
        wanted = ranges.instants(value)
        return lambda row, _: (moment := field(row)) is not None and moment.timestamp() in wanted

    return read


def _waiting(value: str) -> Predicate:
    wanted = ranges.durations(value)
    return lambda row, as_of: (
        row.waiting_since is not None and (as_of - row.waiting_since).total_seconds() in wanted
    )


def in_title(words: str) -> Predicate:
    return lambda row, _: words in folded(row.title)


QUALIFIERS: dict[str, Reader] = {
    **{key: _one_of(key, TYPES | STATES | _TRAITS) for key in ("is", "type", "state")},
    "label": lambda value: _among(lambda row: row.labels, value),
    "author": _person(lambda row: [row.author]),
    "assignee": _person(lambda row: row.assignees),
    "reviewed-by": _person(lambda row: row.reviewers),
    "mentions": _person(lambda row: row.mentions),
    **dict.fromkeys(
        ("review-requested", "user-review-requested"), _person(lambda row: row.review_requested)
    ),
    "turn": _person(lambda row: row.waiting_on),
    "milestone": _milestone,
    "draft": _one_of("draft", _DRAFT),
    "no": _one_of("no", _MISSING),
    "has": _one_of("has", _PRESENT),
    "org": _owner,
    "user": _owner,
    "repo": lambda value: _among(lambda row: [row.repo], parse_repo(value)),
    "base": lambda value: _among(lambda row: [row.base or row.cherry_pick_to], value),
    "status": _one_of("status", _CHECKS),
    "created": _dated(lambda row: row.created_at),
    "updated": _dated(lambda row: row.last_activity),
    "closed": _dated(lambda row: row.closed_at),
    "merged": _dated(lambda row: row.closed_at if row.state is State.MERGED else None),
    "lane": _one_of("lane", _LANES),
    "waiting": _waiting,
    "kep": _numbered(lambda row: row.kep),
    "sig": _sig,
    "number": _numbered(lambda row: row.number),
}

# GitHub's, for which we hold no data. A term with one is left out, and named beside the list.
UNSUPPORTED_KEYS = frozenset(
    [
        "archived",
        "commenter",
        "comments",
        "head",
        "interactions",
        "involves",
        "language",
        "linked",
        "parent-issue",
        "project",
        "reactions",
        "reason",
        "review",
        "team",
        "team-review-requested",
    ]
)
UNSUPPORTED_TERMS = frozenset(
    [
        "is:archived",
        "is:blocked",
        "is:blocking",
        "is:locked",
        "is:private",
        "is:public",
        "is:queued",
        "is:unlocked",
        "no:project",
        "no:type",
        "has:project",
        "has:type",
        "type:bug",
        "type:feature",
        "type:task",
    ]
)
