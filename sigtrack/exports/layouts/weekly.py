"""The weekly table and the state of the tests are laid out as the SIG's notes print them."""

from collections.abc import Iterator
from dataclasses import replace

from sigtrack.domain.times import format_day, format_moment
from sigtrack.domain.triage.weekly import Cell
from sigtrack.exports.document import Document, Line, Section, section_of
from sigtrack.exports.layouts.common import document, sig_title, tables_document
from sigtrack.reports.ci.failures import TestStatus
from sigtrack.reports.ci.report import CiReport
from sigtrack.reports.tables import UNKNOWN, Link, Medium, known
from sigtrack.reports.triage.weekly import WeeklyReport

_TOTAL = "Total active pull requests"
_SIDE_BY_SIDE = ((Cell.CREATED, Cell.CLOSED), (Cell.UPDATED, Cell.MERGED))
_TERMS = (
    ("+", Cell.CREATED, "created"),
    ("+", Cell.REOPENED, "reopened"),
    ("+", Cell.LABELED, "labelled into the SIG"),
    ("-", Cell.CLOSED, "closed"),
    ("-", Cell.MERGED, "merged"),
    ("-", Cell.UNLABELED, "labelled out of the SIG"),
)


def weekly_document(report: WeeklyReport) -> Document:
    sections = [*weekly_table(report), *sections_on_tests(report.tests), *weekly_lists(report)]
    return document(report, f"{sig_title(report.sig)} weekly triage", sections, report.coverage)


def weekly_table(week: WeeklyReport) -> Iterator[Section]:
    window = f"From {format_moment(week.since)} to {format_moment(week.as_of)}{_sum(week)}."
    yield Section(
        "Pull requests",
        lines=[_total(week), window],
        columns=("Incoming", "PRs", "Completed", "PRs"),
        rows=[(a.label, _count(week, a), b.label, _count(week, b)) for a, b in _SIDE_BY_SIDE],
        media=Medium.PROSE,
    )
    yield Section(
        "Summary",
        lines=[window],
        columns=("Figure", "Pull requests"),
        rows=[
            (_TOTAL, _count(week, Cell.OPEN)),
            (f"On {format_day(week.since)}", known(week.open_before)),
            ("Change", known(week.change)),
            *((cell.label, _count(week, cell)) for cell in Cell if cell is not Cell.OPEN),
        ],
        media=Medium.WORKBOOK,
    )


def ci_document(report: CiReport) -> Document:
    """Lay out the CI report. The list of all jobs stands for the lists of each health."""
    return tables_document(report, "CI", report.main_tables())


def sections_on_tests(tests: TestStatus | None) -> Iterator[Section]:
    """Yield the failing tests, but not for a CSV, whose rows are pull requests and issues."""
    if tests:
        for medium in (Medium.PROSE, Medium.WORKBOOK):
            yield replace(section_of(tests.table, medium, [tests.summary]), unknown=False)


def weekly_lists(week: WeeklyReport) -> Iterator[Section]:
    return (section_of(table, Medium.SPREADSHEET) for table in week.tables())


def _count(week: WeeklyReport, cell: Cell) -> Link:
    count = week.counts[cell]
    return Link(UNKNOWN if count is None else count, week.searches.get(cell))


def _total(week: WeeklyReport) -> Line:
    total = _count(week, Cell.OPEN)
    # The SIG's notes have always said "last week", which holds only for a meeting a week ago.
    is_a_week = (week.as_of - week.since).days <= 7
    since = "from last week" if is_a_week else f"since {format_day(week.since)}"
    change = "change unknown" if week.change is None else f"{week.change:+} {since}"
    text = f"{_TOTAL}: {total.text} ({change})"
    return text if week.invented else [f"{text} · ", Link("on GitHub", total.url)]


def _sum(week: WeeklyReport) -> str:
    if week.change is None:
        return ""
    terms = (
        f"{sign} {week.totals[cell]} {what}"
        for sign, cell, what in _TERMS
        if week.totals[cell] or cell in week.searches  # the table's own cells always show
    )
    return f": {week.open_before} open {' '.join(terms)} = {week.totals[Cell.OPEN]}"
