"""Time every page at random moments, before and after the closed history grows tenfold."""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from random import Random
from statistics import median

from django.core.cache import caches
from django.db import connection
from django.test import Client

from benchmarks import project
from benchmarks.measuring import percentile, print_table, seconds_to_count, timed
from benchmarks.replay import seconds_to_replay
from benchmarks.scratch import second_database, use_database
from sigtrack.domain.items import State
from sigtrack.domain.times import format_instant
from sigtrack.store import models

# A page is measured once it is listed here.
PAGES = {
    "Meeting": "/sig/{sig}/",
    "Triage": "/sig/{sig}/triage/",
    "Queues": "/sig/{sig}/queues/",
    "KEPs": "/sig/{sig}/keps/",
    "Plan": "/sig/{sig}/plan/",
    "PRR": "/sig/all/prr/",
    "API review": "/sig/{sig}/api-review/",
    "Reviewers": "/sig/{sig}/reviewers/",
    "Burndown": "/sig/{sig}/burndown/",
    "Retro": "/sig/{sig}/retro/",
    "Trends": "/sig/{sig}/trends/",
    "One KEP": "/keps/{kep}/",
    "One person": "/people/{person}/",
    "Compare SIGs": "/sigs/",
    "Triage, all SIGs": "/sig/all/triage/",
    "Search": "/search/suggestions/?q={words}",
    "Search, no match": "/search/suggestions/?q=no+such+words",
}
# The KEP exists at every moment that is asked about.
DEMO = {"sig": "node", "kep": "7912", "person": "lucia_ferrante", "words": "kubelet+restart"}
_REPEATS = 300


@dataclass(frozen=True)
class Sample:
    seconds: float
    queries: int
    yardstick: float  # how fast the machine was just afterwards

    @property
    def work(self) -> float:
        """Return a time that does not depend on how fast the machine was just then."""
        return self.seconds / self.yardstick


def run(options: Namespace) -> None:
    project.fill(options.seed, options.items)
    moments = random_moments(Random(options.seed), options.samples)
    pages = addresses(DEMO, moments)
    replay, small_size = seconds_to_replay("node", moments[0]), _size()
    _repeated(PAGES["Meeting"].format(**DEMO))
    with second_database() as (small, large):
        settle(small)
        use_database(large)
        project.multiply_closed_history(options.seed)
        settle(large)
        large_size = _size()
        # Page by page, so that a machine's changing speed touches both sizes alike.
        rows = [
            _row(name, _measure(small, paths), _measure(large, paths), replay)
            for name, paths in pages.items()
        ]
    print_table(
        f"Uncached pages in ms, on {small_size} and then on {large_size}. "
        f"Replaying every event takes {replay:.1f} s.",
        rows,
    )


def random_moments(
    random: Random, count: int, start: datetime = project.START, end: datetime = project.NOW
) -> list[datetime]:
    return [start + (end - start) * random.random() for _ in range(count)]


def addresses(names: dict[str, str], moments: list[datetime]) -> dict[str, list[str]]:
    """Return each page's address at each moment."""
    return {
        page: [
            f"{path.format(**names)}{'&' if '?' in path else '?'}as_of={format_instant(at)}"
            for at in moments
        ]
        for page, path in PAGES.items()
    }


def _size() -> str:
    items = models.Item.objects
    opened, events = items.filter(state=State.OPEN).count(), models.Event.objects.count()
    return f"{items.count():,} items ({opened:,} open, {events:,} events)"


def _row(name: str, small: list[Sample], large: list[Sample], replay: float) -> dict[str, str]:
    p50, p95 = (percentile((sample.seconds for sample in small), rank) for rank in (50, 95))
    growth = median(b.work / a.work for a, b in zip(small, large, strict=True))
    return {
        "Page": name,
        "p50": f"{p50 * 1000:.0f}",
        "p95": f"{p95 * 1000:.0f}",
        "Faster than replay": f"{replay / p50:.0f}x",
        "At 10x history": f"{growth:.2f}x",
        "Most queries": " / ".join(str(max(s.queries for s in run)) for run in (small, large)),
    }


def settle(database: str) -> None:
    use_database(database)
    if connection.vendor == "postgresql":  # autovacuum would, at a moment of its own choosing
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    os.sync()  # or writing the copy back would slow the first page


def _measure(database: str, paths: list[str]) -> list[Sample]:
    use_database(database)
    client = Client(headers={"host": "localhost"})
    view(client, paths[-1])  # imports, templates and the connection load once
    return [view(client, path) for path in paths]


def view(client: Client, url: str) -> Sample:
    queries = 0

    # Django's own log of queries would add a tenth to the time.
    def counted(execute: Callable[..., object], *arguments: object) -> object:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    with connection.execute_wrapper(counted), timed() as timing:
        response = client.get(url)
    if response.status_code != 200:
        raise SystemExit(f"{url} answered {response.status_code}.")
    return Sample(timing.wall, queries, seconds_to_count())


def _repeated(path: str) -> None:
    client, cache = Client(headers={"host": "localhost"}), caches["pages"]
    cache.default_timeout = 600
    seconds: dict[str, list[float]] = {path: [], "/healthz": []}
    for _ in range(_REPEATS):
        for each, times in seconds.items():
            with timed() as timing:
                client.get(each)
            times.append(timing.wall)
    cache.default_timeout = 0
    rows = [{"Path": each, "p50": f"{median(times) * 1000:.2f}"} for each, times in seconds.items()]
    print_table("A repeated view in ms", rows)
