"""The charts that compare models, and those of what a model learned."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.views.model_charts import FIRE_MARK, colour_of, model_line
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.charts import OBSERVED, draw, translucent

HEIGHT = 340
GUIDE = {"color": OBSERVED, "width": 1}
PERCENT_LOG = {"type": "log", "tickformat": "~%", "dtick": 1, "hoverformat": ".2~p"}
PERCENT = {"tickformat": "~%", "hoverformat": ".1%", "rangemode": "tozero"}
SMALL_LEGEND = {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0, "font": {"size": 11}}


def _lines(results: Results, table: pd.DataFrame, x: str, y: str, **options: Any) -> list[go.Scatter]:
    return [
        model_line(results, str(model), rows[x], rows[y], **options | ({"mode": "markers"} if len(rows) == 1 else {}))
        for model, rows in table.groupby("model", sort=False)
    ]


def _draw(traces: list[go.Scatter], key: str, x: dict[str, Any], y: dict[str, Any], **layout: Any) -> None:
    draw(traces, key, HEIGHT, {"xaxis": x, "yaxis": y, "hovermode": "closest", "legend": SMALL_LEGEND, **layout})


def _guide(x: Any, y: Any) -> go.Scatter:
    return go.Scatter(x=x, y=y, mode="lines", line=GUIDE, showlegend=False, hoverinfo="skip")


def precision_recall(results: Results, table: pd.DataFrame) -> None:
    x, y = (
        PERCENT | {"title": "Recall: fires caught"},
        PERCENT_LOG | {"title": "Precision: flagged cell-days with fire"},
    )
    _draw(_lines(results, table, "fires_caught", "precision"), "precision_recall", x, y)


def roc(results: Results, table: pd.DataFrame) -> None:
    x, y = PERCENT | {"title": "Fire-free cell-days flagged"}, PERCENT | {"title": "Fires caught"}
    _draw([_guide([0, 1], [0, 1]), *_lines(results, table, "false_alarm_rate", "fires_caught")], "roc", x, y)


def capture(results: Results, table: pd.DataFrame) -> None:
    x = PERCENT_LOG | {"title": "Top share of cell-days", "range": [-3, 0]}
    by_chance = np.geomspace(1e-3, 1, 40)
    traces = [_guide(by_chance, by_chance), *_lines(results, table, "cell_days_flagged", "fires_caught")]
    _draw(traces, "capture", x, PERCENT | {"title": "Fires caught"})


def reliability(results: Results, table: pd.DataFrame, key: str) -> None:
    table = table[table["observed"] > 0]
    ends = [table[["predicted", "observed"]].min(axis=None), table[["predicted", "observed"]].max(axis=None)]
    traces = [
        _guide(ends, ends),
        *_lines(results, table, "predicted", "observed", mode="lines+markers", marker={"size": 5}),
    ]
    _draw(traces, key, PERCENT_LOG | {"title": "Predicted chance"}, PERCENT_LOG | {"title": "Share that had fire"})


def murphy(results: Results, table: pd.DataFrame) -> None:
    x, y = PERCENT_LOG | {"title": "Act above this chance"}, {"title": "Mean cost per cell-day", "rangemode": "tozero"}
    _draw(_lines(results, table, "threshold", "mean_cost"), "murphy", x, y | {"tickformat": "~g"})


def by_season(results: Results, table: pd.DataFrame) -> None:
    ends = [table["season"].min() - 0.3, table["season"].max() + 0.3]
    traces = [_guide(ends, [1, 1]), *_lines(results, table, "season", "ratio", mode="lines+markers")]
    y = {"title": "Predicted / observed", "rangemode": "tozero", "hoverformat": ".2f"}
    _draw(traces, "by_season", {"dtick": 1, "tickformat": "d"}, y)


def effect(results: Results, model: str, curve: pd.DataFrame, limits: tuple[float, float], key: str) -> None:
    """One term's effect on the odds of fire, with its 95% band. `limits` are shared, so that sizes compare."""
    term, x, axis = curve["term"].iloc[0], curve["value"], dict[str, Any]()
    if term == DAY_OF_SEASON:
        x, axis = (
            pd.Timestamp(results.dates[0]) + pd.to_timedelta(x, "D"),
            {"tickformat": "%e %b", "hoverformat": "%e %b"},
        )
    odds, colour = np.exp(curve[["effect", "low", "high"]].astype(float)), colour_of(results, model)
    edge = {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        go.Scatter(x=x, y=odds["low"], **edge),
        go.Scatter(x=x, y=odds["high"], fill="tonexty", fillcolor=translucent(colour), **edge),
        go.Scatter(
            x=x, y=odds["effect"], mode="lines", line={"color": colour}, hovertemplate="×%{y:.2f}<extra></extra>"
        ),
    ]
    ticks = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
    y = {
        "type": "log",
        "range": np.array(limits) / np.log(10),
        "tickvals": ticks,
        "ticktext": [f"×{t:g}" for t in ticks],
    }
    title = {"title": text.escape(text.term_name(term, logged=False))}
    draw(traces, key, 230, {"xaxis": axis | title, "yaxis": y, "showlegend": False})


def fires_by_day(table: pd.DataFrame) -> None:
    # Any two years without a leap day will do: only the month and day are shown.
    dates = [f"{2001 + (day < table['day'].iloc[0])}-{day}" for day in table["day"]]
    traces = [
        go.Bar(x=dates, y=table["training"], name="Training seasons", marker={"color": OBSERVED, "line": {"width": 0}}),
        go.Scatter(x=dates, y=table["test"], name="Test seasons", line={"color": FIRE_MARK, "width": 1}),
    ]
    axes = {
        "xaxis": {"tickformat": "%e %b", "hoverformat": "%e %b"},
        "yaxis": {"title": "Mean fires a day", "hoverformat": ".1f"},
    }
    draw(traces, "fires_by_day", 420, axes | {"bargap": 0})
