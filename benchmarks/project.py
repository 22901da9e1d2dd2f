"""Puts the invented project into the database."""

from collections.abc import Iterable
from itertools import chain
from random import Random

from django.conf import settings
from django.db import connection
from django.db.models import Max, Model

from benchmarks.invented import items, keps, owners, releases, world
from benchmarks.invented.links import Links
from benchmarks.scratch import configure, sync
from sigtrack.sources.archive import Record, write_archive
from sigtrack.store import models
from sigtrack.store.cache import Version, writing
from sigtrack.sync import archives

HISTORY_FACTOR = 10
_SHARES = 45
_UNLINKED = 10_000_000  # no KEP links to a number this high, so no answer changes


def fill(seed: int, count: int) -> list[keps.Kep]:
    """`count` items, tracking issues included, and the git sources, by the ordinary imports."""
    random, folder = Random(seed), settings.SIGTRACK.data_dir
    invented = keps.invent_keps(random)
    histories = {
        "enhancements_git": keps.enhancements_history(random, invented),
        "release_git": releases.release_history(random, invented),
        "community_git": releases.community_history(),
    }
    for name, history in histories.items():
        history.write(folder / name, world.NOW)
    configure(
        repos=(world.CODE_REPO,),
        enhancements_repo=world.ENHANCEMENTS_REPO,
        **{name: str(folder / name) for name in histories},
    )
    sync(models.Source.Kind.GIT)

    issues = [keps.tracking_issue(random, kep) for kep in invented]
    recent = items.recent_items(random, count - len(issues), first_number=HISTORY_FACTOR * count)
    links = Links(invented)
    records: Iterable[Record] = chain(
        links.citing(recent), links.listing(issues), owners.owners_files(random)
    )
    load(records)
    return invented


def multiply_closed_history(seed: int) -> None:
    """Add older closed items until there are HISTORY_FACTOR times as many items in all.

    One share is imported and the database copies it, since importing them all takes minutes.
    """
    share = models.Item.objects.count() * (HISTORY_FACTOR - 1) // _SHARES
    before = _last_id()
    load(items.old_items(Random(seed), share, _UNLINKED))
    last = _last_id()
    for copy in range(1, _SHARES):
        ids, numbers = (last - before) * copy, share * copy
        with writing(Version.DATA):
            _copy(models.Item, "id", before, last, {"id": ids, "number": numbers})
            for relation in models.Item._meta.related_objects:
                column = relation.field.column
                _copy(relation.field.model, column, before, last, {column: ids, "number": numbers})


def load(records: Iterable[Record]) -> None:
    path = settings.SIGTRACK.data_dir / "invented.jsonl"
    write_archive(path, records, "Invented for the benchmark")
    if findings := archives.load(path, world.NOW).findings:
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
