"""Charts of the occurrence models, with one colour for each model everywhere."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.charts import OBSERVED, draw, translucent

MOST_MORNINGS = 45
FIRE_MARK = "#2f62c9"
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
MODEL_COLOURS = {
    "constant": "#999999",
    "climatology": "#0072b2",
    "logistic": "#009e73",
    "gam": "#d55e00",
    "bagged_trees": "#e69f00",
    "random_forest": "#cc79a7",
    "neural_nets": "#56b4e9",
    "adaptive": "#c9305f",
}
MODEL_DASHES = {"constant": "dot", "climatology": "dash"}
SPARE_COLOURS = ("#7f5fd1", "#8c6d31", "#1b9aaa", "#6b8e23", "#5c6f8a")


def colour_of(results: Results, model: str) -> str:
    others = [name for name in (*results.models, model) if name not in MODEL_COLOURS]
    return MODEL_COLOURS.get(model) or SPARE_COLOURS[others.index(model) % len(SPARE_COLOURS)]


def model_line(results: Results, model: str, x: Any, y: Any, **options: Any) -> go.Scatter:
    line = {"color": colour_of(results, model), "width": 2, "dash": MODEL_DASHES.get(model, "solid")}
    return go.Scatter(x=x, y=y, name=text.escape(model_name(model)), line=line, **{"mode": "lines"} | options)


def _dates(table: pd.DataFrame) -> list[str]:
    return np.datetime_as_string(table["date"].to_numpy(), "D").tolist()


def cell_season(results: Results, season: pd.DataFrame, models: Sequence[str], date: np.datetime64) -> None:
    dates = _dates(season)
    traces = [model_line(results, model, dates, 100 * season[model], hovertemplate="%{y:.2r}%") for model in models]
    burnt = season[season["fires"].fillna(0) > 0]
    traces.append(
        go.Scatter(
            x=_dates(burnt),
            y=np.zeros(len(burnt)),
            customdata=burnt["fires"].astype(int),
            name="Fire",
            mode="markers",
            cliponaxis=False,
            marker={"color": FIRE_MARK, "size": 9},
            hovertemplate="%{customdata}",
        )
    )
    today = {
        "type": "line",
        "x0": str(date),
        "x1": str(date),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": OBSERVED},
    }
    axes = {
        "xaxis": {"tickformat": "%e %b", "hoverformat": "%e %b %Y"},
        "yaxis": {"ticksuffix": "%", "rangemode": "tozero"},
    }
    draw(traces, "cell_season", 220, {**axes, "shapes": [today]})


def totals(results: Results, series: pd.DataFrame, models: Sequence[str], cumulative: bool) -> str | None:
    """Observed and expected fires. Unless they are running sums, the first model also gets its range.

    Returns a date that was clicked.
    """
    dates, first = _dates(series), models[0]
    if cumulative:
        observed = go.Scatter(x=dates, y=series["observed"], name="Observed", line={"color": OBSERVED, "width": 4})
        traces = [observed, *(model_line(results, m, dates, series[m], hovertemplate="%{y:,.0f}") for m in models)]
    else:
        band = go.Bar(
            x=dates,
            base=series[f"{first}_low"],
            y=series[f"{first}_high"] - series[f"{first}_low"],
            customdata=series[[f"{first}_low", f"{first}_high"]].to_numpy(),
            name=text.escape(f"{model_name(first)}, 90% range"),
            marker={"color": translucent(colour_of(results, first)), "line": {"width": 0}},
            hovertemplate="%{customdata[0]} to %{customdata[1]}",
        )
        observed = go.Bar(
            x=dates, y=series["observed"], name="Observed", marker={"color": OBSERVED, "line": {"width": 0}}
        )
        traces = [band, observed, *(model_line(results, m, dates, series[m], hovertemplate="%{y:.1f}") for m in models)]
    for trace in traces:
        if trace.type == "scatter":  # only a line with markers can be clicked
            trace.update(mode="lines+markers", marker={"size": 1, "opacity": 0})
    after, before = series["date"][:-1].to_numpy() + np.timedelta64(1, "D"), series["date"][1:].to_numpy()
    winters = [{"bounds": [str(a)[:10], str(b)[:10]]} for a, b in zip(after, before, strict=True) if a < b]
    layout = {
        "barmode": "overlay",
        "bargap": 0,
        "xaxis": {"rangebreaks": winters, "hoverformat": "%a %e %b %Y"},
        "yaxis": {"title": "Fires so far" if cumulative else "Fires a day", "rangemode": "tozero"},
    }
    points = draw(traces, "totals", 380, layout, on_select="rerun", selection_mode="points").selection.points
    return str(points[0]["x"])[:10] if points else None


def issued(results: Results, totals: pd.DataFrame, chosen_morning: pd.Timestamp) -> None:
    """Forecasts as lines, over the fires reported. The chosen morning's stand out, its earlier revisions dotted."""
    totals = totals[(totals["issued"] - chosen_morning).abs() < np.timedelta64(MOST_MORNINGS, "D")]
    reported = totals.drop_duplicates("date")
    traces = [go.Bar(x=_dates(reported), y=reported["observed"], name="Reported", marker={"color": OBSERVED})]
    for morning, revisions in totals.groupby("issued"):
        is_chosen = bool(morning == chosen_morning)
        last_revision = revisions["revision"].max()
        for revision, rows in revisions.groupby("revision"):
            name = f"Issued {morning.day} {morning:%b}"
            if last_revision > 1:
                name += f", revision {revision}"
            line = model_line(results, rows["model"].iloc[0], _dates(rows), rows["expected"], mode="lines+markers")
            line.update(name=name, hovertemplate="%{y:.1f}", opacity=1 if is_chosen else 0.25, showlegend=is_chosen)
            line.update(marker={"size": [8] + [0] * (len(rows) - 1)})
            traces.append(line.update(line={"dash": "solid" if revision == last_revision else "dot"}))
    axes = {"yaxis": {"title": "Fires a day"}, "xaxis": {"tickformat": "%e %b"}, "hovermode": "closest"}
    draw(traces, "issued", 320, axes)


def skill_by_cost(results: Results, table: pd.DataFrame, ratio: float | None) -> None:
    traces = [
        model_line(
            results,
            str(model),
            rows["cost_ratio"],
            rows["beta_skill"],
            mode="lines+markers",
            marker={"size": 5},
            customdata=rows["rank"],
            hovertemplate="%{y:+.1%}, rank %{customdata}",
        )
        for model, rows in table.groupby("model", sort=False)
    ]
    # A model far below climatology would squeeze the ones worth choosing between into one line.
    highest, lowest = max(table["beta_skill"].max(), 0.02), min(table["beta_skill"].min(), -0.01)
    layout: dict[str, Any] = {
        "xaxis": {
            "type": "log",
            "title": "False alarms that cost as much as one missed fire",
            "dtick": 1,
            "tickformat": ",d",
        },
        "yaxis": {
            "title": "Skill against climatology",
            "tickformat": "+.1~%",
            "range": [1.1 * max(lowest, -1.5 * highest), 1.1 * highest],
        },
    }
    if ratio and table["cost_ratio"].min() <= ratio <= table["cost_ratio"].max():
        layout["shapes"] = [
            {"type": "line", "x0": ratio, "x1": ratio, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": OBSERVED}}
        ]
    draw(traces, "skill_by_cost", 360, layout)
