"""Build Plotly figures as plain data, which is far quicker than its classes.

A colour is a CSS variable, which `static/js/chart.js` looks up so that it follows the theme.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.times import format_instant

Figure = dict[str, Any]

_MARKED = (Phase.ENHANCEMENTS_FREEZE, Phase.CODE_FREEZE, Phase.RELEASE)


def line(
    name: str, moments: Sequence[datetime], values: Sequence[Any], colour: str, links: list[str]
) -> Figure:
    return {
        "type": "scatter",
        "mode": "lines" if len(moments) > 1 else "markers",
        "name": name,
        "x": [format_instant(at) for at in moments],
        "y": list(values),
        "customdata": links,
        "line": {"color": f"var(--{colour})", "width": 2.5},
    }


def time_chart(
    traces: list[Figure], deadlines: Sequence[Deadline], labelled: Sequence[Figure] = ()
) -> Figure:
    marked = [deadline for deadline in deadlines if deadline.name in _MARKED]
    axis = {"gridcolor": "var(--line)", "zeroline": False, "fixedrange": True, "automargin": True}
    return {
        "data": traces,
        "layout": {
            "margin": {"l": 8, "r": 8, "t": 24, "b": 8},
            "font": {"color": "var(--muted)", "size": 13},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "showlegend": False,
            "hovermode": "x unified",
            "hoverlabel": {"bgcolor": "var(--surface)", "bordercolor": "var(--line)"},
            "xaxis": axis | {"showgrid": False, "tickformat": "%-d %b", "type": "date"},
            "yaxis": axis | {"rangemode": "tozero", "tickformat": ",d", "nticks": 6},
            "shapes": [_rule(deadline) for deadline in marked],
            "annotations": [*map(_rule_label, marked), *_line_labels(labelled)],
        },
    }


def _rule(deadline: Deadline) -> Figure:
    at = format_instant(deadline.at)
    style = {"color": "var(--faint)", "width": 1, "dash": "dot"}
    return {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": style}


def _rule_label(deadline: Deadline) -> Figure:
    return {
        "text": deadline.name.label.replace("Enhancements", "Enh."),
        "x": format_instant(deadline.at),
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
        "showarrow": False,
    }


def _line_labels(lines: Sequence[Figure]) -> list[Figure]:
    """Put a label at each line's end, and move apart the labels that would overlap."""
    tallest = max((max(trace["y"]) for trace in lines), default=0) + 1
    labels, floor = [], 0.0
    for trace in sorted(lines, key=lambda trace: trace["y"][-1]):
        height = max(trace["y"][-1], floor)
        floor = height + tallest * 0.1
        labels.append(
            {
                "text": f"<b>{trace['y'][-1]:,}</b> {trace['name'].lower()}",
                "x": trace["x"][-1],
                "y": height,
                "xanchor": "left",
                "xshift": 4,
                "showarrow": False,
                "font": {"color": trace["line"]["color"]},
            }
        )
    return labels
