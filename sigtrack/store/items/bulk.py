"""Write many rows at once, where the ORM's work on each would be most of the time."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import connections, models, router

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
