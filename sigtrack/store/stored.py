"""The reports that were stored before meetings."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from sigtrack.domain.stored import StoredReport
from sigtrack.store import version
from sigtrack.store.models import StoredFile


def store(report: StoredReport) -> None:
    """What is already stored stays as it is."""
    when = {"sig": report.sig, "meeting_at": report.meeting_at, "stored_at": report.stored_at}
    rows = [StoredFile(**when, format=name, data=data) for name, data in report.files.items()]
    StoredFile.objects.bulk_create(rows, ignore_conflicts=True)
    version.advance()


def is_stored(sig: str, meeting_at: datetime) -> bool:
    return StoredFile.objects.filter(sig=sig, meeting_at=meeting_at).exists()


def meetings(sig: str, as_of: datetime) -> dict[datetime, datetime]:
    """When each meeting's report was stored, newest first."""
    rows = StoredFile.objects.filter(sig=sig, stored_at__lte=as_of).order_by("-meeting_at")
    return dict(rows.values_list("meeting_at", "stored_at").distinct())


def read(sig: str, meeting_at: datetime, format_name: str) -> bytes | None:
    row = StoredFile.objects.filter(sig=sig, meeting_at=meeting_at, format=format_name).first()
    return bytes(row.data) if row else None


def every_report() -> Iterator[StoredReport]:
    rows = StoredFile.objects.order_by("sig", "meeting_at", "format").iterator(20)
    for (sig, meeting_at), group in groupby(rows, key=lambda row: (row.sig, row.meeting_at)):
        files = list(group)
        data = {row.format: bytes(row.data) for row in files}
        yield StoredReport(sig, meeting_at, files[0].stored_at, data)
