"""Clearing the database's files of what was deleted from its tables."""

from django.apps import apps
from django.db import connection


def compact() -> bool:
    """Rewrite the tables and their indexes. Return False if a reader kept old pages alive.

    It cannot run inside a transaction, and others wait for it.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # A plain VACUUM leaves the bytes in place, and the planner's statistics quote values.
            for model in apps.get_app_config("store").get_models():
                cursor.execute(f"VACUUM (FULL, ANALYZE) {model._meta.db_table}")
            return True
        # The full-text index records a deletion by adding the same words once more.
        cursor.execute("INSERT INTO searchtext_index (searchtext_index) VALUES ('rebuild')")
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        is_busy = cursor.fetchone()[0]
        return not is_busy
