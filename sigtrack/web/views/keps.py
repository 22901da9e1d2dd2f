from dataclasses import replace

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.keps.metadata import Stage
from sigtrack.exports import wrangling
from sigtrack.exports.calendar import to_icalendar
from sigtrack.reports.keps.board import keps_report
from sigtrack.reports.keps.kep import kep_report
from sigtrack.reports.keps.schedule import schedule_report
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview


@page
def board(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    scope = context.scope
    report = keps_report(scope)
    *_, unlinked = report.tables()
    alone = opened(request, report)
    if alone and alone.key != unlinked.key:
        return context.render_list(report, alone)
    return context.render_report(
        report,
        unlinked=alone or preview(unlinked, 15),
        schedule=schedule_report(scope),
        counts=[(status, sum(row.status is status for row in report.keps)) for status in Status],
        stages=list(Stage),
        statuses=list(Status),
        is_filtered=bool(scope.stage or scope.status or scope.person),
        soft_freeze=scope.soft_freeze,
        status_lines=wrangling.status_lines(report),
        weekly_metrics=wrangling.weekly_metrics(report),
    )


@page
def kep(request: HttpRequest, number: int) -> HttpResponse:
    context = PageContext.of(request)
    report = kep_report(replace(context.scope, kep=number))
    context = context.for_sig(report.sig)
    if report.readiness:
        context = replace(
            context, scope=replace(context.scope, chosen_release=report.readiness.release)
        )
    return context.render(
        "keps/kep.html",
        report=report,
        row=report.readiness,
        exception_request=wrangling.exception_request(report),
    )


@page
def calendar(request: HttpRequest, sig: str) -> HttpResponse:
    """With no release named, the feed follows each new one as it is published."""
    scope = PageContext.of(request, sig).scope
    recent = (
        [scope.chosen_release] if scope.chosen_release else sorted(scope.published_schedules)[-3:]
    )
    reports = (schedule_report(replace(scope, chosen_release=release)) for release in recent)
    feed = to_icalendar(f"{scope.sig.full_title} deadlines", reports)
    return HttpResponse(feed, content_type="text/calendar; charset=utf-8")
