from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.reports.retro import retro_report
from sigtrack.web.frame import Frame
from sigtrack.web.sections import Section


@require_safe
def retro(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    report = retro_report(frame.scope)
    outcomes = [
        Section(outcome, outcome.capitalize(), [k for k in report.keps if k.outcome is outcome])
        for outcome in Outcome
    ]
    return frame.render("retro.html", report=report, outcomes=outcomes)
