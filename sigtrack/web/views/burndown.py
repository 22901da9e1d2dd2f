from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from functools import cache

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.burndown.series import Day, Series
from sigtrack.domain.errors import parse_choice
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_instant
from sigtrack.reports.burndown.cycle import previous_overlay
from sigtrack.reports.burndown.outlook import chance_table
from sigtrack.reports.burndown.report import NUMBERS, burndown_report, list_key
from sigtrack.reports.scope import Scope
from sigtrack.reports.sorting import sort_column
from sigtrack.reports.subprojects.plan import Plan
from sigtrack.web.caching import page
from sigtrack.web.charts.burndown import burndown_chart
from sigtrack.web.charts.forecast import record_chart
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview, sorted_rows


class Comparison(StrEnum):
    PREVIOUS = "previous"


@page
def burndown(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    series = parse_choice(Series, request.GET.get("series") or Series.PRS)
    compare = parse_choice(Comparison, asked) if (asked := request.GET.get("compare")) else None
    report = burndown_report(context.scope)
    if alone := opened(request, report):
        if alone.key.startswith((Series.KEPS, "chances")):
            return context.render("burndown/list.html", report=report, table=alone, back="Burndown")
        return context.render_list(report, alone)

    overlay = previous_overlay(context.scope, series) if compare else None
    unlisted = _before_the_plan(context.scope, report.release, report.series[series] or ())
    if overlay:
        unlisted |= _before_the_plan(context.scope, overlay.release, overlay.days)

    @cache  # the chart and its table have the same links
    def link_to(release: Release | None, at: datetime, number: str = "") -> str:
        """Return the address of a day, or of one of its lists. A filter would shorten them."""
        if number and (release, at) in unlisted:
            return ""
        return context.links.keeping(
            ("series", "compare", "repo", "sort"),
            release=release,
            as_of=format_instant(at),
            list=number and list_key(series, number),
        )

    chart, by_day = burndown_chart(report, series, overlay, link_to), report.day_table()
    columns = dict(zip(NUMBERS, report.day_columns(series), strict=True))
    headings = [(NUMBERS[name], column.key) for name, column in columns.items()]
    groups = [
        preview(x, request) for x in report.group_tables() if x.rows or not report.is_subproject
    ]
    *_, keps = report.left_tables()
    return context.render_report(
        report,
        series=series,
        all_series=[x for x in Series if x is not Series.KEPS or not report.is_subproject],
        compare=compare,
        overlay=overlay,
        chart=chart,
        chances=preview(chance_table(report.chances, report.chances_by), request),
        record_chart=record_chart(report.forecast_record)
        if chart and report.forecast_record
        else None,
        day_headings=headings,
        is_sorting_days=sort_column(by_day, request.GET.get("sort", "")) is not None,
        days=[
            (
                point.at,
                link_to(report.release, point.at),
                [
                    (value, link_to(report.release, point.at, name) if value else None)
                    for name, column in columns.items()
                    for value in [column.value(point)]
                ],
            )
            for point in (sorted_rows(by_day, request) if chart else ())
        ],
        groups=groups,
        left=groups if report.is_subproject else [*groups, preview(keps, request)],
        failures=preview(report.tests.table, request),
        changes=[
            preview(table, request, table.total)
            if series is Series.KEPS
            else preview(table, request)
            for table in report.change_tables(series)
        ],
    )


def _before_the_plan(
    scope: Scope, release: Release | None, days: Sequence[Day]
) -> set[tuple[Release, datetime]]:
    """Return the days whose own pages go by another plan or by none, and so have other lists."""
    if not (scope.subproject and release):
        return set()
    plan = Plan(scope.subproject_releases, release)
    return {(release, at) for at in plan.moments_before([day.at for day in days])}
