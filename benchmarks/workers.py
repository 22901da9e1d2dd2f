"""Time a first sync of four slow sources, by one Celery worker and by two."""

import time
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

import psycopg
from django.conf import settings

from benchmarks.measuring import print_table, timed
from tests.commands.installation import Installation
from tests.fakehub import FakeHub
from tests.gitserver import serving_git
from tests.invented import at
from tests.servers import PostgreSQL, Redis, wait_until
from tests.sync.polling import TOKEN, pulls

_GIT_SECONDS = 7  # to answer; a first poll asks twice
_GITHUB_SECONDS = 1.5  # which makes its first sync about as long as each of theirs


def run(_: Namespace) -> None:
    folder = settings.SIGTRACK.data_dir
    seconds = {count: _first_sync(folder / str(count), count) for count in (1, 2)}
    rows = [
        {"Workers": str(count), "Seconds": f"{each:.1f}", "Share": f"{each / seconds[1]:.0%}"}
        for count, each in seconds.items()
    ]
    print_table("Three slow git servers and a slow GitHub; each worker has one process", rows)


def _first_sync(folder: Path, workers: int) -> float:
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        hub = stack.enter_context(FakeHub(now=at("2021-07-01")))
        hub.replace(pulls(100))
        hub.before_request = lambda: time.sleep(_GITHUB_SECONDS)
        variables = stack.enter_context(serving_git(folder, lambda: time.sleep(_GIT_SECONDS))) | {
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            "GITHUB_API_URL": hub.url,
            "GITHUB_TOKEN": TOKEN,
        }
        for number in range(workers):
            machine = Installation(folder / f"worker-{number}", **variables)
            stack.enter_context(machine.running("worker", "--concurrency", "1"))
            wait_until(lambda log=machine.log: "starting" in log.read_text())
        stack.enter_context(Installation(folder / "beat", **variables).running("beat"))
        wait_until((folder / "beat" / "beat-tick").exists)
        with timed() as timing, psycopg.connect(postgres.url, autocommit=True) as connection:
            unread = "SELECT 1 FROM store_source WHERE last_success_at IS NULL"
            wait_until(lambda: not connection.execute(unread).fetchone(), seconds=300)
    return timing.wall
