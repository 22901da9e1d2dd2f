"""Lay out who reviews what: API reviews, reviewers' loads, and what waits on one person."""

from sigtrack.exports.document import Document, Section, section_of, sections_of
from sigtrack.exports.layouts.common import document, sig_title
from sigtrack.reports.reviews.api_review import API_COLUMNS, ApiReviewReport
from sigtrack.reports.reviews.person import FOLDED, PersonReport
from sigtrack.reports.tables import Medium, Table


def api_review_document(report: ApiReviewReport) -> Document:
    *_, queues, prr = report.tables()
    pulls = Table("api", "API reviews", API_COLUMNS, report.pull_requests, queues.unknown)
    title = f"{sig_title(report.sig)} API review"
    return document(report, title, sections_of(pulls, queues, prr), report.coverage, report.gaps)


def person_document(report: PersonReport) -> Document:
    """In prose, the folded lists are only counted, and an empty one is left out."""
    sections, folded = [], []
    for table in report.tables():
        sections.append(section_of(table, Medium.SPREADSHEET))
        if table.key in FOLDED:
            folded += [f"{table.title}: {table.total}, in the list “{table.key}”."] * bool(
                table.rows
            )
        elif table.rows or table.unknown or table.key == "to-review":
            sections.append(section_of(table, Medium.PROSE))
    if folded:
        sections.append(Section("Also", folded, media=Medium.PROSE))
    said = [f"{report.availability}."] if report.availability else []
    if not report.is_seen:
        said.append(f"Nothing that has been read names {report.login}. Is the login spelt right?")
    return document(report, f"Waiting on {report.login}", sections, report.coverage, said)
