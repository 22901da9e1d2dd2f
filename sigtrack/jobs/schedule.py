"""What runs by the clock, besides polling. Each chore knows by itself whether it is due."""

import logging
from collections.abc import Callable
from datetime import datetime

from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.notify.delivery import send_messages
from sigtrack.notify.schedule import queue_messages
from sigtrack.reports.keps.backtest import refresh_backtest
from sigtrack.reports.status.health import sync_health
from sigtrack.store import site
from sigtrack.store.items.rebuild import ensure_derived
from sigtrack.sync import leases

TICK_SECONDS = 15


def refresh_backtest_daily(now: datetime) -> None:
    """Not during a sync, when it would judge by half of the evidence for a day."""
    health, today = sync_health(now), now.date().isoformat()
    if (
        health.git.is_complete
        and not health.overall.progress
        and site.read_marker("backtested") != today
    ):
        site.write_marker("backtested", today)
        refresh_backtest(now)


def keep_derived(_: datetime) -> None:
    """A command with a TOML file of its own may have written by other rules."""
    ensure_derived()


CHORES: tuple[Callable[[datetime], object], ...] = (
    keep_derived,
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
