"""Every test's SQL is watched, so that a mistake in caching fails whichever test reaches it.

The product may write a table only inside `writing`, and a cached function may read only the tables
that its version stands for. When a test itself writes a table, the version is raised for it.
"""

import re
import sys
from functools import lru_cache
from uuid import uuid4

import pytest
from django.db import connection

from sigtrack.store import cache
from sigtrack.store.cache import Version

_GIT = "filerevision proposedrevision"
_DATA = (
    "item event span presence participant pace keplink trackingremark failureissue searchtext "
    "issueterm titleform entry card repofile gatelist repostatus citation gitref "
    "kepchange kepcitation milestone pick pickrequest mergecase"
)
_VERSIONS = dict.fromkeys(_GIT.split(), Version.GIT) | dict.fromkeys(_DATA.split(), Version.DATA)
# No page reads these two tables, or the columns that these functions write.
_WRITE = re.compile(
    r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "?store_(?!(?:lease|watch)\b)(\w+)'
)
_UNSEEN = {
    "sigtrack.notify.delivery._attempt",
    "sigtrack.store.items.save.save_items",
    "sigtrack.store.outbox.claim",
    "sigtrack.store.outbox.hook_of",
    "sigtrack.store.site.lock",
}


def install(**signal):
    wrappers = signal["connection"].execute_wrappers
    if _watch not in wrappers:
        wrappers.insert(0, _watch)


def _watch(execute, sql, params, many, context):
    result = execute(sql, params, many, context)
    if sql in (cache._READ, cache._RAISE):
        return result
    if not (write := _WRITE.match(sql)):
        _check_read(sql)
    # SQLite counts the rows of a statement that returns some only once they are fetched.
    elif context["cursor"].rowcount or "RETURNING" in sql:
        _check_write(write[1])
    return result


def _check_read(sql):
    table = _most_changing(sql)
    if table is None or _version_of(table) is Version.GIT:  # which every key holds
        return
    frame = sys._getframe()
    while frame := frame.f_back:  # not `_frames`, since this runs for nearly every query
        if frame.f_code.co_name == "cached_call" and frame.f_globals is vars(cache):
            reader = frame.f_locals
            if reader.get("version", Version.DATA) < _version_of(table):
                pytest.fail(f"{reader['function'].__name__} reads {table}, which its key lacks.")


def _check_write(table):
    version = _version_of(table)
    if any(each <= version for each in cache._thread.writing):
        return
    callers = (f"{x.f_globals.get('__name__')}.{x.f_code.co_name}" for x in _frames())
    ours = (x for x in callers if x.startswith(("sigtrack.", "tests.", "benchmarks.")))
    writer = next((x for x in ours if not x.startswith(__name__)), "")
    if not writer.startswith("sigtrack."):
        with connection.cursor() as cursor:
            cursor.execute(cache._RAISE, [cache._MARKERS[version], uuid4().hex])
        cache._start_afresh()
    elif writer not in _UNSEEN and ".migrations." not in writer:
        pytest.fail(f"{writer} writes {table} outside `writing(Version.{version.name})`.")


@lru_cache(maxsize=4096)
def _most_changing(sql):
    return max(re.findall(r'(?:FROM|JOIN) "?store_(\w+)', sql), key=_version_of, default=None)


def _version_of(table):
    return _VERSIONS.get(table, Version.STATUS)


def _frames():
    frame = sys._getframe()
    while frame := frame.f_back:
        yield frame
