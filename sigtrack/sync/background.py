"""Polling inside the web process, for when there is no Celery."""

import logging
import threading
import time

from django.db import close_old_connections

from sigtrack import clock
from sigtrack.store.models import Source
from sigtrack.sync.runner import run_for
from sigtrack.sync.sources import POLLED_KINDS, register

_BUSY_SECONDS = 60
_IDLE_SECONDS = 1
_RECOVERY_SECONDS = 10

logger = logging.getLogger(__name__)


def start() -> None:
    """The threads die with the process. A step commits whole or not at all, so that is safe."""
    for kind in POLLED_KINDS:
        register(kind, clock.now())
        threading.Thread(target=_poll, args=(kind,), name=f"poll-{kind}", daemon=True).start()


def _poll(kind: Source.Kind) -> None:
    while True:
        try:
            close_old_connections()
            if not run_for(kind, _BUSY_SECONDS):
                time.sleep(_IDLE_SECONDS)
        except Exception:
            logger.exception("Polling %s sources failed", kind)
            time.sleep(_RECOVERY_SECONDS)
