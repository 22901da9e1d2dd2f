"""This is the one way to keep something until its data changes.

    @cached(Version.DATA)
    def _index() -> _Index: ...

    @writing(Version.DATA)
    def delete_entries() -> None: ...

The versions live in the database, and a writer raises one in its own transaction. Each is a random
token, so what was read in a transaction that rolled back is never asked for again.
"""

import threading
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from functools import lru_cache, wraps
from typing import Any, TypeVar, TypeVarTuple
from uuid import uuid4

from django.conf import settings
from django.db import connection, transaction

T = TypeVar("T")
K = TypeVar("K")
Arguments = TypeVarTuple("Arguments")

_MAX_VALUES = 512  # of one function
_MAX_MEMOIZED = 8
_READ = "SELECT name, value FROM store_marker WHERE name IN (%s, %s, %s)"
_RAISE = (
    "INSERT INTO store_marker (name, value) VALUES (%s, %s) "
    "ON CONFLICT (name) DO UPDATE SET value = excluded.value"
)


class Version(IntEnum):
    """A key holds one version and all those above it. The higher ones change more rarely."""

    GIT = 0  # the files read from git
    DATA = 1  # items and their derived rows, entries, boards, OWNERS, and what is hidden
    STATUS = 2  # all else, which even an idle poll changes: sources, CI, Slack, stored reports


_MARKERS = [f"version:{each.name.lower()}" for each in Version]


class _Thread(threading.local):
    memo: dict[Hashable, Any] | None = None
    written: set[Version] | None = None  # by the open transaction, if there is one
    draft = ""  # stands for that transaction's writes so far, in its own keys
    writing: tuple[Version, ...] = ()  # the open `writing` blocks


_thread = _Thread()


def cached(
    version: Version = Version.STATUS,
) -> Callable[[Callable[[*Arguments], T]], Callable[[*Arguments], T]]:
    """Keep a function's results. They are shared between threads, so none may be mutable."""

    def decorate(function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
        for_key = lru_cache(maxsize=1)(lambda _: lru_cache(maxsize=_MAX_VALUES)(function))

        def current() -> Callable[..., T]:
            return for_key((key(version), settings.SIGTRACK))

        @wraps(function)
        def cached_call(*arguments: *Arguments) -> T:
            if _thread.writing and min(_thread.writing) <= version:
                return function(*arguments)
            return _memoized(current)(*arguments)

        return cached_call

    return decorate


def cached_each(
    version: Version,
) -> Callable[[Callable[[Collection[K]], Mapping[K, T]]], Callable[[Collection[K]], dict[K, T]]]:
    """Keep each value of a function that reads many at once, and ask it only for the others."""

    def decorate(
        function: Callable[[Collection[K]], Mapping[K, T]],
    ) -> Callable[[Collection[K]], dict[K, T]]:
        kept: Callable[[], dict[K, T | None]] = cached(version)(dict)

        @wraps(function)
        def cached_call(names: Collection[K]) -> dict[K, T]:
            known = kept()
            if unread := [name for name in names if name not in known]:
                known.update({**dict.fromkeys(unread), **function(unread)})
            return {name: value for name in names if (value := known[name]) is not None}

        return cached_call

    return decorate


def memoized(function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
    """Keep a function's last few results until `memoizing` ends, or something is written."""

    def make() -> Callable[..., T]:
        return lru_cache(maxsize=_MAX_MEMOIZED)(function)

    @wraps(function)
    def memoized_call(*arguments: *Arguments) -> T:
        return function(*arguments) if _thread.writing else _memoized(make)(*arguments)

    return memoized_call


def key(version: Version = Version.STATUS) -> Hashable:
    """Return a value that changes when this version, or one above it, is raised."""
    has_drafts = _thread.written and min(_thread.written) <= version
    return _memoized(_read_versions)[: version + 1], _thread.draft if has_drafts else ""


@contextmanager
def memoizing() -> Iterator[None]:
    """Read the versions once for a whole request or report, and again only after it writes."""
    outer = _thread.memo
    _thread.memo = {} if outer is None else outer
    try:
        yield
    finally:
        _thread.memo = outer


@contextmanager
def writing(version: Version) -> Iterator[None]:
    """Change what a version stands for. It is raised when the outermost `atomic` commits."""
    with atomic() as written:
        written.add(version)
        outer, _thread.writing = _thread.writing, (*_thread.writing, version)
        try:
            yield
        finally:
            _thread.writing = outer


@contextmanager
def atomic() -> Iterator[set[Version]]:
    """Run a transaction that may have `writing` blocks in it. Use this in place of Django's."""
    outer = _thread.written
    written = _thread.written = set() if outer is None else outer
    _start_afresh()
    try:
        with transaction.atomic():
            yield written
            if outer is None and written and not transaction.get_rollback():
                _raise(min(written))
    finally:
        _thread.written = outer
        _start_afresh()


def _raise(version: Version) -> None:
    """Lock one row as the transaction's last step, so that writers neither queue nor deadlock."""
    if connection.vendor == "postgresql":
        connection.check_constraints()  # or COMMIT would, and might wait for another writer's row
    with connection.cursor() as cursor:
        cursor.execute(_RAISE, [_MARKERS[version], uuid4().hex])


def _read_versions() -> tuple[str | None, ...]:
    with connection.cursor() as cursor:
        cursor.execute(_READ, _MARKERS)
        return tuple(map(dict(cursor.fetchall()).get, _MARKERS))


def _start_afresh() -> None:
    _thread.draft = uuid4().hex
    if _thread.memo:
        _thread.memo.clear()


def _memoized(function: Callable[[], T]) -> T:
    if (memo := _thread.memo) is None:
        return function()
    if function not in memo:
        memo[function] = function()
    value: T = memo[function]
    return value
