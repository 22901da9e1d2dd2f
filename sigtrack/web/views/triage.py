from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.items import ItemType
from sigtrack.domain.lanes import LANES
from sigtrack.domain.weekly import Cell
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.lanes import triage_report
from sigtrack.reports.triage.overview import overview_report
from sigtrack.reports.triage.queues import queues_report
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.reports.triage.weekly import weekly_report
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame
from sigtrack.web.sections import Section, opened


@page
def triage(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    desk = Desk(frame.scope)
    report, week = triage_report(frame.scope, desk), weekly_report(frame.scope, desk)
    pulls = _lanes(ItemType.PR, report.pull_requests)
    issues = _lanes(ItemType.ISSUE, report.issues)
    cells = [Section(cell.value, cell.label, week.cell(cell)) for cell in Cell]
    if alone := opened(request, [*pulls, *issues, *cells]):
        return frame.render_list(alone, report, "Triage")
    pulls, issues = (x if any(lane.rows for lane in x) else [] for x in (pulls, issues))
    snoozed = sum(bool(row.snoozed_until) for row in (*report.pull_requests, *report.issues))
    return frame.render(
        "triage.html", report=report, week=week, pulls=pulls, issues=issues, snoozed=snoozed
    )


@page
def queues(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    report = queues_report(frame.scope)
    sections = [Section(queue.key, queue.title, queue.rows, limit=5) for queue in report.queues]
    if alone := opened(request, sections):
        return frame.render_list(alone, report, "Queues")
    return frame.render("queues.html", report=report, sections=sections)


@page
def overview(request: HttpRequest) -> HttpResponse:
    frame = Frame.of(request)
    return frame.render("overview.html", report=overview_report(frame.scope))


def _lanes(kind: ItemType, rows: Sequence[ItemRow]) -> list[Section[ItemRow]]:
    return [
        Section(
            f"{kind}-{lane}",
            lane.label,
            [row for row in rows if row.lane is lane and not row.snoozed_until],
        )
        for lane in LANES[kind]
    ]
