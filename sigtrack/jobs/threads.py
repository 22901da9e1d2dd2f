"""Do Celery's work in threads of the web process, for when there is no Redis.

The threads die with the process. A step commits whole or not at all, so that is safe.
"""

import logging
import time
from collections.abc import Callable
from functools import partial
from threading import Thread

from django.db import close_old_connections, connection

from sigtrack import clock
from sigtrack.jobs.schedule import JOBS, TICK_SECONDS, run_job
from sigtrack.store.items.rebuild import DERIVING, ensure_derived
from sigtrack.sync import runner
from sigtrack.sync.kinds import lease_name
from sigtrack.sync.sources import register_as_server

_POLL_TICK_SECONDS = 1
_RECOVERY_SECONDS = 10

logger = logging.getLogger(__name__)
_pollers: dict[str, Thread] = {}  # by lease


def start() -> None:
    register_as_server(clock.now())
    _repeat("dispatch", _dispatch, _POLL_TICK_SECONDS)
    _repeat("rebuild", ensure_derived, TICK_SECONDS)
    for name in JOBS:
        _repeat(name, partial(_run_job, name), TICK_SECONDS)


def derive() -> None:
    """Bring the derived rows up to date in the background, trying again after any failure."""

    def work() -> None:
        ensure_derived()
        connection.close()
        DERIVING.clear()

    DERIVING.set()
    _repeat("derive", work, 0, goes_on=DERIVING.is_set)


def _run_job(name: str) -> None:
    run_job(name, clock.now())


def _dispatch() -> None:
    for source in runner.first_in_line(clock.now()):
        name = lease_name(source)
        if name not in _pollers or not _pollers[name].is_alive():
            _pollers[name] = Thread(target=_poll, args=[source.pk], name=name, daemon=True)
            _pollers[name].start()


def _poll(source_id: int | None) -> None:
    try:
        while source_id:
            source_id = runner.poll(source_id)
    except Exception:
        logger.exception("A poll failed")
        time.sleep(_RECOVERY_SECONDS)
    finally:
        connection.close()


def _repeat(
    name: str,
    work: Callable[[], None],
    rest_seconds: int,
    goes_on: Callable[[], bool] = lambda: True,
) -> None:
    def loop() -> None:
        while goes_on():
            try:
                close_old_connections()
                work()
            except Exception:
                logger.exception("The background work %s failed", name)
                time.sleep(_RECOVERY_SECONDS)
            time.sleep(rest_seconds)

    Thread(target=loop, name=name, daemon=True).start()
