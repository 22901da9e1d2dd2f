from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sigtrack.reports.burndown import burndown_report
from sigtrack.web.charts.burndown import burndown_chart
from sigtrack.web.frame import Frame
from sigtrack.web.sections import Section, opened


@require_safe
def burndown(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    report = burndown_report(frame.scope)
    sections = [
        Section("pull-requests", "Pull requests left", report.pull_requests, limit=25),
        Section("issues", "Issues left", report.issues, limit=25),
    ]
    if alone := opened(request, sections):
        return frame.render_list(alone, report, "Burndown")
    return frame.render(
        "burndown.html", report=report, sections=sections, chart=burndown_chart(report)
    )
