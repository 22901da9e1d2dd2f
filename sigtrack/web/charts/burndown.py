from sigtrack.domain.times import format_instant
from sigtrack.reports.burndown import BurndownReport
from sigtrack.web.charts.figures import Figure, line, time_chart


def burndown_chart(report: BurndownReport) -> Figure | None:
    points = report.points
    if not points or report.coverage.is_unknown:
        return None
    moments = [point.at for point in points]
    links = [f"?release={report.release}&as_of={format_instant(at)}" for at in moments]
    lines = [
        line("Pull requests", moments, [point.prs for point in points], "accent", links),
        line("Issues", moments, [point.issues for point in points], "series-2", links),
    ]
    return time_chart(lines, report.deadlines, lines)
