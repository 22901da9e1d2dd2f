from django.http import HttpRequest, HttpResponse

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.retro.funnel import Figure
from sigtrack.reports.retro.report import RetroReport, retro_report
from sigtrack.reports.subprojects.retro import SubprojectRetroReport, subproject_retro_report
from sigtrack.web.caching import page
from sigtrack.web.charts.retro import swimlane_chart
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview, shown_whole

_MOST_ROWS = 25


@page
def retro(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    if context.scope.subproject:
        return _of_a_subproject(request, context)
    report = retro_report(context.scope)
    if alone := opened(request, report):
        if alone.key in list(Figure):
            return context.render("retro/list.html", report=report, table=alone)
        return context.render_list(report, alone)
    tables = shown_whole(report, request)
    outcomes = [
        tables[figure]
        for figure in (Figure.MISSED, Figure.IN_PROGRESS, Figure.SHIPPED, Figure.UNKNOWN)
        if figure is not Figure.IN_PROGRESS or not report.released
    ]
    sort = request.GET.get("sort", "").removeprefix("-")
    chart = swimlane_chart(report, context.links)
    return context.render_report(
        report,
        outcomes=outcomes,
        sides=_sides(report),
        chart=chart,
        lanes_are_sorted=sort in [column.key for column in tables["lanes"].columns],
        days_green=preview(tables["days-green"].table, request, 10),
    )


def _of_a_subproject(request: HttpRequest, context: PageContext) -> HttpResponse:
    report = subproject_retro_report(context.scope)
    if alone := opened(request, report):
        return context.render("retro/list.html", report=report, table=alone)
    lists = {table.key: preview(table, request, _MOST_ROWS) for table in report.tables()}
    order = (Outcome.MISSED, Outcome.IN_PROGRESS, Outcome.SHIPPED, Outcome.UNKNOWN, "taken_out")
    merged = lists["unplanned" if report.plan else "merged"].table
    return context.render_report(
        report,
        tables=lists,
        outcomes=[lists[key] for key in order if lists[key].rows],
        merged=preview(merged, request, 10),
        sides=_sides(report),
    )


def _sides(report: RetroReport | SubprojectRetroReport) -> list[tuple[object, ...]]:
    return [
        (
            title,
            [finding for finding in report.findings if finding.went_well is side],
            [note for note in report.notes if note.went_well is side],
            side,
        )
        for title, side in (("Went well", True), ("Could be better", False))
    ]
