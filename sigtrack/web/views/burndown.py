from datetime import datetime
from enum import StrEnum
from functools import partial
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.burndown.series import Series
from sigtrack.domain.errors import parse_choice
from sigtrack.domain.times import format_instant
from sigtrack.reports.burndown.cycle import previous_overlay
from sigtrack.reports.burndown.report import burndown_report
from sigtrack.web.caching import page
from sigtrack.web.charts.burndown import burndown_chart
from sigtrack.web.context import PageContext
from sigtrack.web.tables import ShownTable, opened, preview


class Comparison(StrEnum):
    PREVIOUS = "previous"


@page
def burndown(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    series = parse_choice(Series, request.GET.get("series") or Series.PRS)
    compare = parse_choice(Comparison, asked) if (asked := request.GET.get("compare")) else None
    report = burndown_report(context.scope)
    if alone := opened(request, report):
        return context.render_list(report, alone)

    overlay = previous_overlay(context.scope, series) if compare else None
    link_to = partial(_day_link, context)
    return context.render_report(
        report,
        series=series,
        all_series=list(Series),
        compare=compare,
        overlay=overlay,
        chart=burndown_chart(report, series, overlay, link_to),
        days=[(day, link_to(day.at)) for day in reversed(report.series[series] or ())],
        groups=[preview(table, request) for table in report.group_tables()],
        failures=preview(report.tests.table, request),
        changes=[
            ShownTable(table, table.rows) if series is Series.KEPS else preview(table, request)
            for table in report.change_tables(series)
        ],
    )


def _day_link(context: PageContext, at: datetime) -> str:
    """Without the filter, so that each list is as long as the number that led to it."""
    kept = {
        key: v
        for key in ("series", "compare", "repo", "sort")
        if (v := context.request.GET.get(key))
    }
    query = {"release": context.scope.release, "as_of": format_instant(at), **kept}
    return f"?{urlencode(query, safe=':')}"
