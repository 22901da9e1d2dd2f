"""Writing and reading many rows, where the ORM's work on each would be most of the time."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connections, models, router

_AS_THEY_ARE = (models.IntegerField, models.BooleanField, models.ForeignKey)


def insert(model: type[models.Model], rows: Iterable[Mapping[str, Any]]) -> None:
    """Each row has every field but the primary key, by its attribute's name."""
    connection = connections[router.db_for_write(model)]
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    is_plain = [isinstance(f, _AS_THEY_ARE) or type(f) is models.TextField for f in fields]
    values = [
        [
            row[field.attname] if plain else field.get_db_prep_save(row[field.attname], connection)
            for field, plain in zip(fields, is_plain, strict=True)
        ]
        for row in rows
    ]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks})", values
        )


def fetch(rows: models.QuerySet[Any], *columns: str) -> list[Any]:
    """As `values_list`, but as the driver gives them; `store.fields` has the conversions."""
    try:
        sql, parameters = rows.values_list(*columns).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connections[rows.db].cursor() as cursor:
        if cursor.db.vendor == "postgresql":
            _read_instants_natively(cursor.cursor)
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def _read_instants_natively(cursor: Any) -> None:
    """Django's loader sets each one's zone in Python. The connection's is UTC already."""
    from psycopg import adapters, pq  # a slow import, which SQLite's users are spared

    oid = adapters.types["timestamptz"].oid
    cursor.adapters.register_loader(oid, adapters.get_loader(oid, pq.Format.TEXT))
