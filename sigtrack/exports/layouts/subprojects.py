"""Lay out a subproject's retro and its trends."""

from collections.abc import Iterator

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.exports.document import Document, Line, Section, sections_of
from sigtrack.exports.layouts.common import document, words
from sigtrack.exports.layouts.retro import lesson_sections
from sigtrack.reports.subprojects.plan import PlanSource
from sigtrack.reports.subprojects.retro import SubprojectRetroReport
from sigtrack.reports.subprojects.trends import SubprojectTrendsReport
from sigtrack.reports.tables import UNKNOWN, Cell, Link, days, listed


def plan_lines(plan: PlanSource | None, remark: str | None) -> Iterator[Line]:
    if plan is None:
        yield "What was planned is unknown: the release has no milestone and no plan issue."
    elif plan.number:
        yield ["The plan is ", Link(f"#{plan.number}", plan.url), f", {plan.title}."]
    else:
        yield f"The plan is the milestone {plan.title}."
    yield from filter(None, [remark])


def subproject_retro_document(report: SubprojectRetroReport) -> Document:
    title = words(report.repo, report.release, "retro")
    return document(report, title, _sections(report), report.coverage)


def _sections(report: SubprojectRetroReport) -> Iterator[Section]:
    tables = {table.key: table for table in report.tables()}
    figures: list[tuple[str, Cell]] = [
        (table.title, UNKNOWN if table.unknown else table.total) for table in tables.values()
    ]
    for step, spread in report.pace.by_step.items() if report.pace else ():
        figures.append((f"Median days to {step}", days(spread.median)))
    lines = list(plan_lines(report.plan, report.remark))
    yield Section("Summary", lines, ("Figure", "Value"), figures)
    yield from sections_of(*(tables[key] for key in (*Outcome, "taken_out") if tables[key].rows))
    yield from lesson_sections(report, lambda numbers: listed(f"#{x}" for x in numbers))
    yield from sections_of(tables["merged"])


def subproject_trends_document(report: SubprojectTrendsReport) -> Document:
    return document(report, f"{report.repo} trends", sections_of(*report.tables()), report.coverage)
