from django.http import HttpRequest, HttpResponse

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.reports.retro.report import retro_report
from sigtrack.reports.retro.trends import trends_report
from sigtrack.web.caching import page
from sigtrack.web.charts.retro import swimlane_chart
from sigtrack.web.frame import Frame
from sigtrack.web.sections import Section


@page
def retro(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    report = retro_report(frame.scope)
    outcomes = [
        Section(outcome, outcome.capitalize(), [k for k in report.keps if k.outcome is outcome])
        for outcome in (Outcome.MISSED, Outcome.SHIPPED, Outcome.UNKNOWN)
    ]
    sides = [
        (
            title,
            [f for f in report.findings if f.went_well is side],
            [n for n in report.notes if n.went_well is side],
            side,
        )
        for title, side in (("Went well", True), ("Could be better", False))
    ]
    chart = swimlane_chart(report, frame.when)
    return frame.render("retro.html", report=report, outcomes=outcomes, sides=sides, chart=chart)


@page
def trends(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    report = trends_report(frame.scope)
    widest = max((row.proposed for row in report.rows), default=0)
    return frame.render("trends.html", report=report, widest=widest)
