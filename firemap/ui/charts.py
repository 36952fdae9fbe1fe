"""What all charts share: their frame, and a few marks. A page draws a figure with `layout.chart`."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from firemap.language import forms, reader
from firemap.language.catalogue import ENGLISH

OBSERVED = "#8a97a8"  # the grey of what happened, and of guides
BAND_OPACITY = 0.15
DAY_AND_MONTH = "%e %b"


def translucent(colour: str) -> str:
    """For a band around a line of the colour #rrggbb."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {BAND_OPACITY})"


def guide(x: Any, y: Any) -> go.Scatter:
    """A thin line to judge the others by."""
    return go.Scatter(x=x, y=y, mode="lines", line={"color": OBSERVED, "width": 1}, showlegend=False, hoverinfo="skip")


def vertical_line(x: float | str) -> dict[str, Any]:
    """For a layout's `shapes`."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": OBSERVED}}


def local_forms() -> dict[str, Any]:
    """Plotly's settings for the reader's separators, and names of months and days."""
    if reader().language == ENGLISH:
        return {}
    months = [dt.date(2000, month, 1) for month in range(1, 13)]
    from_sunday = [dt.date(2000, 1, day) for day in range(2, 9)]
    local = {
        "decimal": forms.symbols().decimal,
        "thousands": forms.symbols().thousands,
        "months": [forms.date(month, "LLLL") for month in months],
        "shortMonths": [forms.date(month, "LLL") for month in months],
        "days": [forms.date(day, "EEEE") for day in from_sunday],
        "shortDays": [forms.date(day, "EEE") for day in from_sunday],
    }
    return {"locale": "reader", "locales": {"reader": {"format": local}}}


def figure(traces: Sequence[Any], height: int, layout: dict[str, Any]) -> go.Figure:
    """`layout` is plotly's, and goes over the usual one."""
    usual_layout = {
        "height": height,
        "template": "none",
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0, "traceorder": "normal"},
        "showlegend": True,
        "hovermode": "x unified",
    }
    whole_layout: dict[str, Any] = usual_layout | {"xaxis": {}, "yaxis": {}} | layout
    for name, settings in whole_layout.items():
        if name.startswith(("xaxis", "yaxis")):
            whole_layout[name] = settings | {"automargin": True}
    return go.Figure(list(traces), whole_layout)
