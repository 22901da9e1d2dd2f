"""Put the demo's project into the database, with as much traffic as Kubernetes has."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, islice
from random import Random

from django.conf import settings
from django.db import connection
from django.db.models import Max, Model

from sigtrack.config import load_config
from sigtrack.demo.cycles import DAY
from sigtrack.demo.hub import Hub
from sigtrack.demo.people import NETWORK, NODE, STORAGE
from sigtrack.demo.topics import Topics
from sigtrack.demo.traffic import Traffic
from sigtrack.domain.items import EventType, Item
from sigtrack.sources.archive import Record, write_archive
from sigtrack.store import models
from sigtrack.store.cache import Version, writing
from sigtrack.sync import archives
from sigtrack.sync.demo import ensure_demo

NOW = datetime(2025, 6, 4, 17, tzinfo=UTC)
START = Hub(NOW).history_start
HISTORY_FACTOR = 10
UNUSED = 10_000_000  # the demo links to no number this high, so no answer changes

_VOLUMES = {NODE: 0.4, STORAGE: 1.0, NETWORK: 1.0}  # which leaves SIG Node about a fifth
_FIRST_NUMBER = 100_000  # above the demo's own
_SHARES = 45


def fill(seed: int, size: int) -> None:
    """Load the demo, and then more traffic until there are `size` items."""
    folder = str(settings.SIGTRACK.data_dir)
    settings.SIGTRACK = load_config({"SIGTRACK_DEMO": "1", "SIGTRACK_DATA_DIR": folder})
    settings.SIGTRACK.data_dir.mkdir(exist_ok=True)
    ensure_demo(NOW)
    load(recent_items(Random(seed), max(size - models.Item.objects.count(), 0), _FIRST_NUMBER))


def recent_items(random: Random, size: int, first_number: int) -> list[Item]:
    """Return items of the demo's three cycles, as they stand at NOW."""
    return _numbered((x for _ in count() for x in _traffic(random, NOW)), size, first_number)


def old_items(random: Random, size: int, first_number: int) -> list[Item]:
    """Return items that change no later answer: they closed before START, with no milestone."""
    old = (
        item
        for _ in count()
        for item in _traffic(random, START - random.randrange(1, 4000) * DAY)
        if item.closed_at and all(x.type is not EventType.MILESTONED for x in item.events)
    )
    return _numbered(old, size, first_number)


def _traffic(random: Random, now: datetime) -> list[Item]:
    hub = Hub(now)
    hub.random = random
    for team, volume in _VOLUMES.items():
        Traffic(hub, Topics(random), team, volume).play()
    items = hub.items()
    random.shuffle(items)  # so that any part of them is spread over the cycles
    return items


def _numbered(items: Iterator[Item], size: int, first_number: int) -> list[Item]:
    in_order = sorted(islice(items, size), key=lambda item: item.created_at)
    return [replace(item, number=number) for number, item in enumerate(in_order, first_number)]


def multiply_closed_history(seed: int) -> None:
    """Add older closed items until there are HISTORY_FACTOR times as many items in all.

    One share is imported and the database copies it, since importing them all takes minutes.
    """
    share = models.Item.objects.count() * (HISTORY_FACTOR - 1) // _SHARES
    before = _last_id()
    load(old_items(Random(seed), share, UNUSED))
    repeat_items(before, _SHARES - 1, share)


def repeat_items(before: int, copies: int, number_step: int) -> None:
    """Have the database copy every item whose id is above `before`, under other numbers."""
    last = _last_id()
    for copy in range(1, copies + 1):
        ids, numbers = (last - before) * copy, number_step * copy
        with writing(Version.DATA):
            _copy(models.Item, "id", before, last, {"id": ids, "number": numbers})
            for relation in models.Item._meta.related_objects:
                column = relation.field.column
                _copy(relation.field.model, column, before, last, {column: ids, "number": numbers})


def load(records: Iterable[Record]) -> None:
    path = settings.SIGTRACK.data_dir / "invented.jsonl"
    write_archive(path, records, "Invented for the benchmark")
    if findings := archives.load(path, NOW).findings:
        raise SystemExit(f"The invented archive is faulty: {findings[0]}")


def _last_id() -> int:
    return int(models.Item.objects.aggregate(last=Max("pk"))["last"])


def _copy(model: type[Model], key: str, after: int, last: int, shifts: dict[str, int]) -> None:
    """Copy the rows whose `key` is in (after, last], adding to the columns in `shifts`."""
    names = [f.column for f in model._meta.fields if not f.primary_key or f.column in shifts]
    columns = ", ".join(f'"{name}"' for name in names)
    values = ", ".join(f'"{n}" + {shifts[n]}' if n in shifts else f'"{n}"' for n in names)
    table = model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) SELECT {values} FROM {table} "
            f"WHERE {key} > {after} AND {key} <= {last}"
        )
