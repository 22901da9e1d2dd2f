"""Draw one lane for each KEP's code, against the freezes."""

from datetime import datetime
from html import escape
from textwrap import shorten

from sigtrack.addresses import Links
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.retro.pulls import Course
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import format_instant
from sigtrack.reports.retro.keps import OutcomeRow
from sigtrack.reports.retro.report import RetroReport
from sigtrack.web.charts.figures import Figure, time_chart

_LANE_HEIGHT = 26
# For each moment of a pull request: its field, its symbol and its colour.
_MOMENTS = {
    "Opened": ("opened_at", "circle-open", "muted"),
    "Left WIP": ("ready_at", "circle", "muted"),
    "First review": ("first_review_at", "square", "series-2"),
    "API review asked": ("api_asked_at", "diamond-open", "accent"),
    "API review given": ("api_first_look_at", "diamond", "accent"),
    "Merged": ("merged_at", "star", "good"),
}


def swimlane_chart(report: RetroReport, links: Links) -> Figure | None:
    lanes = [(kep, pull) for kep in report.keps for pull in kep.pull_requests]
    if not lanes or not report.deadlines:
        return None
    first, last = report.deadlines[0].at, report.deadlines[-1].at
    end = min(report.as_of, last)

    def within(moment: datetime) -> str:
        return format_instant(min(max(moment, first), end))

    def bars(name: str, dash: str, stretches: list[tuple[int, datetime, datetime]]) -> Figure:
        return {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "hoverinfo": "skip",
            "x": [x for _, a, b in stretches for x in (within(a), within(b), None)],
            "y": [y for lane, _, _ in stretches for y in (lane, lane, None)],
            "line": {"color": "var(--faint)", "width": 2, "dash": dash},
        }

    pulls = list(enumerate(pull for _, pull in lanes))
    traces = [
        bars("WIP", "dot", [(i, p.opened_at, p.ready_at or p.closed_at or end) for i, p in pulls]),
        bars(
            "Open", "solid", [(i, p.ready_at, p.closed_at or end) for i, p in pulls if p.ready_at]
        ),
        *(_markers(name, pulls, first, end, links) for name in _MOMENTS),
    ]
    chart = time_chart(traces, [d for d in report.deadlines if d.name is not Phase.CYCLE_START])
    layout = chart["layout"]
    # Plotly reads its labels as HTML.
    names = [escape(_lane_name(kep, pull)) for kep, pull in lanes]
    layout["yaxis"] |= {
        "tickvals": list(range(len(lanes))),
        "ticktext": names,
        "range": [len(lanes) - 0.5, -0.5],
        "ticklabelstandoff": 10,
    }
    layout |= {
        "height": 100 + _LANE_HEIGHT * len(lanes),
        "meta": {"narrow_ticks": [f"{kep.number} #{pull.number}" for kep, pull in lanes]},
        "hovermode": "closest",
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "xref": "container",
            "x": 0,
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
        },
    }
    return chart


def _lane_name(kep: OutcomeRow, pull: Course) -> str:
    outcome = f" · {kep.outcome}" if kep.outcome in (Outcome.SHIPPED, Outcome.MISSED) else ""
    return f"{kep.number} {shorten(kep.title, 26, placeholder='…')} #{pull.number}{outcome}"


def _markers(
    name: str, pulls: list[tuple[int, Course]], first: datetime, end: datetime, links: Links
) -> Figure:
    field, symbol, colour = _MOMENTS[name]
    shown = [
        (lane, pull, at)
        for lane, pull in pulls
        if (at := getattr(pull, field)) and first <= at <= end
        if field != "ready_at" or pull.was_wip
    ]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [format_instant(at) for _, _, at in shown],
        "y": [lane for lane, _, _ in shown],
        "text": [f"#{pull.number}" for _, pull, _ in shown],
        "customdata": [links.to_item(Ref(pull.repo, pull.number)) for _, pull, _ in shown],
        "hovertemplate": "%{text}, %{x|%-d %b}",
        "marker": {"symbol": symbol, "size": 10, "color": f"var(--{colour})"},
    }
