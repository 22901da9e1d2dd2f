"""What runs by the clock, besides polling. Each chore knows by itself whether it is due."""

import logging
from collections.abc import Callable
from datetime import datetime

from sigtrack.exports.keeping import store_due_reports
from sigtrack.notify.delivery import send_messages
from sigtrack.notify.schedule import queue_messages
from sigtrack.reports.keps.backtest import refresh_backtest_daily
from sigtrack.sync import leases

TICK_SECONDS = 15

CHORES: tuple[Callable[[datetime], object], ...] = (
    store_due_reports,
    refresh_backtest_daily,
    queue_messages,
    send_messages,
)

logger = logging.getLogger(__name__)


def run_chores(now: datetime) -> None:
    with leases.acquire("chores") as lease:
        for chore in CHORES if lease else ():
            try:
                chore(now)
            except Exception:  # one must not stop the others
                logger.exception("The chore %s failed", chore.__name__)
