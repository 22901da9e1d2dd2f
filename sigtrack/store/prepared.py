"""Queries that pages make all the time. The ORM takes longer to write one than it takes to run.

    @prepared
    def _titles(repo: str, *, since: datetime, numbers: Collection[int]) -> Query:
        rows = Item.objects.filter(repo=repo, created_at__gt=since, number__among=numbers)
        return rows.values_list("title")

The SQL is written once for each choice of positional arguments. Keyword arguments are instants or
collections of numbers. They become its parameters, so the function may only pass them to lookups
or to `computed`.
"""

from collections.abc import Callable, Hashable, Mapping
from datetime import datetime
from functools import lru_cache, wraps
from operator import itemgetter
from typing import Any, ParamSpec

from django.db import connection
from django.db.models import Expression, QuerySet

from sigtrack.store.fields import InstantField
from sigtrack.store.lookups import number_list

P = ParamSpec("P")
Query = QuerySet[Any, Any]

_INSTANT: "InstantField[Any, Any]" = InstantField()


class _Slot(Expression):
    """Stands for a value that the keyword arguments give, and takes its place as a parameter."""

    def __init__(self, read: Callable[[Mapping[str, Any]], Any]) -> None:
        super().__init__(_INSTANT)
        self.read = read

    def as_sql(self, compiler: object, connection: object) -> Any:
        return "%s", [self]


def prepared(build: Callable[P, Query]) -> Callable[P, list[Any]]:
    """Rows come as the driver gives them; `store.fields` has the conversions."""
    trace: Callable[..., Query] = build

    @lru_cache(maxsize=256)
    def written(shape: tuple[Hashable, ...], names: tuple[str, ...]) -> tuple[str, Any]:
        return trace(
            *shape, **{name: _Slot(itemgetter(name)) for name in names}
        ).query.sql_with_params()

    @wraps(build)
    def run(*shape: P.args, **values: P.kwargs) -> list[Any]:
        sql, slots = written(shape, tuple(values))
        parameters = [_parameter(x.read(values)) if isinstance(x, _Slot) else x for x in slots]
        with connection.cursor() as cursor:
            if cursor.db.vendor == "postgresql":
                _read_instants_natively(cursor.cursor)
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    return run


def computed(function: Callable[..., object], *arguments: Any) -> Any:
    """A function of keyword arguments, to be worked out each time that the query runs."""
    return _Slot(lambda values: function(*(each.read(values) for each in arguments)))


def _parameter(value: Any) -> datetime | str | None:
    if isinstance(value, datetime):
        return _INSTANT.get_db_prep_value(value, connection)
    return number_list(value, connection)


def _read_instants_natively(cursor: Any) -> None:
    """Django's loader sets each one's zone in Python. The connection's is UTC already."""
    from psycopg import adapters, pq  # a slow import, which SQLite's users are spared

    oid = adapters.types["timestamptz"].oid
    cursor.adapters.register_loader(oid, adapters.get_loader(oid, pq.Format.TEXT))
