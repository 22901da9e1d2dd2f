"""Serve the pages that need no view module of their own: plain reports, and the glossary."""

from django.http import HttpRequest, HttpResponse

from sigtrack.catalog import REPORTS
from sigtrack.domain.keps.checklist.gates import GATES
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened


@page
def report(request: HttpRequest, sig: str, name: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    built = REPORTS[name].of(context.scope.project).build(context.scope)
    if alone := opened(request, built):
        return context.render_list(built, alone)
    return context.render_report(built)


@page
def glossary(request: HttpRequest) -> HttpResponse:
    return PageContext.of(request).render("help.html", gates=GATES)
