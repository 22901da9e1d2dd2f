"""Lay out the retro in the shape that SIG Node has kept its own."""

from collections.abc import Callable, Iterator, Sequence

from sigtrack.domain.retro.funnel import Figure
from sigtrack.domain.wording import marked
from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.exports.layouts.common import NO_KEPS, document, sig_title, words
from sigtrack.reports.retro.annual import AnnualReport
from sigtrack.reports.retro.report import RetroReport
from sigtrack.reports.retro.trends import TrendsReport
from sigtrack.reports.subprojects.retro import SubprojectRetroReport
from sigtrack.reports.tables import Link, Medium, kep_link, listed


def retro_document(report: RetroReport) -> Document:
    title = words(report.sig_title, report.release, "retro")
    return document(report, title, _sections(report))


def _sections(report: RetroReport) -> Iterator[Section]:
    tables = {table.key: table for table in report.tables()}
    open_ = [tables[x] for x in (Figure.IN_PROGRESS, Figure.UNKNOWN) if tables[x].rows]
    rest = "".join(f"; {table.total} {table.title.lower()}" for table in open_)
    tally = f"{tables[Figure.SHIPPED].total} of {len(report.keps)} shipped{rest}."
    yield Section(
        "Summary",
        lines=[tally if report.keps else NO_KEPS],
        columns=("Step", "KEPs", "Unknown", "In progress", "Which", "Which are unknown"),
        rows=[
            (
                x.label,
                len(x.keps),
                len(x.unknown),
                len(x.in_progress),
                listed(x.keps),
                listed(x.unknown),
            )
            for x in report.funnel
            if report.keps
        ],
    )
    yield from sections_of(tables[Figure.SHIPPED], tables[Figure.MISSED], *open_)
    yield from sections_of(
        tables["exceptions"], lines=[report.exceptions_gap] if report.exceptions_gap else []
    )
    yield from sections_of(
        *(tables[key] for key in ("unattributed", "lanes", "days-green") if tables[key].rows)
    )
    yield from lesson_sections(
        report, lambda numbers: f"KEP{'s' if numbers[1:] else ''} {listed(numbers)}"
    )
    # A cell holds one link, and a KEP's evidence has several.
    yield Section(
        "Evidence",
        columns=("Number", "Outcome", "Fact", "Side", "Day"),
        rows=[
            (
                kep_link(row.number),
                row.outcome.label,
                Link(x.text, x.url),
                side,
                x.at and x.at.date(),
            )
            for row in report.keps
            for side, facts in (("evidence", row.evidence), ("despite", row.despite))
            for x in facts
        ],
        media=Medium.WORKBOOK,
    )


def lesson_sections(
    report: RetroReport | SubprojectRetroReport, name: Callable[[Sequence[int]], str]
) -> Iterator[Section]:
    for title, went_well in (("Went well", True), ("Could be better", False)):
        found = [(f.text, name(f.keps), None) for f in report.findings if f.went_well is went_well]
        noted = [
            (marked(x.text, x.is_edited), x.author, x.at.date())
            for x in report.notes
            if x.went_well is went_well
        ]
        gap = (
            []
            if report.timelines
            else ["Findings on reviews are unknown without the code's timelines."]
        )
        yield Section(title, gap, ("Point", "From", "Day"), [*found, *noted], as_bullets=True)
    yield Section(
        "Action items",
        columns=("Action", "Owner", "Raised", "State"),
        rows=[
            (
                marked(row.text, row.is_edited),
                row.owner,
                f"from {row.release}, by {row.author}",
                "done" if row.done_at else "open",
            )
            for row in report.action_items
        ],
        as_bullets=True,
    )


def trends_document(report: TrendsReport) -> Document:
    title = f"{sig_title(report.sig)} trends"
    return document(report, title, _trends(report))


def _trends(report: TrendsReport) -> Iterator[Section]:
    answer = f"{report.trend.direction.label}. {report.trend.text}"
    yield Section("Are we getting better?", lines=[answer, report.ABOUT_THE_RATE])
    for table in report.tables():
        if table.key != "opened":
            lines = [report.time_to_stable] if table.key == "graduated" else []
            yield from sections_of(table, lines=lines)


def annual_document(report: AnnualReport) -> Document:
    sections = (
        section
        for table in report.tables()
        for lines in [report.announcement_gaps if table.key == "departures" else ()]
        for section in sections_of(table, lines=lines)
    )
    title = f"{sig_title(report.sig)} annual report {report.year}"
    return document(report, title, sections, report.coverage)
