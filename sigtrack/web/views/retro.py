from django.http import HttpRequest, HttpResponse

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.reports.retro.report import retro_report
from sigtrack.web.caching import page
from sigtrack.web.charts.retro import swimlane_chart
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview


@page
def retro(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    report = retro_report(context.scope)
    if alone := opened(request, report):
        return context.render_list(report, alone)
    outcomes = {
        outcome: [kep for kep in report.keps if kep.outcome is outcome]
        for outcome in (Outcome.MISSED, Outcome.IN_PROGRESS, Outcome.SHIPPED, Outcome.UNKNOWN)
        if outcome is not Outcome.IN_PROGRESS or not report.released
    }
    sides = [
        (
            title,
            [f for f in report.findings if f.went_well is side],
            [n for n in report.notes if n.went_well is side],
            side,
        )
        for title, side in (("Went well", True), ("Could be better", False))
    ]
    chart = swimlane_chart(report, context.when)
    return context.render_report(
        report,
        outcomes=outcomes,
        sides=sides,
        chart=chart,
        pulls=[(kep.number, pull) for kep in report.keps for pull in kep.pull_requests],
        days_green=preview(report.tables()[-1], request, 10),
    )
