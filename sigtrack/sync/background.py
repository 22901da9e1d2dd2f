"""Polling inside the web process, for when there is no Celery."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from django.db import close_old_connections

from sigtrack import clock
from sigtrack.sync.runner import run_for
from sigtrack.sync.sources import POLLED_KINDS, register

_BUSY_SECONDS = 60
_IDLE_SECONDS = 1
_RECOVERY_SECONDS = 10

logger = logging.getLogger(__name__)


def start(chores: Callable[[], None], every_seconds: int) -> None:
    """The threads die with the process. A step commits whole or not at all, so that is safe."""
    for kind in POLLED_KINDS:
        register(kind, clock.now(), is_server=True)
        _repeat(f"poll-{kind}", partial(run_for, kind, _BUSY_SECONDS), _IDLE_SECONDS)
    _repeat("chores", chores, every_seconds)


def _repeat(name: str, work: Callable[[], bool | None], rest_seconds: int) -> None:
    """`work` says whether there is more to do at once."""

    def loop() -> None:
        while True:
            try:
                close_old_connections()
                if not work():
                    time.sleep(rest_seconds)
            except Exception:
                logger.exception("The background work %s failed", name)
                time.sleep(_RECOVERY_SECONDS)

    threading.Thread(target=loop, name=name, daemon=True).start()
