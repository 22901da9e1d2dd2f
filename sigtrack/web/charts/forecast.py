"""Draw what the forecast said against what happened."""

from sigtrack.domain.forecast.odds import Record
from sigtrack.web.charts.figures import Figure, time_chart


def record_chart(record: Record) -> Figure:
    bands = record.bands
    perfect = {
        "type": "scatter",
        "mode": "lines",
        "x": [0, 1],
        "y": [0, 1],
        "line": {"color": "var(--faint)", "width": 1, "dash": "dot"},
        "hoverinfo": "skip",
    }
    points = {
        "type": "scatter",
        "mode": "lines+markers+text",
        "x": [band.said for band in bands],
        "y": [band.happened for band in bands],
        "text": [f"{band.forecasts:,}" for band in bands],
        "textposition": "top center",
        "cliponaxis": False,
        "line": {"color": "var(--accent)", "width": 2.5},
        "marker": {"size": 9},
        "hovertemplate": "Said %{x}, and %{y} of %{text} merged<extra></extra>",
    }
    chart = time_chart([perfect, points], ())
    layout = chart["layout"]
    shares = {"type": "linear", "tickformat": ".0%", "range": [0, 1.02], "dtick": 0.25}
    layout["xaxis"] |= shares | {"title": {"text": "The chance that it gave"}}
    layout["yaxis"] |= shares | {"title": {"text": "The share that merged"}}
    layout["hovermode"] = "closest"
    return chart
