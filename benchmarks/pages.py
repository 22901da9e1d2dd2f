"""Every page, uncached, at random moments, before and after the closed history grows."""

from argparse import Namespace
from datetime import datetime
from random import Random

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks import project
from benchmarks.invented import world
from benchmarks.measuring import Timing, percentile, print_table, timed
from sigtrack.demo.cycles import DAY
from sigtrack.domain.items import State
from sigtrack.domain.times import format_instant
from sigtrack.store import models

# A page is measured once it is listed here. {kep} exists at every moment asked about.
PAGES = {
    "Meeting": "/sig/node/",
    "Triage": "/sig/node/triage/",
    "Queues": "/sig/node/queues/",
    "API review": "/sig/node/api-review/",
    "Reviewers": "/sig/node/reviewers/",
    "Compare SIGs": "/sigs/",
    "Burndown": "/sig/node/burndown/",
    "KEPs": "/sig/node/keps/",
    "Retro": "/sig/node/retro/",
    "One KEP": "/keps/{kep}/",
    "Status": "/status/",
    "Triage, all SIGs": "/sig/all/triage/",
}
_EARLIEST = world.NOW - 730 * DAY


def run(options: Namespace) -> None:
    keps = project.fill(options.seed, options.items)
    kep = next(kep for kep in keps if kep.stages["alpha"].start < _EARLIEST)
    paths = {name: path.format(kep=kep.number) for name, path in PAGES.items()}
    random = Random(options.seed)
    moments = [
        _EARLIEST + (world.NOW - _EARLIEST) * random.random() for _ in range(options.samples)
    ]
    _measure(paths, moments)
    project.multiply_closed_history(options.seed)
    _measure(paths, moments)


def _measure(paths: dict[str, str], moments: list[datetime]) -> None:
    if connection.vendor == "postgresql":  # autovacuum would, at a moment of its own choosing
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    items = models.Item.objects
    title = (
        f"Pages in ms: {items.count():,} items, {items.filter(state=State.OPEN).count():,} open, "
        f"{models.Event.objects.count():,} events"
    )
    print_table(title, [_row(name, path, moments) for name, path in paths.items()])


def _row(name: str, path: str, moments: list[datetime]) -> dict[str, str]:
    client = Client(headers={"host": "localhost"})
    _view(client, path, world.NOW)  # imports and templates load once in a server's life
    timings, queries, sizes = zip(*(_view(client, path, at) for at in moments), strict=True)
    row = {"Page": name}
    for label, clock in (("", "wall"), ("CPU ", "cpu")):
        for rank in (50, 95):
            seconds = percentile((getattr(timing, clock) for timing in timings), rank)
            row[f"{label}p{rank}"] = f"{seconds * 1000:.0f}"
    return row | {"Queries": str(max(queries)), "kB": f"{percentile(sizes, 50) / 1000:.0f}"}


def _view(client: Client, path: str, as_of: datetime) -> tuple[Timing, int, int]:
    with CaptureQueriesContext(connection) as queries, timed() as timing:
        response = client.get(path, {"as_of": format_instant(as_of)}, follow=True)
    if response.status_code != 200:
        raise SystemExit(f"{path} as of {as_of} answered {response.status_code}.")
    return timing, len(queries), len(response.content)
