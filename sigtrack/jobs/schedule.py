"""`JOBS` lists every periodic job.

Each is offered a turn every few seconds, and knows whether it is due.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.notify.delivery import send_all, send_messages
from sigtrack.notify.schedule import queue_messages
from sigtrack.reports.keps.backtest import refresh_backtest
from sigtrack.reports.status.health import sync_health
from sigtrack.store import site
from sigtrack.store.items.rebuild import is_pending
from sigtrack.store.sources import read_by_other_parsers
from sigtrack.sync import leases

TICK_SECONDS = 15


def refresh_backtest_daily(now: datetime) -> None:
    """Refresh it once a day, but not during a sync, when it would see half of the evidence."""
    health, today = sync_health(now), now.date().isoformat()
    if (
        health.git.is_complete
        and not health.overall.progress
        and not read_by_other_parsers()
        and site.read_marker("backtested") != today
    ):
        site.write_marker("backtested", today)
        refresh_backtest(now)


@dataclass(frozen=True)
class Job:
    run: Callable[[datetime], object]
    is_urgent: bool = False  # it goes ahead of all other work, and does not wait for a rebuild


JOBS = {
    "store-reports": Job(store_due_reports),
    "backtest": Job(refresh_backtest_daily),
    "queue-messages": Job(queue_messages),
    "send-messages": Job(send_messages, is_urgent=True),
}


def run_once(now: datetime) -> list[str]:
    """Run every job, where nothing else will for an hour or so. Return what Slack did not take."""
    store_due_reports(now)
    refresh_backtest_daily(now)
    queue_messages(now, is_only_chance=True)
    return send_all(now)


def run_job(name: str, now: datetime) -> None:
    """Run a job under its lease. Most wait for a rebuild, as half-derived rows would mislead."""
    job = JOBS[name]
    if job.is_urgent or not is_pending():
        with leases.acquire(f"job:{name}") as lease:
            if lease:
                job.run(now)
