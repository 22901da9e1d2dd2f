"""How the sync is doing."""

from sigtrack.domain.times import format_moment
from sigtrack.domain.wording import spelled
from sigtrack.exports.document import Document, Section
from sigtrack.exports.documents.common import document, listed
from sigtrack.reports.status.report import StatusReport


def status_document(report: StatusReport) -> Document:
    quota, done = report.quota, report.first_sync_done_at
    sections = [
        Section(
            "Sources",
            columns=("Source", "Kind", "State", "Progress", "Covers", "Last success", "Last error"),
            rows=[
                (
                    source.name,
                    source.kind,
                    spelled(source.state),
                    source.progress,
                    listed(source.coverage),
                    source.last_success_at or "never",
                    source.last_error,
                )
                for source in report.sources
            ],
        ),
        Section(
            "GitHub quota",
            lines=[f"The first sync should be done at about {format_moment(done)}."]
            if done
            else [],
            columns=("Remaining", "Limit", "Resets at"),
            rows=[(quota.remaining, quota.limit, quota.resets_at)] if quota else [],
            unknown=quota is None,
        ),
        Section(
            "Subprojects that are not followed",
            columns=("SIG", "Subproject", "Repositories"),
            rows=[(each.sig, each.subproject, listed(each.repos)) for each in report.unfollowed],
        ),
        Section(
            "Problems",
            columns=("Source", "Subject", "Problem"),
            rows=[(each.source, each.subject, each.message) for each in report.problems],
        ),
    ]
    return document(report, "Sync status", sections)
