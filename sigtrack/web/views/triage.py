from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.items import ItemType
from sigtrack.domain.lanes import LANES
from sigtrack.domain.weekly import Cell
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.lanes import triage_report
from sigtrack.reports.triage.listing import SNOOZED, Listing
from sigtrack.reports.triage.overview import overview_report
from sigtrack.reports.triage.queues import queues_report
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.reports.triage.weekly import weekly_report
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame
from sigtrack.web.sections import Section, opened


@page
def triage(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.with_filter_box(request, sig)
    desk = Desk(frame.scope)
    report, week = triage_report(frame.scope, desk), weekly_report(frame.scope, desk)
    pull_lanes, issue_lanes = report.pull_requests.by_lane(), report.issues.by_lane()
    pulls, issues = _sections(ItemType.PR, pull_lanes), _sections(ItemType.ISSUE, issue_lanes)
    cells = [Section(cell.value, cell.label, week.cell(cell), limit=0) for cell in Cell]
    if alone := opened(request, [*pulls, *issues, *cells]):
        return frame.render_list(alone, report, "Triage")
    pulls, issues = (x if any(lane.rows for lane in x) else [] for x in (pulls, issues))
    snoozed = len(pull_lanes[SNOOZED]) + len(issue_lanes[SNOOZED])
    return frame.render(
        "triage.html", report=report, week=week, pulls=pulls, issues=issues, snoozed=snoozed
    )


@page
def queues(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.with_filter_box(request, sig)
    report = queues_report(frame.scope)
    sections = [Section(queue.key, queue.title, queue.rows, limit=5) for queue in report.queues]
    if alone := opened(request, sections):
        return frame.render_list(alone, report, "Queues")
    return frame.render("queues.html", report=report, sections=sections)


@page
def overview(request: HttpRequest) -> HttpResponse:
    frame = Frame.of(request)
    return frame.render("overview.html", report=overview_report(frame.scope))


def _sections(kind: ItemType, lanes: Mapping[str, Listing]) -> list[Section[ItemRow]]:
    return [Section(f"{kind}-{lane}", lane.label, lanes[lane]) for lane in LANES[kind]]
