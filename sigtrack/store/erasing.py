"""Taking an entry's erased text out of everything that was made from it."""

from django.db import connection, transaction

from sigtrack.domain.erasure import Erasure
from sigtrack.store import meeting_reports
from sigtrack.store.models import OutboxMessage


def erase(erasure: Erasure | None) -> None:
    if erasure is None:
        return
    for report in meeting_reports.stored_since(erasure.since):
        if (left := erasure.applied_to(report)) != report:
            meeting_reports.rewrite(left)
    messages = OutboxMessage.objects.filter(created_at__gte=erasure.since)
    keys = [key for key, said in messages.values_list("key", "payload") if erasure.may_be_in(said)]
    # One that is still due is then written afresh.
    messages.filter(key__in=keys, state=OutboxMessage.State.QUEUED).delete()
    messages.filter(key__in=keys).update(payload={})
    transaction.on_commit(_empty_log)


def _empty_log() -> None:
    """Drop the earlier versions of pages that SQLite keeps beside its file."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
