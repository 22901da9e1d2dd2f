"""Tokens that change whenever the data does, so that any process can tell what it may keep."""

from uuid import uuid4

from django.db import connection, transaction

from sigtrack.store.models import Marker
from sigtrack.store.reading import once_per_reading

ANYTHING = "data-version"  # that a page shows
DERIVED = "derived-version"  # of all items at once
ENTRIES = "entries-version"
FILES = "files-version"  # on the main branches
OWNERS = "owners-version"
PROPOSALS = "proposals-version"  # the files of pull requests
TRACKING = "tracking-version"  # the KEPs' tracking issues
TOKENS = (ANYTHING, DERIVED, ENTRIES, FILES, OWNERS, PROPOSALS, TRACKING)
# Every cached view asks, and building this through the ORM would take most of its time.
_MARKS = ", ".join(["%s"] * len(TOKENS))
_QUERY = f"SELECT name, value FROM {Marker._meta.db_table} WHERE name IN ({_MARKS})"


def current(of: str = ANYTHING) -> str:
    return _tokens().get(of, "")


@once_per_reading
def _tokens() -> dict[str, str]:
    with connection.cursor() as cursor:
        cursor.execute(_QUERY, TOKENS)
        return dict(cursor.fetchall())


def advance() -> None:
    """After the commit, so that writers do not queue on this row for a whole transaction."""
    transaction.on_commit(lambda: advance_now(ANYTHING))


def advance_all() -> None:
    for token in TOKENS:
        advance_now(token)


def advance_now(of: str) -> None:
    Marker.objects.bulk_create(
        [Marker(name=of, value=uuid4().hex)],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["value"],
    )
