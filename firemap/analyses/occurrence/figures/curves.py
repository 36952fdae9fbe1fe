"""The charts that compare models' ranking and calibration."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.figures.lines import model_line
from firemap.store.results import Results
from firemap.ui.charts import figure, guide

HEIGHT = 340
PERCENT_LOG_AXIS = {"type": "log", "tickformat": "~%", "dtick": 1, "hoverformat": ".2~p"}
PERCENT_AXIS = {"tickformat": "~%", "hoverformat": ".1%", "rangemode": "tozero"}
SMALL_LEGEND = {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0, "font": {"size": 11}}
SMALLEST_SHARE_FLAGGED = 1e-3  # where the capture curve starts
GUIDE_OVERHANG = 0.3  # seasons


def _lines(results: Results, table: pd.DataFrame, x: str, y: str, **options: Any) -> list[go.Scatter]:
    """One for each model, from the columns `x` and `y`."""
    lines = []
    for model, rows in table.groupby("model", sort=False):
        line = model_line(results, str(model), rows[x], rows[y], **options)
        if len(rows) == 1:
            line.update(mode="markers")
        lines.append(line)
    return lines


def _framed(traces: list[go.Scatter], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> go.Figure:
    return figure(traces, HEIGHT, {"xaxis": x_axis, "yaxis": y_axis, "hovermode": "closest", "legend": SMALL_LEGEND})


def precision_recall(results: Results, ranking: pd.DataFrame) -> go.Figure:
    x_axis = PERCENT_AXIS | {"title": "Recall: fires caught"}
    y_axis = PERCENT_LOG_AXIS | {"title": "Precision: flagged cell-days with fire"}
    return _framed(_lines(results, ranking, "fires_caught", "precision"), x_axis, y_axis)


def roc(results: Results, ranking: pd.DataFrame) -> go.Figure:
    traces = [guide([0, 1], [0, 1]), *_lines(results, ranking, "false_alarm_rate", "fires_caught")]
    x_axis = PERCENT_AXIS | {"title": "Fire-free cell-days flagged"}
    y_axis = PERCENT_AXIS | {"title": "Fires caught"}
    return _framed(traces, x_axis, y_axis)


def capture(results: Results, ranking: pd.DataFrame) -> go.Figure:
    by_chance = np.geomspace(SMALLEST_SHARE_FLAGGED, 1, num=40)
    traces = [guide(by_chance, by_chance), *_lines(results, ranking, "cell_days_flagged", "fires_caught")]
    x_axis = PERCENT_LOG_AXIS | {"title": "Top share of cell-days", "range": [np.log10(SMALLEST_SHARE_FLAGGED), 0]}
    y_axis = PERCENT_AXIS | {"title": "Fires caught"}
    return _framed(traces, x_axis, y_axis)


def reliability(results: Results, table: pd.DataFrame) -> go.Figure:
    table = table[table["observed"] > 0]  # a log axis has no 0
    shares = table[["predicted", "observed"]]
    ends = [shares.min(axis=None), shares.max(axis=None)]
    lines = _lines(results, table, "predicted", "observed", mode="lines+markers", marker={"size": 5})
    x_axis = PERCENT_LOG_AXIS | {"title": "Predicted chance"}
    y_axis = PERCENT_LOG_AXIS | {"title": "Share that had fire"}
    return _framed([guide(ends, ends), *lines], x_axis, y_axis)


def murphy(results: Results, table: pd.DataFrame) -> go.Figure:
    x_axis = PERCENT_LOG_AXIS | {"title": "Act above this chance"}
    y_axis = {"title": "Mean cost per cell-day", "rangemode": "tozero", "tickformat": "~g"}
    return _framed(_lines(results, table, "threshold", "mean_cost"), x_axis, y_axis)


def by_season(results: Results, table: pd.DataFrame) -> go.Figure:
    ends = [table["season"].min() - GUIDE_OVERHANG, table["season"].max() + GUIDE_OVERHANG]
    traces = [guide(ends, [1, 1]), *_lines(results, table, "season", "ratio", mode="lines+markers")]
    x_axis = {"dtick": 1, "tickformat": "d"}
    y_axis = {"title": "Predicted / observed", "rangemode": "tozero", "hoverformat": ".2f"}
    return _framed(traces, x_axis, y_axis)
