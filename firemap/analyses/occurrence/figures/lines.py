"""Charts of the occurrence models, with one colour for each model everywhere."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.naming import model_name
from firemap.language import tr
from firemap.names import BASELINE, INDEX
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.charts import DAY_AND_MONTH, figure, vertical_line

FIRE_COLOUR = "#2f62c9"
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
MODEL_COLOURS = {
    "constant": "#999999",
    "climatology": "#0072b2",
    "index": "#7a5c3e",
    "logistic": "#009e73",
    "gam": "#d55e00",
    "bagged_trees": "#e69f00",
    "random_forest": "#cc79a7",
    "neural_nets": "#56b4e9",
    "adaptive": "#c9305f",
}
MODEL_DASHES = {"constant": "dot", "climatology": "dash", "index": "dashdot"}
SPARE_COLOURS = ("#7f5fd1", "#8c6d31", "#1b9aaa", "#6b8e23", "#5c6f8a")
MOST_LINES = 8  # that can be told apart in one chart


def usual_lines(results: Results) -> list[str]:
    """The two baselines, the default model, and as many of the last of the others as there is room for."""
    always_shown = {BASELINE, results.occurrence.default_model} | ({INDEX} & set(results.models))
    others = [name for name in results.models if name not in (*always_shown, "constant")]
    room = MOST_LINES - len(always_shown)
    shown = {*always_shown, *others[-room:]}
    return [name for name in results.models if name in shown]


def colour_of(results: Results, model: str) -> str:
    if model in MODEL_COLOURS:
        return MODEL_COLOURS[model]
    others = [name for name in (*results.models, model) if name not in MODEL_COLOURS]
    return SPARE_COLOURS[others.index(model) % len(SPARE_COLOURS)]


def model_line(results: Results, model: str, x: Any, y: Any, mode: str = "lines", **options: Any) -> go.Scatter:
    line = {"color": colour_of(results, model), "width": 2, "dash": MODEL_DASHES.get(model, "solid")}
    return go.Scatter(x=x, y=y, name=text.escape(model_name(model)), line=line, mode=mode, **options)


def dates_of(table: pd.DataFrame) -> list[str]:
    return np.datetime_as_string(table["date"].to_numpy(), "D").tolist()


def cell_season(results: Results, season: pd.DataFrame, models: Sequence[str], date: np.datetime64) -> go.Figure:
    """One cell's chance through a season, with its fires, and a line at `date`."""
    dates = dates_of(season)
    lines = [model_line(results, model, dates, 100 * season[model], hovertemplate="%{y:.2r}%") for model in models]
    fire_days = season[season["fires"].fillna(0) > 0]
    fires = go.Scatter(
        x=dates_of(fire_days),
        y=np.zeros(len(fire_days)),
        customdata=fire_days["fires"].astype(int),
        name=text.escape(tr("Fire")),
        mode="markers",
        cliponaxis=False,
        marker={"color": FIRE_COLOUR, "size": 9},
        hovertemplate="%{customdata}",
    )
    layout = {
        "xaxis": {"tickformat": DAY_AND_MONTH, "hoverformat": "%e %b %Y"},
        "yaxis": {"ticksuffix": "%", "rangemode": "tozero"},
        "shapes": [vertical_line(str(date))],
    }
    return figure([*lines, fires], 220, layout)
