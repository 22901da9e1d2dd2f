"""Keep the reports that were stored before meetings."""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.stored import Shortcomings, StoredReport, repo_mention
from sigtrack.store.cache import Version, atomic, writing
from sigtrack.store.items import visibility
from sigtrack.store.models import StoredFile

_WHICH = ("sig", "meeting", "meeting_at")


class ReportSummary(NamedTuple):
    sig: str
    meeting: str | None  # its key, unless it is the main one
    meeting_at: datetime
    stored_at: datetime
    shortcomings: Shortcomings


def is_better(report: StoredReport) -> bool:
    """Tell whether it is better than what is stored for its meeting, if anything is."""
    held = next(iter(_summaries(_rows_of(report))), None)
    return bool(report.files) and (
        not held or report.shortcomings.are_fewer_than(held.shortcomings)
    )


@atomic()
def store(report: StoredReport) -> None:
    """Store a report, unless its meeting has one with no more shortcomings."""
    if is_better(report):
        _write(report, report.shortcomings)


@atomic()
def rewrite(report: StoredReport) -> None:
    """Replace the files of a stored report, and keep what is recorded of its shortcomings."""
    _write(report, _summaries(_rows_of(report))[0].shortcomings)


def summaries(sig: str) -> list[ReportSummary]:
    """Return those of all a SIG's meetings, newest first."""
    return _summaries(StoredFile.objects.filter(sig=sig))


def read(report: ReportSummary, format_name: str) -> bytes | None:
    """Return one format's file. Raise NotFoundError if the report lists a hidden repository."""
    if _listed_in(rows := _rows_of(report), visibility.hidden()):
        raise NotFoundError("This report is withheld, since it lists a private repository's work.")
    row = rows.filter(format=format_name).first()
    return bytes(row.data) if row else None


def listed(repos: Collection[str]) -> set[str]:
    """Return those of the repositories whose work any stored report lists."""
    return _listed_in(StoredFile.objects.all(), repos)


def listing(repo: str) -> Iterator[StoredReport]:
    """Yield the reports that list the repository's work. Each may be rewritten meanwhile."""
    for rows in map(_rows_of, _summaries(StoredFile.objects.all())):
        if _listed_in(rows, [repo]):
            yield from list(_reports(rows))


def stored_since(moment: datetime) -> Iterator[StoredReport]:
    """Yield the reports that were stored from then on. Each may be rewritten meanwhile."""
    for summary in _summaries(StoredFile.objects.filter(stored_at__gte=moment)):
        yield from list(_reports(_rows_of(summary)))


def every_report() -> Iterator[StoredReport]:
    return _reports(StoredFile.objects.all())


def _rows_of(report: StoredReport | ReportSummary) -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(
        sig=report.sig, meeting=report.meeting or "", meeting_at=report.meeting_at
    )


@writing(Version.STATUS)
def _write(report: StoredReport, shortcomings: Shortcomings) -> None:
    about = {
        "sig": report.sig,
        "meeting": report.meeting or "",
        "meeting_at": report.meeting_at,
        "stored_at": report.stored_at,
        "is_provisional": shortcomings.is_provisional,
        "gaps": shortcomings.gaps,
    }
    _rows_of(report).delete()
    rows = [StoredFile(**about, format=name, data=data) for name, data in report.files.items()]
    StoredFile.objects.bulk_create(rows, ignore_conflicts=True)


def _summaries(stored: QuerySet[StoredFile]) -> list[ReportSummary]:
    rows = stored.order_by("-meeting_at").values_list(
        *_WHICH, "stored_at", "is_provisional", "gaps"
    )
    found = (
        ReportSummary(
            sig,
            key or None,
            at,
            stored_at,
            Shortcomings(is_provisional, stored_at > at, tuple(gaps)),
        )
        for sig, key, at, stored_at, is_provisional, gaps in rows
    )
    return list(dict.fromkeys(found))


def _listed_in(rows: QuerySet[StoredFile], repos: Collection[str]) -> set[str]:
    sought = {repo: repo_mention(repo) for repo in repos}
    for data in rows.values_list("data", flat=True).iterator(20) if sought else ():
        text = bytes(data).decode(errors="replace")
        sought = {x: found for x, found in sought.items() if not (x in text and found.search(text))}
        if not sought:
            break
    return set(repos) - sought.keys()


def _reports(stored: QuerySet[StoredFile]) -> Iterator[StoredReport]:
    rows = stored.order_by(*_WHICH, "format").iterator(20)
    for (sig, key, meeting_at), group in groupby(rows, key=attrgetter(*_WHICH)):
        files = list(group)
        data = {row.format: bytes(row.data) for row in files}
        yield StoredReport(sig, meeting_at, files[0].stored_at, data, key or None)
