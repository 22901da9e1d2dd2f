"""The reports that were stored before meetings."""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.stored import Shortcomings, StoredReport, repo_mention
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


@transaction.atomic
def rewrite(report: StoredReport) -> None:
    """Replace the files of a stored report, and keep what is recorded of its shortcomings."""
    rows = StoredFile.objects.filter(sig=report.sig, meeting_at=report.meeting_at)
    about = rows.values("sig", "meeting_at", "stored_at", "is_provisional", "gaps")[0]
    rows.delete()
    StoredFile.objects.bulk_create(
        StoredFile(**about, format=name, data=data) for name, data in report.files.items()
    )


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
    if _listed_in(rows, visibility.hidden()):
        raise NotFoundError("This report is withheld, since it lists a private repository's work.")
    row = rows.filter(format=format_name).first()
    return bytes(row.data) if row else None


def listed(repos: Collection[str]) -> set[str]:
    """Return those of the repositories whose work any stored report lists."""
    return _listed_in(StoredFile.objects.all(), repos)


def listing(repo: str) -> Iterator[StoredReport]:
    """Yield the reports that list the repository's work. Each may be rewritten meanwhile."""
    for sig, at in list(StoredFile.objects.values_list("sig", "meeting_at").distinct()):
        if _listed_in(rows := StoredFile.objects.filter(sig=sig, meeting_at=at), [repo]):
            yield from list(_reports(rows))


def every_report() -> Iterator[StoredReport]:
    return _reports(StoredFile.objects.all())


def _listed_in(rows: QuerySet[StoredFile], repos: Collection[str]) -> set[str]:
    sought = {repo: repo_mention(repo) for repo in repos}
    for data in rows.values_list("data", flat=True).iterator(20) if sought else ():
        text = bytes(data).decode(errors="replace")
        sought = {x: found for x, found in sought.items() if not (x in text and found.search(text))}
        if not sought:
            break
    return set(repos) - sought.keys()


def _reports(stored: QuerySet[StoredFile]) -> Iterator[StoredReport]:
    rows = stored.order_by("sig", "meeting_at", "format").iterator(20)
    for (sig, meeting_at), group in groupby(rows, key=lambda row: (row.sig, row.meeting_at)):
        files = list(group)
        data = {row.format: bytes(row.data) for row in files}
        yield StoredReport(sig, meeting_at, files[0].stored_at, data)
