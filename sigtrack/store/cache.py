"""The one way to keep something until its data changes.

    @cached(Entry)
    def every_entry() -> list[Entry]: ...

Each table has a version in the database. Every connection watches its own statements, and as it
commits gives a new version to the tables that it wrote. A writer need do nothing.
"""

import re
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, TypeVar, TypeVarTuple
from uuid import uuid4

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# A writer that is killed as it commits sets no version, so nothing is kept for longer than this.
_MAX_AGE_SECONDS = 600
_MAX_VALUES = 512  # of one function

# Leases are left out: they change every few seconds, and no report reads them.
_WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "?(store_(?!lease)\w+)')
_READ_VERSIONS = "SELECT name, value FROM store_marker WHERE name LIKE 'store%' ORDER BY name"
_SET_VERSION = (
    "INSERT INTO store_marker (name, value) VALUES (%s, %s) "
    "ON CONFLICT (name) DO UPDATE SET value = excluded.value"
)

_memo: ContextVar[dict[Hashable, Any] | None] = ContextVar("memo", default=None)


def cached(
    *models: type[Model],
) -> Callable[[Callable[[*Arguments], T]], Callable[[*Arguments], T]]:
    """Name every model that the function reads. Its result is shared between threads."""

    def decorate(function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
        @lru_cache(maxsize=1)
        def of_version(_version: Hashable) -> Callable[..., T]:
            return lru_cache(maxsize=_MAX_VALUES)(function)

        def look_up(*arguments: *Arguments) -> T:
            if connection.in_atomic_block:  # what it sees may yet be rolled back
                return function(*arguments)
            return of_version(version(*models))(*arguments)

        @wraps(function)
        def wrapper(*arguments: *Arguments) -> T:
            return _memoized(look_up, *arguments)

        return wrapper

    return decorate


def version(*models: type[Model]) -> tuple[object, ...]:
    """It changes when any of their tables does. With no models, when any table does."""
    versions = _memoized(_read_versions)
    tables = [model._meta.db_table for model in models] or versions
    return (time.monotonic() // _MAX_AGE_SECONDS, *map(versions.get, tables))


@contextmanager
def memoizing() -> Iterator[None]:
    """For one request or report, which then reads the versions once, and again after it writes."""
    outer = _memo.get()
    token = _memo.set({} if outer is None else outer)
    try:
        yield
    finally:
        _memo.reset(token)


def _memoized(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    if (memo := _memo.get()) is None:
        return function(*arguments)
    if (key := (function, arguments)) not in memo:
        memo[key] = function(*arguments)
    value: T = memo[key]
    return value


def _read_versions() -> dict[str, str]:
    with connection.cursor() as cursor:
        cursor.execute(_READ_VERSIONS)
        return dict(cursor.fetchall())


def watch_writes(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if not any(isinstance(each, _WriteWatcher) for each in connection.execute_wrappers):
        connection.execute_wrappers.insert(0, _WriteWatcher(connection))


class _WriteWatcher:
    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self._connection = connection
        self._written: set[str] = set()

    def __call__(
        self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any
    ) -> Any:
        result = execute(sql, params, many, context)
        write = _WRITE.match(sql) if sql != _SET_VERSION else None
        # SQLite counts the rows of a statement that returns some only once they are fetched.
        if write and (context["cursor"].rowcount or "RETURNING" in sql):
            self._written.add(write[1])
            if memo := _memo.get():
                memo.clear()
            # Not sooner, or writers would queue on these rows for a whole transaction.
            self._connection.on_commit(self._set_versions)
        return result

    def _set_versions(self) -> None:
        tables, self._written = sorted(self._written), set()
        if tables:
            with self._connection.cursor() as cursor:
                cursor.executemany(_SET_VERSION, [(table, uuid4().hex) for table in tables])
            if memo := _memo.get():
                memo.clear()
