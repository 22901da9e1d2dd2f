"""Readies a process for rendering pages."""

import gc
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

_MAPPED_BYTES = 2**31
# A page makes tens of thousands of objects and few cycles. The default would collect every 700.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def tune_process() -> None:
    connection_created.connect(_tune_connection)
    # What is loaded by now lives for ever. Scanning it again would stall a page for 100 ms.
    import_module(settings.ROOT_URLCONF)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _tune_connection(connection: BaseDatabaseWrapper, **_: Any) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # This halves a page's queries. A sync would count the file cache as its own memory.
            cursor.execute(f"PRAGMA mmap_size={_MAPPED_BYTES}")
        else:
            # Starting workers, or compiling, takes longer than a page's queries do.
            cursor.execute("SET max_parallel_workers_per_gather = 0; SET jit = off")
