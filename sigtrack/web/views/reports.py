"""The page of a report that needs no view of its own."""

from django.http import HttpRequest, HttpResponse

from sigtrack.catalog import REPORTS
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame
from sigtrack.web.sections import opened


@page
def report(request: HttpRequest, sig: str, name: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    built = REPORTS[name].build(frame.scope)
    if alone := opened(request, built):
        return frame.render_list(built, alone)
    return frame.render_report(built)
