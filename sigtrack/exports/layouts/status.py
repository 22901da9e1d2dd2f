"""How the sync is doing."""

from sigtrack.domain.times import format_moment
from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.exports.layouts.common import document
from sigtrack.reports.status.report import StatusReport


def status_document(report: StatusReport) -> Document:
    quota, done = report.quota, report.first_sync_done_at
    sources, *others = report.tables()
    sections = [
        *sections_of(sources),
        Section(
            "GitHub quota",
            lines=[f"The first sync should be done at about {format_moment(done)}."]
            if done
            else [],
            columns=("Remaining", "Limit", "Resets at"),
            rows=[(quota.remaining, quota.limit, quota.resets_at)] if quota else [],
            unknown=quota is None,
        ),
        *sections_of(*others),
    ]
    return document(report, "Sync status", sections)
