from django.http import HttpRequest, HttpResponse

from sigtrack.addresses import published
from sigtrack.domain.items import ItemType, Ref, parse_repo
from sigtrack.domain.triage.weekly import Cell
from sigtrack.reports.tables import NO_LIMIT, RowLimit
from sigtrack.reports.triage.backports import BACKPORT_COLUMNS
from sigtrack.reports.triage.item import item_report
from sigtrack.reports.triage.lanes import TriageReport, triage_report
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.overview import overview_report
from sigtrack.reports.triage.queues import queues_report
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.reports.triage.similar import duplicates
from sigtrack.reports.triage.weekly import weekly_report
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import PREVIEW_ROWS, ShownTable, opened, preview


@page
def triage(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.with_filter_box(request, sig)
    scope, open_items, key = context.scope, OpenItems(context.scope), request.GET.get("list")
    week = weekly_report(scope, RowLimit(0, key), open_items)
    if key in list(Cell) and (alone := opened(request, week)):
        return context.render_list(week, alone, "Triage")
    # Any row may come first in a sorted lane.
    previews = NO_LIMIT if request.GET.get("sort") else RowLimit(PREVIEW_ROWS + 1)
    report = triage_report(scope, RowLimit(0, key) if key else previews, open_items)
    if alone := opened(request, report):
        return context.render_list(report, alone)
    pulls, issues = (_lanes(report, kind, request) for kind in (ItemType.PR, ItemType.ISSUE))
    repeats = duplicates((row for lane in issues for row in lane.rows), scope.as_of)
    return context.render_report(report, week=week, pulls=pulls, issues=issues, duplicates=repeats)


@page
def queues(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.with_filter_box(request, sig)
    report = queues_report(context.scope)
    if alone := opened(request, report):
        if alone.table.columns is BACKPORT_COLUMNS:
            return context.render_list(report, alone, template="triage/backports.html")
        return context.render_list(report, alone)
    *lists, picks, owed, older, misdirected, branches, unreleased = report.tables()
    shown = [preview(table, request, 5) for table in lists]
    fixes, unmade = preview(picks, request, picks.total), preview(owed, request, 10)
    return context.render_report(
        report,
        queues=shown,
        fixes=fixes,
        owed=unmade,
        every_list=[*shown, fixes, unmade],
        folded=[table for table in (older, misdirected, unreleased) if table.rows],
        branches=preview(branches, request, 10),
    )


@page
def overview(request: HttpRequest) -> HttpResponse:
    context = PageContext.of(request)
    report = overview_report(context.scope)
    table = preview(report.tables()[0], request, len(report.sigs))
    complete = [row.complete for row in report.sigs]
    return context.render(
        "triage/overview.html",
        report=report,
        table=table,
        any_complete=any(complete),
        all_complete=all(complete),
    )


def _lanes(report: TriageReport, kind: ItemType, request: HttpRequest) -> list[ShownTable[ItemRow]]:
    lanes = report.lanes(kind)
    return [preview(x, request) for x in lanes] if any(lane.total for lane in lanes) else []


@page
def item(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    context = PageContext.of(request)
    ref = Ref(parse_repo(f"{owner}/{name}"), number)
    context = context.for_repo(ref.repo)
    # A search of all issues for each of them would make publishing quadratic.
    report = item_report(context.scope.but(item=ref), with_similar=not published())
    sigs = report.item.sigs
    if sigs and context.scope.sig.name not in sigs:
        context = context.for_sig(sigs[0])
    return context.render("triage/item.html", report=report, sigs=sigs)
