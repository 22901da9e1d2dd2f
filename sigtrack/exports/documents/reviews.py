"""Who reviews what: API reviews, reviewers' loads, and what waits on one person."""

from collections.abc import Sequence

from sigtrack.domain.statistics import Percentile
from sigtrack.exports.document import UNKNOWN, Cell, Document, Link, Section
from sigtrack.exports.documents.common import (
    command,
    document,
    item_name,
    known,
    listed,
    sig_title,
    words,
)
from sigtrack.exports.documents.items import item_sections
from sigtrack.exports.documents.keps import kep_section
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.reviews.api_radar import ApiReviewReport, ApiRow, PrrRequest
from sigtrack.reports.reviews.person import PersonReport
from sigtrack.reports.reviews.reviewers import ReviewersReport


def api_review_document(report: ApiReviewReport) -> Document:
    coverage = report.coverage
    queues = Section(
        "API reviewers’ queues",
        columns=("Person", "Role", "Pull requests"),
        rows=[
            (
                queue.login,
                "approver" if queue.is_approver else "reviewer",
                listed(item_name(row.repo, row.number) for row in queue.pull_requests),
            )
            for queue in report.queues
        ],
        unknown=coverage.is_unknown,
    )
    sections = [_api(report.pull_requests, coverage), queues, _prr(report.prr_queue, coverage)]
    return document(report, f"{sig_title(report.sig)} API review", sections, coverage, report.gaps)


def reviewers_document(report: ReviewersReport) -> Document:
    people = Section(
        "Reviewers",
        columns=(
            "Person",
            "In OWNERS",
            "Assigned",
            "Their turn",
            "Load",
            "Last active",
            "Days to first response",
            "Times asked",
        ),
        rows=[
            (
                person.login,
                person.role,
                person.assigned,
                person.their_turn,
                person.load,
                "inactive" if person.inactive else known(person.last_active_at),
                days(person.first_response),
                person.times_asked,
            )
            for person in report.reviewers
        ],
        unknown=report.coverage.is_unknown,
    )
    unattended = item_sections("No active assignee", report.need_a_reviewer, report.coverage)
    title = f"{sig_title(report.sig)} reviewers"
    return document(report, title, [*unattended, people], report.coverage)


def person_document(report: PersonReport) -> Document:
    coverage = report.coverage
    sections = [
        _api(report.api_reviews, coverage),
        _prr(report.prr_reviews, coverage),
        *item_sections("Their turn on others’ work", report.to_review, coverage),
        *item_sections("Their turn on their own", report.to_answer, coverage),
        *item_sections("Waiting on others", report.waiting_on_others, coverage),
        kep_section("Their KEPs", report.keps, unknown=coverage.is_unknown),
    ]
    return document(report, f"Waiting on {report.login}", sections, coverage)


def days(value: Percentile | None) -> Cell:
    if value is None:
        return UNKNOWN
    return f"at least {value.days:g}" if value.at_least else value.days


def _api(rows: Sequence[ApiRow], coverage: Coverage) -> Section:
    return Section(
        "API reviews",
        columns=(
            *("Item", "Title", "Author", "Review", "Days", "Reviewers", "Next step", "Command"),
            *("Needed for", "Yet to approve"),
        ),
        rows=[
            (
                Link(item_name(row.repo, row.number), row.url),
                row.title,
                known(row.author),
                row.state.label,
                row.days,
                listed(row.reviewers),
                row.next_step,
                command(row.command),
                _causes(row),
                listed(row.missing_approvers),
            )
            for row in rows
        ],
        unknown=coverage.is_unknown,
    )


def _causes(row: ApiRow) -> str:
    guess = "(a guess from the path; OWNERS unknown)" if row.guessed else None
    return words(listed([*row.labels, *row.files]), guess)


def _prr(rows: Sequence[PrrRequest], coverage: Coverage) -> Section:
    return Section(
        "Production readiness reviews",
        columns=("KEP", "Title", "Stage", "Approver", "Asked"),
        rows=[(Link(r.kep, r.url), r.title, r.stage, r.approver, r.since) for r in rows],
        unknown=coverage.is_unknown,
    )
