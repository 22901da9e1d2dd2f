"""Lay out what is left in a release's milestone, and how that has changed."""

from collections.abc import Iterator
from dataclasses import replace

from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.exports.layouts.common import document, sig_title, words
from sigtrack.exports.layouts.subprojects import plan_lines
from sigtrack.reports.burndown.outlook import chance_table
from sigtrack.reports.burndown.report import BurndownReport
from sigtrack.reports.tables import Cell, known


def burndown_document(report: BurndownReport) -> Document:
    title = words(
        report.coverage.repos[0]
        if report.is_subproject and report.coverage.repos
        else sig_title(report.sig),
        report.release,
        "burndown",
    )
    return document(report, title, _sections(report), report.coverage)


def _sections(report: BurndownReport) -> Iterator[Section]:
    projection, band = report.projection, report.projection.at_freeze
    figures: list[tuple[str, Cell]] = [
        ("Release blockers", known(report.blockers_left)),
        ("Pull requests left", known(report.prs_left)),
        ("Issues left", known(report.issues_left)),
    ]
    outlook = (
        f"Pull requests likely to be left at {projection.deadline.phrase}: {band.expected} "
        f"({band.low} to {band.high}, four times in five)."
        if band and projection.deadline
        else words("No projection.", projection.withheld)
    )
    said = [*plan_lines(report.plan, report.remark)] if report.is_subproject else []
    yield Section("Summary", [*said, outlook], ("Figure", "Count"), figures)
    yield from sections_of(*report.left_tables())
    if report.chances:
        yield from sections_of(chance_table(report.chances, report.chances_by))
    if report.tests.counts is not None:
        yield from sections_of(
            replace(report.tests.table, title="Failing tests that block the release")
        )
    yield from sections_of(report.day_table(), lines=[note] if (note := report.on_strays) else [])
