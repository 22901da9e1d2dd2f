"""Take erased text out of all that was made from it, and out of the database's files."""

import time

from django.apps import apps
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper

from sigtrack.domain.erasure import Erasure
from sigtrack.store import meeting_reports
from sigtrack.store.cache import Version, writing
from sigtrack.store.models import Notice, OutboxMessage

_MOST_SECONDS_WAITED = 180
# A writer in any of the server's databases counts, and so does a reader in ours.
_OLDER_TRANSACTIONS = """
    SELECT 1 FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND (
        age(backend_xid) > age(%(mark)s::xid)
        OR (datname = current_database() AND age(backend_xmin) > age(%(mark)s::xid))
    )
"""


@writing(Version.STATUS)
def erase(erasure: Erasure | None) -> None:
    if erasure is None:
        return
    for report in meeting_reports.stored_since(erasure.since):
        if (left := erasure.applied_to(report)) != report:
            meeting_reports.rewrite(left)
    for message in OutboxMessage.objects.filter(created_at__gte=erasure.since):
        if (payload := erasure.in_message(message.sig, message.payload)) != message.payload:
            OutboxMessage.objects.filter(pk=message.pk).update(payload=payload)
    for notice in Notice.objects.filter(at__gte=erasure.since):
        if (cleared := erasure.in_message(notice.sig, notice.message)) != notice.message:
            Notice.objects.filter(pk=notice.pk).update(message=cleared)
    transaction.on_commit(_empty_log)


def _empty_log() -> None:
    """Drop the earlier versions of pages that SQLite keeps beside its file."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def compact() -> bool:
    """Rewrite the tables and their indexes. Return False if a reader kept old pages alive.

    It cannot run inside a transaction, and others wait for it.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            if not _outlast_older_transactions(cursor):
                return False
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


def _outlast_older_transactions(cursor: CursorWrapper) -> bool:
    """Wait for them to end, since PostgreSQL keeps every deleted row that one might still see."""
    cursor.execute("SELECT pg_current_xact_id()::xid::text")
    mark = cursor.fetchone()[0]
    for _ in range(_MOST_SECONDS_WAITED):
        cursor.execute(_OLDER_TRANSACTIONS, {"mark": mark})
        if not cursor.fetchone():
            return True
        time.sleep(1)
    return False
