from django.http import HttpRequest, HttpResponse

from sigtrack.domain.fields import parse_login
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.reports.reviews.api_review import api_review_report
from sigtrack.reports.reviews.person import FOLDED, person_report
from sigtrack.reports.reviews.reviewers import reviewers_report
from sigtrack.reports.reviews.work import WORK_COLUMNS
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import PREVIEW_ROWS, opened, preview, shown_whole

_MOST_WORK = 25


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
    report = reviewers_report(context.scope, with_pulls=False)
    if alone := opened(request, report):
        return context.render_list(report, alone)
    narrowed = f" {context.scope.query.filter}" if context.scope.query.filter else ""
    return context.render_report(report, narrowed=narrowed)


@page
def person(request: HttpRequest, login: str) -> HttpResponse:
    context = PageContext.of(request)
    context = context.for_repo(context.scope.subproject)
    report = person_report(context.scope.but(person=parse_login(login)))
    if alone := opened(request, report):
        template = "reviews/work_list.html" if alone.table.columns is WORK_COLUMNS else "list.html"
        return context.render_list(report, alone, report.login, template)
    tables = shown_whole(report, request)
    lists = {
        key: preview(x.table, request, _MOST_WORK if key == "to-review" else PREVIEW_ROWS)
        for key, x in tables.items()
    }
    return context.render(
        "reviews/person.html",
        report=report,
        tables=tables,
        to_review=lists["to-review"],
        below=[lists[key] for key in ("could-take", "to-answer", "own", "snoozed")],
        folded=[tables[key] for key in FOLDED if tables[key].rows],
    )
