"""Lay out who reviews what: API reviews, reviewers' loads, and what waits on one person."""

from sigtrack.exports.document import Document, sections_of
from sigtrack.exports.layouts.common import document, sig_title, tables_document
from sigtrack.reports.reviews.api_review import API_COLUMNS, ApiReviewReport
from sigtrack.reports.reviews.person import PersonReport
from sigtrack.reports.tables import Table


def api_review_document(report: ApiReviewReport) -> Document:
    coverage = report.coverage
    pulls = Table("api", "API reviews", API_COLUMNS, report.pull_requests, coverage.is_unknown)
    *_, queues, prr = report.tables()
    title = f"{sig_title(report.sig)} API review"
    return document(report, title, sections_of(pulls, queues, prr), coverage, report.gaps)


def person_document(report: PersonReport) -> Document:
    return tables_document(report, f"Waiting on {report.login}", report.tables())
