"""Every page at random moments, before and after the closed history grows tenfold."""

import gc
import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from random import Random
from statistics import median

from django.core.cache import caches
from django.db import connection
from django.test import Client

from benchmarks import project
from benchmarks.invented import world
from benchmarks.measuring import percentile, print_table, seconds_to_count, timed
from benchmarks.replay import seconds_to_replay
from benchmarks.scratch import second_database, use_database
from sigtrack.demo.cycles import DAY
from sigtrack.domain.items import State
from sigtrack.domain.times import format_instant
from sigtrack.management.serving import tune_process
from sigtrack.store import models, version

# A page is measured once it is listed here. {kep} exists at every moment asked about.
PAGES = {
    "Meeting": "/sig/node/",
    "Triage": "/sig/node/triage/",
    "Queues": "/sig/node/queues/",
    "KEPs": "/sig/node/keps/",
    "API review": "/sig/node/api-review/",
    "Reviewers": "/sig/node/reviewers/",
    "Burndown": "/sig/node/burndown/",
    "Retro": "/sig/node/retro/",
    "Trends": "/sig/node/trends/",
    "One KEP": "/keps/{kep}/",
    "One person": "/people/person_3/",
    "Compare SIGs": "/sigs/",
    "Triage, all SIGs": "/sig/all/triage/",
    "Search": "/search/suggestions/?q=kubelet+race",
    "Search, no match": "/search/suggestions/?q=no+such+words",
}
_EARLIEST = world.NOW - 730 * DAY
_REPEATS = 300
# A shared machine has slow spells, which would otherwise be all that a p95 shows.
_STEADY_WITHIN = 1.2
_FEWEST_STEADY = 15


@dataclass(frozen=True)
class Sample:
    seconds: float
    queries: int
    yardstick: float  # how fast the machine was just afterwards

    @property
    def work(self) -> float:
        """Comparable with a sample that was taken while the machine had another speed."""
        return self.seconds / self.yardstick


def run(options: Namespace) -> None:
    tune_process()
    keps = project.fill(options.seed, options.items)
    kep = next(kep for kep in keps if kep.stages["alpha"].start < _EARLIEST)
    paths = {name: path.format(kep=kep.number) for name, path in PAGES.items()}
    random = Random(options.seed)
    moments = [
        _EARLIEST + (world.NOW - _EARLIEST) * random.random() for _ in range(options.samples)
    ]
    replay, small_size = seconds_to_replay("node", moments[0]), _size()
    _repeated(paths["Meeting"])
    with second_database() as (small, large):
        _settle(small)
        use_database(large)
        project.multiply_closed_history(options.seed)
        _settle(large)
        large_size = _size()
        # Page by page, so that a machine's changing speed touches both sizes alike.
        runs = {
            name: (_measure(small, path, moments), _measure(large, path, moments))
            for name, path in paths.items()
        }
    yardsticks = [sample.yardstick for pair in runs.values() for run in pair for sample in run]
    steady = _STEADY_WITHIN * percentile(yardsticks, 10)
    rows = [_row(name, *pair, replay, steady) for name, pair in runs.items()]
    print_table(
        f"Uncached pages in ms, on {small_size} and then on {large_size}. "
        f"Replaying every event takes {replay:.1f} s. "
        f"The machine is steady while its yardstick is under {steady * 1000:.0f} ms.",
        rows,
    )


def _size() -> str:
    items = models.Item.objects
    opened, events = items.filter(state=State.OPEN).count(), models.Event.objects.count()
    return f"{items.count():,} items ({opened:,} open, {events:,} events)"


def _row(
    name: str, small: list[Sample], large: list[Sample], replay: float, steady: float
) -> dict[str, str]:
    calm = [b.seconds for a, b in pairwise(small) if max(a.yardstick, b.yardstick) < steady]
    (first, *small), large = small, large[1:]
    p50, p95 = (percentile((sample.seconds for sample in small), rank) for rank in (50, 95))
    growth = median(b.work / a.work for a, b in zip(small, large, strict=True))
    return {
        "Page": name,
        "p50": f"{p50 * 1000:.0f}",
        "p95": f"{p95 * 1000:.0f}",
        "p95 while steady (views)": (
            f"{percentile(calm, 95) * 1000:.0f} ({len(calm)})"
            if len(calm) >= _FEWEST_STEADY
            else "unknown"
        ),
        "First": f"{first.seconds * 1000:.0f}",
        "Faster than replay": f"{replay / p50:.0f}x",
        "At 10x history": f"{growth:.2f}x",
        "Most queries": " / ".join(str(max(s.queries for s in run)) for run in (small, large)),
    }


def _settle(database: str) -> None:
    use_database(database)
    if connection.vendor == "postgresql":  # autovacuum would, at a moment of its own choosing
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    os.sync()  # or writing the copy back would slow the first page


def _measure(database: str, path: str, moments: list[datetime]) -> list[Sample]:
    """The first is of today, with nothing held in memory."""
    use_database(database)
    client = Client(headers={"host": "localhost"})
    _view(client, path, world.NOW)  # imports, templates and the connection load once
    for held in version.TOKENS:
        version.advance_now(held)
    gc.collect()
    return [_view(client, path, at) for at in (world.NOW, *moments)]


def _view(client: Client, path: str, as_of: datetime) -> Sample:
    url = f"{path}{'&' if '?' in path else '?'}as_of={format_instant(as_of)}"
    queries = 0

    # Django's own log of queries would add a tenth to the time.
    def counted(execute: Callable[..., object], *arguments: object) -> object:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    with connection.execute_wrapper(counted), timed() as timing:
        response = client.get(url)
    if response.status_code != 200:
        raise SystemExit(f"{path} as of {as_of} answered {response.status_code}.")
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
