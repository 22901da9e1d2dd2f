"""A release's deadlines."""

from sigtrack.exports.document import Document, Link, Section
from sigtrack.exports.documents.common import document, sig_title, words
from sigtrack.reports.keps.schedule import ScheduleReport


def schedule_document(report: ScheduleReport) -> Document:
    section = Section(
        "Deadlines",
        columns=("Deadline", "Date", "Passes at", "Time stated", "Next"),
        rows=[
            (
                Link(deadline.name.label, report.source),
                deadline.date,
                deadline.at,
                "yes" if deadline.time_stated else "no",
                "next" if deadline.name is report.next else None,
            )
            for deadline in report.deadlines
        ],
        unknown=not report.deadlines,
    )
    return document(report, words(sig_title(report.sig), report.release, "schedule"), [section])
