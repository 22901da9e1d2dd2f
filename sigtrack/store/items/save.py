"""Save items, and read them back whole."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from itertools import islice
from typing import TypeVar

from django.db.models import Prefetch, QuerySet
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from sigtrack.domain.items import Item, Ref
from sigtrack.store import models
from sigtrack.store.cache import Version, atomic, writing
from sigtrack.store.items.bulk import insert
from sigtrack.store.items.derive import derive

BATCH_SIZE = 200

_ITEM = TypeAdapter(Item)
_FIELDS = [field.name for field in fields(Item) if field.name != "events"]
_EVENT_FIELDS = ["at", "type", "actor", "subject", "text"]

T = TypeVar("T")


def batched(values: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    iterator = iter(values)
    while batch := list(islice(iterator, size)):
        yield batch


@atomic()
def save_items(items: Sequence[Item], fetched_at: datetime | None = None) -> int:
    """Store what is newer than the copy we hold, and return how many items changed.

    `fetched_at` says that the items come straight from GitHub, and when.
    """
    rows = _lock_rows(item.ref for item in items)
    changed: dict[Ref, Item] = {}
    for item in items:
        digest = hashlib.sha256(_ITEM.dump_json(item)).hexdigest()
        row = rows.get(item.ref)
        if row is None:
            row = rows[item.ref] = models.Item()
        elif row.digest == digest or not _supersedes(item, row, changed, fetched_at):
            continue
        for name in _FIELDS:
            setattr(row, name, getattr(item, name))
        row.earlier_bodies = to_jsonable_python(item.earlier_bodies)
        row.digest, row.fetched_at = digest, fetched_at
        changed[item.ref] = item
    if changed:
        _write(changed, rows)
    if fetched_at:  # which no report reads
        confirmed = [rows[i.ref].pk for i in items if rows[i.ref].updated_at == i.updated_at]
        models.Item.objects.filter(pk__in=confirmed).update(fetched_at=fetched_at)
    return len(changed)


@writing(Version.DATA)
def _write(changed: Mapping[Ref, Item], rows: Mapping[Ref, models.Item]) -> None:
    replaced = [rows[ref] for ref in changed if rows[ref].pk]
    for row in replaced:
        row.save()
    models.Event.objects.filter(item__in=replaced).delete()
    models.Item.objects.bulk_create(rows[ref] for ref in changed if not rows[ref].pk)
    events = (
        {"item_id": rows[ref].pk, "position": position}
        | {name: getattr(event, name) for name in _EVENT_FIELDS}
        for ref, item in changed.items()
        for position, event in enumerate(item.events)
    )
    insert(models.Event, events)
    derive({rows[ref].pk: item for ref, item in changed.items()})


def read_items(rows: QuerySet[models.Item]) -> Iterator[Item]:
    return (item for _, item in read_with_keys(rows))


def read_with_keys(rows: QuerySet[models.Item]) -> Iterator[tuple[int, Item]]:
    timeline = Prefetch("events", models.Event.objects.order_by("position"))
    for row in rows.prefetch_related(timeline).iterator(BATCH_SIZE):
        events = [{name: getattr(e, name) for name in _EVENT_FIELDS} for e in row.events.all()]
        values = {name: getattr(row, name) for name in _FIELDS}
        yield row.pk, _ITEM.validate_python(values | {"events": events})


def _lock_rows(refs: Iterable[Ref]) -> dict[Ref, models.Item]:
    wanted = set(refs)
    rows = models.Item.objects.select_for_update().filter(
        repo__in={ref.repo for ref in wanted}, number__in={ref.number for ref in wanted}
    )
    return {Ref(row.repo, row.number): row for row in rows.order_by("pk")}


def _supersedes(
    item: Item, row: models.Item, unsaved: dict[Ref, Item], fetched_at: datetime | None
) -> bool:
    if item.updated_at != row.updated_at:
        return item.updated_at > row.updated_at
    # Some changes leave `updated_at` alone. GitHub's word settles those; among archives, a copy
    # with more of the timeline does.
    if fetched_at:
        return True
    if item.gone_at:  # unless GitHub has served it since
        return not row.gone_at and item.gone_at >= (row.fetched_at or item.gone_at)
    held = len(unsaved[item.ref].events) if item.ref in unsaved else row.events.count()
    return not row.gone_at and len(item.events) > held
