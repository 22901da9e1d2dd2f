from dataclasses import replace

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from sigtrack import clock
from sigtrack.addresses import published
from sigtrack.reports.status.health import sync_health
from sigtrack.reports.status.report import status_report
from sigtrack.store.items.rebuild import DERIVING
from sigtrack.store.items.visibility import hidden
from sigtrack.web.context import PageContext
from sigtrack.web.tables import shown_whole


@require_safe
def status(request: HttpRequest) -> HttpResponse:
    context = PageContext.of(request)
    report = status_report(context.scope.but(as_of=context.now))
    if published():  # only an operator needs to know which repository is private
        report = replace(report, sources=tuple(x for x in report.sources if x.name not in hidden()))
    return context.render("status/status.html", report=report, tables=shown_whole(report, request))


@require_safe
def summary(request: HttpRequest) -> HttpResponse:
    """Render the header's note on the sync, which an open page asks for again."""
    now = clock.now()
    return render(request, "status/_sync.html", {"health": sync_health(now), "now": now})


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok", "deriving": DERIVING.is_set()})
