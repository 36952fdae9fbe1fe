"""The pages' charts, with one colour per model everywhere."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

OBSERVED = "#8a97a8"


def translucent(colour: str) -> str:
    return f"rgba{(*bytes.fromhex(colour[1:]), 0.15)}"


def draw(traces: Sequence[Any], key: str, height: int, layout: dict[str, Any], **options: Any) -> Any:
    common = {
        "height": height,
        "template": "none",
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0, "traceorder": "normal"},
        "showlegend": True,
        "hovermode": "x unified",
    }
    figure = go.Figure(list(traces), common | layout)
    figure.update_xaxes(automargin=True).update_yaxes(automargin=True)
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)
