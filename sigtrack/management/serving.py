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
    connection_created.connect(_map_into_memory)
    # What is loaded by now lives for ever. Scanning it again would stall a page for 100 ms.
    import_module(settings.ROOT_URLCONF)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _map_into_memory(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """This halves the time of a page's queries.

    It is no setting, since the system's file cache would then count as a sync's own memory.
    """
    if connection.vendor == "sqlite":
        connection.connection.execute(f"PRAGMA mmap_size={_MAPPED_BYTES}")
