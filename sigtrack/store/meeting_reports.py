"""The reports that were stored before meetings."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from django.db import transaction

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.stored import Shortcomings, StoredReport
from sigtrack.store.items import visibility
from sigtrack.store.models import StoredFile


class ReportSummary(NamedTuple):
    stored_at: datetime
    shortcomings: Shortcomings


def is_better(report: StoredReport) -> bool:
    """Than what is stored for its meeting, if anything is."""
    held = meetings(report.sig).get(report.meeting_at)
    return bool(report.files) and (
        not held or report.shortcomings.are_fewer_than(held.shortcomings)
    )


@transaction.atomic
def store(report: StoredReport) -> None:
    """What is already stored gives way only to a report with fewer shortcomings."""
    if not is_better(report):
        return
    ours = report.shortcomings
    which = {"sig": report.sig, "meeting_at": report.meeting_at}
    about = {
        "stored_at": report.stored_at,
        "is_provisional": ours.is_provisional,
        "gaps": ours.gaps,
    }
    StoredFile.objects.filter(**which).delete()
    rows = [StoredFile(**which, **about, format=name, data=x) for name, x in report.files.items()]
    StoredFile.objects.bulk_create(rows, ignore_conflicts=True)


def meetings(sig: str) -> dict[datetime, ReportSummary]:
    """Newest first."""
    rows = StoredFile.objects.filter(sig=sig).order_by("-meeting_at")
    return {
        at: ReportSummary(stored_at, Shortcomings(is_provisional, stored_at > at, tuple(gaps)))
        for at, stored_at, is_provisional, gaps in rows.values_list(
            "meeting_at", "stored_at", "is_provisional", "gaps"
        )
    }


def read(sig: str, meeting_at: datetime, format_name: str) -> bytes | None:
    """Raises NotFoundError if the report holds an item of a repository that is hidden."""
    rows = StoredFile.objects.filter(sig=sig, meeting_at=meeting_at)
    for repo in visibility.hidden():
        # As an item's repository, or in its address. A gap may name it, and gives nothing away.
        mention = re.compile(
            rb'"repo":\s*"%b"|%b(#|/pull/|/issues/)' % ((re.escape(repo.encode()),) * 2)
        )
        if any(mention.search(bytes(data)) for data in rows.values_list("data", flat=True)):
            raise NotFoundError(
                "This report is withheld, since it lists a private repository's work."
            )
    row = rows.filter(format=format_name).first()
    return bytes(row.data) if row else None


def every_report() -> Iterator[StoredReport]:
    rows = StoredFile.objects.order_by("sig", "meeting_at", "format").iterator(20)
    for (sig, meeting_at), group in groupby(rows, key=lambda row: (row.sig, row.meeting_at)):
        files = list(group)
        data = {row.format: bytes(row.data) for row in files}
        yield StoredReport(sig, meeting_at, files[0].stored_at, data)
