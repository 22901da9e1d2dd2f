"""Draw the scope and the remaining work as lines, above a strip of each day's changes."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from sigtrack.domain.burndown.projection import ProjectedRange
from sigtrack.domain.burndown.series import Day, Series
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_instant
from sigtrack.reports.burndown.cycle import Overlay
from sigtrack.reports.burndown.report import NUMBERS, BurndownReport
from sigtrack.web.charts.figures import Figure, line, time_chart

# Gives the address of the list behind one of a day's numbers.
LinkTo = Callable[[Release | None, datetime, str], str]

_STRIP = 0.2  # of the chart's height
_FEWEST_DAYS = 14


def burndown_chart(
    report: BurndownReport,
    series: Series,
    overlay: Overlay | None,
    link_to: LinkTo,
) -> Figure | None:
    if not (days := report.series[series]):
        return None
    moments = [day.at for day in days]
    links = {name: [link_to(report.release, at, name) for at in moments] for name in NUMBERS}
    lines = [
        line("In scope", moments, [day.scope for day in days], "muted", links["scope"]),
        line("Remaining", moments, [day.remaining for day in days], "accent", links["remaining"]),
    ]
    lines[0]["line"]["width"] = 1.5
    bars = _bars(days, links)
    band = report.projection.band if series is Series.PRS else ()
    behind = [
        *([_band(band), _expected(band)] if band else []),
        *([_previous(overlay, link_to)] if overlay else []),
    ]
    chart = time_chart([*behind, *lines, *bars], report.deadlines, () if band else lines)

    layout = chart["layout"]
    if band:
        # The band begins where the lines end, so their labels go back along them.
        layout["annotations"] += [*_labels_before(days[-1]), _band_label(band[-1])]
    layout["annotations"] += _key(bars)
    if overlay:
        layout["annotations"].append(_previous_label(overlay))
    if not report.deadlines:
        layout["xaxis"] |= {"tickformat": "%-d %b\n%Y", "hoverformat": "%-d %b %Y"}
        if len(days) < _FEWEST_DAYS:
            # Plotly would zoom in to hours, with repeated labels and bars as wide as the chart.
            ends = (moments[0] + timedelta(n) for n in (-2, _FEWEST_DAYS + 2))
            layout["xaxis"]["range"] = list(map(format_instant, ends))
    layout["barmode"] = "relative"
    layout["xaxis"]["anchor"] = "y2"
    strip = {"domain": [0, _STRIP], "showgrid": False, "showticklabels": False}
    layout["yaxis2"] = layout["yaxis"] | strip | {"zeroline": True, "zerolinecolor": "var(--line)"}
    layout["yaxis"]["domain"] = [_STRIP + 0.11, 1]
    tallest = max(y for trace in (*behind, *lines) for y in trace["y"])
    if tallest < layout["yaxis"]["nticks"]:
        # Plotly would put ticks between the counts, and their rounded labels would repeat.
        layout["yaxis"] |= {"dtick": 1, "range": [0, tallest + 1]}
    return chart


def _bars(days: Sequence[Day], links: dict[str, list[str]]) -> list[Figure]:
    """Arrivals point up and departures down."""
    kinds = (
        ("added", "muted", [day.added for day in days]),
        ("finished", "accent", [-day.finished for day in days]),
        ("pushed_out", "series-2", [-day.pushed_out for day in days]),
    )
    moments = [format_instant(day.at) for day in days]
    return [
        {
            "type": "bar",
            "name": NUMBERS[name],
            "x": moments,
            "y": values,
            "yaxis": "y2",
            "width": 0.7 * 86_400_000,  # in ms; else a day still running would thin every bar
            "customdata": links[name],
            "hovertext": [str(abs(value)) for value in values],
            "hoverinfo": "text+name",
            "marker": {"color": f"var(--{colour})"},
        }
        for name, colour, values in kinds
    ]


def _key(bars: Sequence[Figure]) -> list[Figure]:
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "yanchor": "bottom"}
    return [
        _label(f"■ {bar['name'].lower()}", "muted", y=_STRIP, xshift=shift, **place)
        | {"font": bar["marker"] | {"size": 12}, "bgcolor": "rgba(0,0,0,0)"}
        for bar, shift in zip(bars, (0, 68, 148), strict=True)
    ]


def _band(band: Sequence[ProjectedRange]) -> Figure:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "Projection",
        "x": [format_instant(each.at) for each in (*band, *reversed(band))],
        "y": [*(each.high for each in band), *(each.low for each in reversed(band))],
        "fill": "toself",
        "fillcolor": "var(--accent-wash)",
        "line": {"color": "var(--accent)", "width": 1, "dash": "dot"},
        "hoverinfo": "skip",
    }


def _expected(band: Sequence[ProjectedRange]) -> Figure:
    ends = (band[0], band[-1])
    trace = line("Expected", [x.at for x in ends], [x.expected for x in ends], "accent", [])
    trace["line"] |= {"width": 1.5, "dash": "dash"}
    return trace | {"hoverinfo": "skip"}


def _band_label(end: ProjectedRange) -> Figure:
    text, at = f"<b>{end.expected}</b> expected", format_instant(end.at)
    return _label(text, "accent", x=at, y=end.expected, xanchor="left", xshift=4)


def _labels_before(day: Day) -> list[Figure]:
    place = {"x": format_instant(day.at), "xanchor": "right"}
    return [
        _label(f"<b>{day.scope:,}</b> in scope", "muted", y=day.scope, yshift=12, **place),
        _label(f"<b>{day.remaining:,}</b> left", "accent", y=day.remaining, yshift=-16, **place),
    ]


def _previous(overlay: Overlay, link_to: LinkTo) -> Figure:
    moments = [day.at + overlay.shift for day in overlay.days]
    values = [day.remaining for day in overlay.days]
    links = [link_to(overlay.release, day.at, "remaining") for day in overlay.days]
    trace = line(f"Remaining in {overlay.release}", moments, values, "text", links)
    trace["line"] |= {"width": 1.5, "dash": "dash"}
    return trace


def _previous_label(overlay: Overlay) -> Figure:
    """Label the previous release at its peak, since the lines' ends are crowded."""
    peak = max(overlay.days, key=lambda day: day.remaining)
    at = format_instant(peak.at + overlay.shift)
    return _label(str(overlay.release), "text", x=at, y=peak.remaining, yanchor="bottom")


def _label(text: str, colour: str, **place: object) -> Figure:
    font = {"color": f"var(--{colour})"}
    return {"text": text, "showarrow": False, "font": font, "bgcolor": "var(--surface)", **place}
