from django.http import HttpRequest, HttpResponse

from sigtrack.domain.retro.funnel import Figure
from sigtrack.reports.retro.report import retro_report
from sigtrack.web.caching import page
from sigtrack.web.charts.retro import swimlane_chart
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview, shown_whole


@page
def retro(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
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
    sides = [
        (
            title,
            [f for f in report.findings if f.went_well is side],
            [n for n in report.notes if n.went_well is side],
            side,
        )
        for title, side in (("Went well", True), ("Could be better", False))
    ]
    sort = request.GET.get("sort", "").removeprefix("-")
    chart = swimlane_chart(report, context.links)
    return context.render_report(
        report,
        outcomes=outcomes,
        sides=sides,
        chart=chart,
        lanes_are_sorted=sort in [column.key for column in tables["lanes"].columns],
        days_green=preview(tables["days-green"].table, request, 10),
    )
