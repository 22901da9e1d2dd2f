from django.http import HttpRequest, HttpResponse

from sigtrack.reports.ci.drafts import draft_of
from sigtrack.reports.ci.failures import FAILURE_COLUMNS
from sigtrack.reports.ci.report import ci_report
from sigtrack.reports.tables import NO_LIMIT, RowLimit, Table
from sigtrack.reports.triage.similar import similar_issues
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview

_FAILING_SHOWN, _OTHERS_SHOWN = 10, 5


@page
def ci(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    key, needs_all = request.GET.get("failure"), request.GET.keys() & {"failure", "sort"}
    limit = NO_LIMIT if needs_all else RowLimit(_OTHERS_SHOWN + 1, request.GET.get("list"))
    report = ci_report(context.scope, limit)
    if key:
        row = report.row(key)
        draft = draft_of(row, report.sig)
        return context.render_report(
            report,
            lists=[preview(Table("failure", "One failure", FAILURE_COLUMNS, [row]), request)],
            is_alone=True,
            draft=draft,
            similar=similar_issues(draft.title, report.as_of),
        )
    tables, alone = report.failure_tables(), opened(request, report)
    if alone and alone.key not in (table.key for table in tables):
        return context.render_list(report, alone)
    lists = [
        preview(x, request, _OTHERS_SHOWN if x.key in ("flaky", "stale") else _FAILING_SHOWN)
        for x in tables
    ]
    return context.render_report(report, lists=[alone] if alone else lists, is_alone=bool(alone))
