from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sigtrack.reports.kep import kep_report
from sigtrack.reports.keps import keps_report
from sigtrack.reports.schedule import schedule_report
from sigtrack.web.frame import Frame


@require_safe
def board(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    return frame.render(
        "keps.html", report=keps_report(frame.scope), schedule=schedule_report(frame.scope)
    )


@require_safe
def kep(request: HttpRequest, number: int) -> HttpResponse:
    frame = Frame.of(request)
    report = kep_report(frame.scope, number, request.GET.get("folder"))
    return frame.for_sig(report.sig).render("kep.html", report=report)
