"""Lay out how the sync is doing."""

from sigtrack.domain.times import format_moment
from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.exports.layouts.common import document
from sigtrack.reports.status.deliveries import SlackStatus
from sigtrack.reports.status.report import StatusReport


def status_document(report: StatusReport) -> Document:
    quota, done = report.quota, report.first_sync_done_at
    sources, slack, *others = report.tables()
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
        *sections_of(slack, lines=_on_slack(report.slack)),
        *sections_of(*others),
    ]
    return document(report, "Sync status", sections)


def _on_slack(slack: SlackStatus) -> list[str]:
    counts = f"{slack.queued:,} queued, {slack.sent:,} sent, {slack.failed:,} refused."
    return [
        counts if slack.is_configured else "No webhook is set, so nothing is sent.",
        *(f"The webhook {hook.name} is dead: {hook.error}" for hook in slack.dead_hooks),
    ]
