"""Charts of the occurrence models, with one colour for each model everywhere."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.naming import model_name
from firemap.language import tr
from firemap.seasons import DAY
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.charts import DAY_AND_MONTH, OBSERVED, draw, translucent, vertical_line

DAYS_AROUND_MORNING = 45  # within which other mornings' forecasts are drawn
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

# The axis of skill reaches at least this far from 0.
LEAST_SKILL_ABOVE = 0.02
LEAST_SKILL_BELOW = -0.01
DEEPEST_OVER_HIGHEST = 1.5  # how much further it may reach below 0 than above
AXIS_MARGIN = 1.1


def colour_of(results: Results, model: str) -> str:
    if model in MODEL_COLOURS:
        return MODEL_COLOURS[model]
    others = [name for name in (*results.models, model) if name not in MODEL_COLOURS]
    return SPARE_COLOURS[others.index(model) % len(SPARE_COLOURS)]


def model_line(results: Results, model: str, x: Any, y: Any, mode: str = "lines", **options: Any) -> go.Scatter:
    line = {"color": colour_of(results, model), "width": 2, "dash": MODEL_DASHES.get(model, "solid")}
    return go.Scatter(x=x, y=y, name=text.escape(model_name(model)), line=line, mode=mode, **options)


def _dates(table: pd.DataFrame) -> list[str]:
    return np.datetime_as_string(table["date"].to_numpy(), "D").tolist()


def cell_season(results: Results, season: pd.DataFrame, models: Sequence[str], date: np.datetime64) -> None:
    """One cell's chance through a season, with its fires, and a line at `date`."""
    dates = _dates(season)
    lines = [model_line(results, model, dates, 100 * season[model], hovertemplate="%{y:.2r}%") for model in models]
    fire_days = season[season["fires"].fillna(0) > 0]
    fires = go.Scatter(
        x=_dates(fire_days),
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
    draw([*lines, fires], "cell_season", 220, layout)


def totals(results: Results, series: pd.DataFrame, models: Sequence[str], cumulative: bool) -> np.datetime64 | None:
    """Observed and expected fires. Unless they are running sums, the first model also gets its range.

    Returns a date that was clicked.
    """
    dates = _dates(series)
    clickable: dict[str, Any] = {"mode": "lines+markers", "marker": {"size": 1, "opacity": 0}}  # a bare line is not
    if cumulative:
        thick = {"color": OBSERVED, "width": 4}
        traces = [go.Scatter(x=dates, y=series["observed"], name="Observed", line=thick, **clickable)]
    else:
        grey = {"color": OBSERVED, "line": {"width": 0}}
        observed = go.Bar(x=dates, y=series["observed"], name="Observed", marker=grey)
        traces = [_range_bars(results, series, models[0]), observed]
    hover = "%{y:,.0f}" if cumulative else "%{y:.1f}"
    traces += [model_line(results, model, dates, series[model], hovertemplate=hover, **clickable) for model in models]

    layout = {
        "barmode": "overlay",
        "bargap": 0,
        "xaxis": {"rangebreaks": _gaps_between_seasons(series), "hoverformat": "%a %e %b %Y"},
        "yaxis": {"title": "Fires so far" if cumulative else "Fires a day", "rangemode": "tozero"},
    }
    clicked = draw(traces, "totals", 380, layout, on_select="rerun", selection_mode="points").selection.points
    return np.datetime64(clicked[0]["x"], "D") if clicked else None


def _range_bars(results: Results, series: pd.DataFrame, model: str) -> go.Bar:
    low = series[f"{model}_low"]
    high = series[f"{model}_high"]
    return go.Bar(
        x=_dates(series),
        base=low,
        y=high - low,
        customdata=np.column_stack([low, high]),
        name=text.escape(f"{model_name(model)}, 90% range"),
        marker={"color": translucent(colour_of(results, model)), "line": {"width": 0}},
        hovertemplate="%{customdata[0]} to %{customdata[1]}",
    )


def _gaps_between_seasons(series: pd.DataFrame) -> list[dict[str, list[str]]]:
    """As plotly's `rangebreaks`."""
    dates = series["date"].to_numpy("datetime64[D]")
    return [
        {"bounds": [str(date + DAY), str(following)]} for date, following in pairwise(dates) if following > date + DAY
    ]


def issued(results: Results, totals: pd.DataFrame, chosen_morning: pd.Timestamp) -> None:
    """Forecasts as lines, over the fires reported. The chosen morning's stand out, its earlier revisions dotted."""
    totals = totals[(totals["issued"] - chosen_morning).abs() < DAYS_AROUND_MORNING * DAY]
    reported = totals.drop_duplicates("date")
    traces = [go.Bar(x=_dates(reported), y=reported["observed"], name="Reported", marker={"color": OBSERVED})]
    for morning, revisions in totals.groupby("issued"):
        is_chosen = bool(morning == chosen_morning)
        last_revision = revisions["revision"].max()
        for revision, rows in revisions.groupby("revision"):
            name = f"Issued {morning.day} {morning:%b}"
            if last_revision > 1:
                name += f", revision {revision}"
            dot_on_first_day = [8] + [0] * (len(rows) - 1)
            line = model_line(results, rows["model"].iloc[0], _dates(rows), rows["expected"], mode="lines+markers")
            line.update(
                name=name,
                hovertemplate="%{y:.1f}",
                opacity=1 if is_chosen else 0.25,
                showlegend=is_chosen,
                marker={"size": dot_on_first_day},
                line={"dash": "solid" if revision == last_revision else "dot"},
            )
            traces.append(line)
    layout = {"yaxis": {"title": "Fires a day"}, "xaxis": {"tickformat": DAY_AND_MONTH}, "hovermode": "closest"}
    draw(traces, "issued", 320, layout)


def skill_by_cost(results: Results, table: pd.DataFrame, cost_ratio: float | None) -> None:
    """With a line at the viewer's `cost_ratio`."""
    traces = []
    for model, rows in table.groupby("model", sort=False):
        line = model_line(results, str(model), rows["cost_ratio"], rows["beta_skill"], mode="lines+markers")
        line.update(marker={"size": 5}, customdata=rows["rank"], hovertemplate="%{y:+.1%}, rank %{customdata}")
        traces.append(line)
    x_title = "False alarms that cost as much as one missed fire"
    skill_range = _skill_range(table["beta_skill"])
    layout: dict[str, Any] = {
        "xaxis": {"type": "log", "title": x_title, "dtick": 1, "tickformat": ",d"},
        "yaxis": {"title": "Skill against climatology", "tickformat": "+.1~%", "range": skill_range},
    }
    if cost_ratio and table["cost_ratio"].min() <= cost_ratio <= table["cost_ratio"].max():
        layout["shapes"] = [vertical_line(cost_ratio)]
    draw(traces, "skill_by_cost", 360, layout)


def _skill_range(skill: pd.Series) -> list[float]:
    """A model far below climatology would squeeze the ones worth choosing between into one line."""
    highest = max(skill.max(), LEAST_SKILL_ABOVE)
    lowest = min(skill.min(), LEAST_SKILL_BELOW)
    lowest_shown = max(lowest, -DEEPEST_OVER_HIGHEST * highest)
    return [AXIS_MARGIN * lowest_shown, AXIS_MARGIN * highest]
