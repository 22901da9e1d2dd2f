"""Time many people reading at once, from a real server in the middle of its backfill."""

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from random import Random

import requests
from django.conf import settings

from benchmarks.measuring import percentile, print_table
from benchmarks.pages import DEMO, PAGES
from benchmarks.polling import polling_installation
from benchmarks.project import NOW, recent_items
from sigtrack.sources.archive.records import to_json
from tests.fakehub import FakeHub
from tests.servers import wait_until

_VIEWERS = 50
_VIEWS_EACH = 6
_ITEMS = 3_000
_PATHS = [path.format(**DEMO) for path in PAGES.values() if path.startswith("/sig/{sig}/")]


def run(options: Namespace) -> None:
    records = map(to_json, recent_items(Random(options.seed), _ITEMS, 1))
    with FakeHub(list(records), NOW) as hub:
        installation = polling_installation(settings.SIGTRACK.data_dir / "served", hub)
        with installation.serving() as url, ThreadPoolExecutor(_VIEWERS) as pool:
            wait_until(lambda: hub.requests > 30)
            before = hub.requests
            urls = (url + _PATHS[n % len(_PATHS)] for n in range(_VIEWERS * _VIEWS_EACH))
            answers = list(pool.map(lambda page: requests.get(page, timeout=120), urls))
            during = hub.requests - before
            is_syncing = "Syncing" in requests.get(f"{url}/status/", timeout=120).text
    seconds = [answer.elapsed.total_seconds() for answer in answers]
    row = {
        "Views": str(len(answers)),
        "Errors": str(sum(not answer.ok for answer in answers)),
        "p50 s": f"{percentile(seconds, 50):.1f}",
        "p95 s": f"{percentile(seconds, 95):.1f}",
        "Sync requests meanwhile": str(during),
        "Still syncing": "yes" if is_syncing else "no",
    }
    print_table(f"{_VIEWERS} viewers during a backfill of {_ITEMS:,} items, on SQLite", [row])
