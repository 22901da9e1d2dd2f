"""Write many rows at once, where the ORM's work on each would be most of the time."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connections, models, router

_AS_THEY_ARE = (models.IntegerField, models.BooleanField, models.ForeignKey)


def insert(model: type[models.Model], rows: Iterable[Mapping[str, Any]]) -> None:
    """Insert rows, each of which has every field but the primary key, by attribute name."""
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


def analyze() -> None:
    """Tell PostgreSQL's planner of the new rows, so that the next report need not be slow.

    Until autovacuum comes round, it plans as for the tables before the load.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "postgresql":
        tables = (model._meta.db_table for model in apps.get_app_config("store").get_models())
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}")
