"""What is left in a release's milestone, and how that has changed."""

from collections.abc import Iterator

from sigtrack.exports.document import Cell, Document, Section
from sigtrack.exports.documents.common import document, kep_link, known, sig_title, words
from sigtrack.exports.documents.items import item_sections
from sigtrack.reports.burndown.report import BurndownReport


def burndown_document(report: BurndownReport) -> Document:
    title = words(sig_title(report.sig), report.release, "burndown")
    return document(report, title, _sections(report), report.coverage)


def _sections(report: BurndownReport) -> Iterator[Section]:
    projection, band = report.projection, report.projection.at_freeze
    figures: list[tuple[str, Cell]] = [
        ("Release blockers", known(report.blockers_left)),
        ("Pull requests left", known(report.prs_left)),
        ("Issues left", known(report.issues_left)),
    ]
    outlook = (
        f"Projected at code freeze: {band.low} to {band.high} pull requests (80% range)."
        if band
        else words("No projection.", projection.withheld)
    )
    yield Section("Summary", [outlook], ("Figure", "Count"), figures)
    yield from item_sections("Pull requests left", report.pull_requests, report.coverage)
    yield from item_sections("Issues left", report.issues, report.coverage)
    yield Section(
        "KEPs left",
        columns=("KEP", "Title", "Stage", "PRs merged", "PRs open", "PRs unknown"),
        rows=[
            (
                kep_link(k.number),
                k.title,
                known(k.stage),
                len(k.merged),
                len(k.open),
                len(k.unknown),
            )
            for k in report.keps or ()
        ],
        unknown=report.keps is None,
    )
    yield Section(
        "Day by day",
        columns=("At", "Pull requests", "Issues"),
        rows=[(point.at, known(point.prs), known(point.issues)) for point in report.points],
        unknown=not report.points,
    )
