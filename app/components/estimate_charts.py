"""Plotly figures of estimates with their intervals. A filled point is corrected, and a hollow one raw."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from app.components.charts import COLOURS, literal
from app.components.plain import shorten
from stance_engine.evaluation.calibration import Bin
from stance_engine.evaluation.diagnostics import Point
from stance_engine.prevalence.intervals import Interval
from stance_engine.question import STANCES

# By stance. None where there is no such figure.
Corrected = Sequence[Interval] | None
Raw = Sequence[float] | None
_PERCENT = {"tickformat": ".0%", "range": [-0.03, 1.03], "showgrid": True, "zeroline": False}
_POINTS = {"hoverinfo": "text", "cliponaxis": False, "showlegend": False}
_GREY = COLOURS["none"]


def _estimates(
    axis: str, found: Sequence[Interval | None], names: Sequence[str], colour: str
) -> dict[str, Any]:
    """A trace's points along one axis, with their bars and hover texts."""
    return _POINTS | {
        axis: [one and one.value for one in found],
        f"error_{axis}": {
            "array": [one and one.high - one.value for one in found],
            "arrayminus": [one and one.value - one.low for one in found],
            "color": colour,
        },
        "hovertext": [
            one and f"{literal(name)}: {one.value:.1%} ({one.low:.1%} to {one.high:.1%})"
            for name, one in zip(names, found, strict=True)
        ],
        "marker": {"color": colour, "size": 10},
    }


def _counted(axis: str, found: Sequence[float | None], names: Sequence[str], colour: str) -> dict[str, Any]:
    return _POINTS | {
        axis: list(found),
        "hovertext": [f"{literal(n)}, raw: {one or 0:.1%}" for n, one in zip(names, found, strict=True)],
        "marker": {"color": colour, "size": 10, "symbol": "diamond-open"},
    }


def _traces(
    axis: str, stance: int, names: Sequence[str], corrected: Sequence[Corrected], raw: Sequence[Raw]
) -> list[dict[str, Any]]:
    """One stance's corrected shares, and then its raw ones."""
    colour = COLOURS[STANCES[stance]]
    return [
        _estimates(axis, [one[stance] if one else None for one in corrected], names, colour),
        _counted(axis, [one[stance] if one else None for one in raw], names, colour),
    ]


def _with_legend(figure: go.Figure, corrected: bool, raw: bool) -> go.Figure:
    """Adds a legend for the kinds of point that are shown."""
    keys = [("corrected, with its 95% interval", "circle"), ("raw count", "diamond-open")]
    for name, symbol in compress(keys, (corrected, raw)):
        marker = {"symbol": symbol, "color": _GREY, "size": 10}
        figure.add_scatter(x=[None], y=[None], mode="markers", name=name, marker=marker)
    return figure.update_layout(showlegend=True, legend_itemclick=False, legend_itemdoubleclick=False)


def shares(corrected: Corrected, raw: Raw) -> go.Figure:
    figure = go.Figure()
    for n, stance in enumerate(STANCES):
        for points in _traces("x", n, [stance], [corrected], [raw]):
            figure.add_scatter(y=[n], mode="markers", **points)
    figure.update_yaxes(tickvals=[0, 1, 2], ticktext=STANCES, range=[2.5, -0.5], zeroline=False)
    return _with_legend(figure.update_xaxes(**_PERCENT), bool(corrected), bool(raw))


def groups(names: Sequence[str], corrected: Sequence[Corrected], raw: Sequence[Raw]) -> go.Figure:
    """A panel for each stance. Groups are placed by number, or Plotly would read "2020" as a quantity."""
    figure = make_subplots(cols=3, shared_yaxes=True, horizontal_spacing=0.04)
    places = list(range(len(names)))
    for n, stance in enumerate(STANCES):
        for points in _traces("x", n, names, corrected, raw):
            figure.add_scatter(y=places, mode="markers", row=1, col=n + 1, **points)
        figure.update_xaxes(title=stance, col=n + 1, **_PERCENT)
    ticks = [literal(shorten(name, 32)) for name in names]
    figure.update_yaxes(tickvals=places, ticktext=ticks, range=[len(names) - 0.5, -0.5], zeroline=False)
    return _with_legend(figure, any(corrected), any(raw))


def timeline(
    days: Sequence[Any], names: Sequence[str], corrected: Sequence[Corrected], raw: Sequence[Raw]
) -> go.Figure:
    figure = make_subplots(rows=3, shared_xaxes=True, vertical_spacing=0.07)
    for n, stance in enumerate(STANCES):
        lines = {"color": COLOURS[stance]}, {"color": COLOURS[stance], "dash": "dot", "width": 1}
        for points, line in zip(_traces("y", n, names, corrected, raw), lines, strict=True):
            figure.add_scatter(x=list(days), mode="lines+markers", line=line, row=n + 1, col=1, **points)
        figure.update_yaxes(title=stance, row=n + 1, **_PERCENT)
    step = len(days) // 6 + 1
    figure.update_xaxes(tickvals=list(days[::step]), ticktext=list(names[::step]))
    return _with_legend(figure, any(corrected), any(raw))


def reliability(bins: Sequence[Bin]) -> go.Figure:
    figure = go.Figure().add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": _GREY, "dash": "dot"})
    names = [f"{one.size} texts, {one.confidence:.0%} sure" for one in bins]
    points = _estimates("y", [one.accuracy for one in bins], names, COLOURS["analyst"])
    figure.add_scatter(x=[one.confidence for one in bins], mode="markers", **points)
    figure.update_xaxes(title="how sure the model was", **_PERCENT | {"range": [0.3, 1.02]})
    return figure.update_yaxes(title="how often it was right", **_PERCENT)


def learning(points: Sequence[Point]) -> go.Figure:
    """Each step is a doubling."""
    names = [f"{point.labels:,}" for point in points]
    drawn = _estimates("y", [p.accuracy for p in points], [f"{n} labels" for n in names], COLOURS["analyst"])
    figure = go.Figure().add_scatter(x=list(range(len(points))), mode="lines+markers", **drawn)
    figure.update_xaxes(title="labels", tickvals=list(range(len(points))), ticktext=names, zeroline=False)
    return figure.update_yaxes(title="accuracy", tickformat=".0%")
