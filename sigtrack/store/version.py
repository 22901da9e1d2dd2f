"""A token that changes whenever something that a page shows does, in any process."""

from uuid import uuid4

from django.db import connection, transaction

from sigtrack.store.models import Marker

_NAME = "data-version"
# Every cached view asks, and building this through the ORM would take most of its time.
_QUERY = f"SELECT value FROM {Marker._meta.db_table} WHERE name = %s"


def current() -> str:
    with connection.cursor() as cursor:
        cursor.execute(_QUERY, [_NAME])
        row = cursor.fetchone()
    return str(row[0]) if row else ""


def advance() -> None:
    """After the commit, so that writers do not queue on this row for a whole transaction."""
    transaction.on_commit(_write)


def _write() -> None:
    Marker.objects.bulk_create(
        [Marker(name=_NAME, value=uuid4().hex)],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["value"],
    )
