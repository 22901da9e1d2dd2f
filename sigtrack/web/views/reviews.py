from django.http import HttpRequest, HttpResponse

from sigtrack.domain.fields import parse_login
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.reports.reviews.api_review import api_review_report
from sigtrack.reports.reviews.person import person_report
from sigtrack.reports.reviews.reviewers import reviewers_report
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import PREVIEW_ROWS, opened, preview, shown_whole


@page
def api_review(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.with_filter_box(request, sig)
    report = api_review_report(context.scope)
    states = [
        preview(table, request, 25) for table in report.tables() if table.key in list(ApiState)
    ]
    alone = opened(request, report)
    if alone and alone.key not in list(ApiState):
        return context.render_list(report, alone)
    return context.render_report(report, states=states, alone=alone)


@page
def reviewers(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.with_filter_box(request, sig)
    report = reviewers_report(context.scope)
    if alone := opened(request, report):
        return context.render_list(report, alone)
    unattended, _ = report.tables()
    narrowed = f" {context.scope.query.filter}" if context.scope.query.filter else ""
    return context.render_report(report, unattended=preview(unattended, request), narrowed=narrowed)


@page
def person(request: HttpRequest, login: str) -> HttpResponse:
    context = PageContext.of(request)
    context = context.for_repo(context.scope.subproject)
    report = person_report(context.scope.but(person=parse_login(login)))
    if alone := opened(request, report):
        return context.render_list(report, alone, report.login)
    tables = shown_whole(report, request)
    most = {"to-review": 15, "to-answer": 15, "waiting": PREVIEW_ROWS}
    lists = [preview(tables[key].table, request, rows) for key, rows in most.items()]
    return context.render("reviews/person.html", report=report, tables=tables, lists=lists)
