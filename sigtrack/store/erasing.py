"""Taking an entry's erased text out of everything that was made from it."""

from django.db import connection, transaction

from sigtrack.domain.erasure import Erasure
from sigtrack.store import meeting_reports
from sigtrack.store.cache import Version, writing
from sigtrack.store.models import OutboxMessage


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
    transaction.on_commit(_empty_log)


def _empty_log() -> None:
    """Drop the earlier versions of pages that SQLite keeps beside its file."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
