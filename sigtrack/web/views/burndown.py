from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import TypeVar
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.burndown import Change, Series
from sigtrack.domain.burndown_groups import Group
from sigtrack.domain.errors import parse_choice
from sigtrack.domain.times import format_instant
from sigtrack.reports.burndown.cycle import previous_overlay
from sigtrack.reports.burndown.report import burndown_report
from sigtrack.web.caching import page
from sigtrack.web.charts.burndown import burndown_chart
from sigtrack.web.frame import Frame
from sigtrack.web.sections import Section, opened

T = TypeVar("T")

_TITLES = {
    Group.BLOCKERS: "Release blockers",
    Group.REGRESSIONS: "Regressions",
    Group.OLD_FAILURES: "Failing tests and flakes from before the cycle",
    Group.LGTM_AND_APPROVED: "Pull requests with lgtm and approved",
    Group.HELD: "Pull requests with lgtm and approved, but on hold",
    Group.LGTM_ONLY: "Pull requests with lgtm only",
    Group.APPROVED_ONLY: "Pull requests approved only",
    Group.OTHER_PULLS: "Pull requests with neither lgtm nor approved",
    Group.OTHER_ISSUES: "Other issues",
    Group.NO_MILESTONE: "Approved, with no milestone",
}


class Comparison(StrEnum):
    PREVIOUS = "previous"


@page
def burndown(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    series = parse_choice(Series, request.GET.get("series") or Series.PRS)
    compare = parse_choice(Comparison, asked) if (asked := request.GET.get("compare")) else None
    report = burndown_report(frame.scope)
    groups = [Section(group.value, _TITLES[group], rows) for group, rows in report.groups.items()]
    pull_changes = _changes(Series.PRS, report.changes.prs)
    issue_changes = _changes(Series.ISSUES, report.changes.issues)
    behind_figures = [
        Section("pull-requests", "Pull requests left", report.pull_requests),
        Section("issues", "Issues left", report.issues),
    ]
    if alone := opened(request, [*behind_figures, *groups, *pull_changes, *issue_changes]):
        return frame.render_list(alone, report, "Burndown")

    overlay = previous_overlay(frame.scope, series) if compare else None
    link_to = partial(_day_link, frame)
    return frame.render(
        "burndown.html",
        report=report,
        series=series,
        all_series=list(Series),
        compare=compare,
        overlay=overlay,
        chart=burndown_chart(report, series, overlay, link_to),
        table=[(day, link_to(day.at)) for day in reversed(report.series[series] or ())],
        groups=groups,
        keps=Section("keps", "KEPs left", report.keps or ()),
        item_changes={Series.PRS: pull_changes, Series.ISSUES: issue_changes}.get(series, []),
        kep_changes=_changes(series, report.changes.keps or {}) if series is Series.KEPS else [],
    )


def _changes(series: Series, changes: Mapping[Change, Sequence[T]]) -> list[Section[T]]:
    return [
        Section(f"{series}-{change}", f"{series.label} {change.replace('_', ' ')}", rows)
        for change, rows in changes.items()
    ]


def _day_link(frame: Frame, at: datetime) -> str:
    """Without the filter, so that each list is as long as the number that led to it."""
    kept = {key: v for key in ("series", "compare", "repo") if (v := frame.request.GET.get(key))}
    query = {"release": frame.scope.release, "as_of": format_instant(at), **kept}
    return f"?{urlencode(query, safe=':')}"
