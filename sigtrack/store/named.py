"""Particular items, by their references."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import Files, Ref
from sigtrack.store.models import Item, Span
from sigtrack.store.prepared import Query, prepared
from sigtrack.store.spans import AS_OF_COLUMNS, items_at
from sigtrack.store.visibility import not_hidden


def by_repo(refs: Iterable[Ref]) -> list[tuple[str, list[int]]]:
    """A query for each repository keeps one shape, and so can be prepared."""
    numbers = defaultdict(list)
    for repo, number in refs:
        numbers[repo].append(number)
    return sorted(numbers.items())


def numbered(repo: str, numbers: Collection[int]) -> QuerySet[Item]:
    return Item.objects.filter(repo=repo, number__among=numbers)


def items_as_of(refs: Iterable[Ref], as_of: datetime) -> dict[Ref, ItemAsOf]:
    """Those of the items that we hold and that existed."""
    rows = (row for repo, ns in by_repo(refs) for row in _spans(repo, numbers=ns, at=as_of))
    return {item.ref: item for item in items_at(rows, as_of)}


@prepared
def _spans(repo: str, *, numbers: Collection[int], at: datetime) -> Query:
    spans = Span.objects.filter(item__each_of=numbered(repo, numbers), start__lte=at, end__gt=at)
    return spans.values_list(*AS_OF_COLUMNS)


def held(refs: Iterable[Ref]) -> set[Ref]:
    return set(_columns(refs))


def changed_files(refs: Iterable[Ref]) -> dict[Ref, Files]:
    """Today's, whatever the date."""
    return {
        ref: Files(paths, bool(paths) and len(paths) >= (count or 0))
        for ref, (listed, count) in _columns(refs, "files", "changed_files").items()
        for paths in [tuple(json.loads(listed))]
    }


def descriptions(refs: Iterable[Ref]) -> dict[Ref, str]:
    """Today's, whatever the date."""
    return {ref: body for ref, (body,) in _columns(refs, "body").items()}


def _columns(refs: Iterable[Ref], *columns: str) -> dict[Ref, list[Any]]:
    return {
        Ref(repo, number): values
        for repo, numbers in by_repo(refs)
        for number, *values in _items(repo, columns, numbers=numbers)
    }


@prepared
def _items(repo: str, columns: tuple[str, ...], *, numbers: Collection[int]) -> Query:
    return numbered(repo, numbers).filter(not_hidden()).values_list("number", *columns)
