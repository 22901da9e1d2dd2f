from django.http import HttpRequest, HttpResponse

from sigtrack.domain.items import ItemType
from sigtrack.domain.weekly import Cell
from sigtrack.reports.tables import RowLimit
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.lanes import TriageReport, triage_report
from sigtrack.reports.triage.overview import overview_report
from sigtrack.reports.triage.queues import queues_report
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.reports.triage.weekly import weekly_report
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame
from sigtrack.web.sections import (
    PREVIEW_ROWS,
    ShownTable,
    opened,
    preview,
)


@page
def triage(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.with_filter_box(request, sig)
    scope, desk, key = frame.scope, Desk(frame.scope), request.GET.get("list")
    week = weekly_report(scope, RowLimit(0, key), desk)
    if key in list(Cell) and (alone := opened(request, week)):
        return frame.render_list(week, alone, "Triage")
    report = triage_report(scope, RowLimit(0 if key else PREVIEW_ROWS + 1, key), desk)
    if alone := opened(request, report):
        return frame.render_list(report, alone)
    pulls, issues = (_lanes(report, kind) for kind in (ItemType.PR, ItemType.ISSUE))
    return frame.render_report(report, week=week, pulls=pulls, issues=issues)


@page
def queues(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.with_filter_box(request, sig)
    report = queues_report(frame.scope)
    if alone := opened(request, report):
        return frame.render_list(report, alone)
    return frame.render_report(report, queues=[preview(table, 5) for table in report.tables()])


@page
def overview(request: HttpRequest) -> HttpResponse:
    frame = Frame.of(request)
    return frame.render("triage/overview.html", report=overview_report(frame.scope))


def _lanes(report: TriageReport, kind: ItemType) -> list[ShownTable[ItemRow]]:
    lanes = report.lanes(kind)
    return list(map(preview, lanes)) if any(lane.total for lane in lanes) else []
