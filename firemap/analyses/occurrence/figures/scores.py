"""The models' skill at the chosen costs, and at others."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import special

from firemap.analyses.occurrence.figures.lines import MOST_LINES, colour_of, model_line
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import comparison, decisions, scores
from firemap.analyses.occurrence.results.scores import ALPHA, BETA, cost_ratio
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.names import HINDSIGHT_MODELS
from firemap.ui import plots, text
from firemap.ui.charts import figure, vertical_line

# The axis of skill reaches at least this far from 0.
LEAST_SKILL_ABOVE = 0.02
LEAST_SKILL_BELOW = -0.01
DEEPEST_OVER_HIGHEST = 1.5  # how much further it may reach below 0 than above
AXIS_MARGIN = 1.1

# The axis of chances is one of logits.
CHANCE_TICKS = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)
CHANCES_ALWAYS_SHOWN = (1e-5, 0.5)
LOGITS_BESIDE_THRESHOLD = 1.5
WEIGHT_POINTS = 240
WEIGHT_FILL = "rgba(249, 146, 63, 0.3)"


def skill(selection: Selection, alpha: float = ALPHA, beta: float = BETA) -> go.Figure:
    """The Beta skill of each model that a morning can run, with its 95% interval, best first."""
    board = comparison.leaderboard(selection, alpha, beta)
    board = board[~board["model"].isin(HINDSIGHT_MODELS)]
    names = [model_name(model) for model in board["model"]]
    colours = [colour_of(selection.results, model) for model in board["model"]]
    axis = {"title": "Beta skill against climatology", "tickformat": ".1~%"}
    return plots.estimates(board, "beta_skill", names, colours, axis)


def weights(selection: Selection, alpha: float = ALPHA, beta: float = BETA) -> go.Figure:
    """The weight that α and β put on each threshold, over the distribution of each model's probabilities.

    A line marks the chance to act above. The constant model is left out if there are others: it has one value.
    """
    results = selection.results
    act_above = decisions.threshold(alpha, beta)
    low, high = special.logit(CHANCES_ALWAYS_SHOWN)
    layout: dict[str, Any] = {}
    if act_above is not None:
        peak = np.log(alpha / beta)
        low = min(low, peak - LOGITS_BESIDE_THRESHOLD)
        high = max(high, peak + LOGITS_BESIDE_THRESHOLD)
        label = {"text": f"Act above {text.chance(act_above, digits=3)}", "textangle": 0, "textposition": "end"}
        side = {"xanchor": "left" if peak < (low + high) / 2 else "right", "yanchor": "top"}
        layout["shapes"] = [vertical_line(peak) | {"label": label | side}]

    logit = np.linspace(low, high, WEIGHT_POINTS)
    area = go.Scatter(
        x=logit,
        y=decisions.weight(logit, alpha, beta),
        name="Weight",
        mode="none",
        fill="tozeroy",
        fillcolor=WEIGHT_FILL,
        yaxis="y2",
        hoverinfo="skip",
    )
    traces = [area]
    models = [model for model in results.models if model not in ("constant", *HINDSIGHT_MODELS)] or results.models
    for model in _leaders(selection, alpha, beta, among=models):
        shares = decisions.distribution(selection, model)
        hover = {"customdata": special.expit(shares.index), "hovertemplate": "%{y:.1%} near %{customdata:.2~p}"}
        traces.append(model_line(results, model, shares.index, shares, **hover))

    layout["xaxis"] = {
        "title": "Predicted chance",
        "range": [low, high],
        "tickvals": special.logit(CHANCE_TICKS),
        "ticktext": [text.chance(tick, digits=3) for tick in CHANCE_TICKS],
        "zeroline": False,
    }
    layout["yaxis"] = {"title": "Share of cell-days", "tickformat": ".0%", "rangemode": "tozero", "showgrid": False}
    layout["yaxis2"] = {"overlaying": "y", "range": [0, 1.12], "visible": False}
    return figure(traces, 330, layout | {"hovermode": "closest"})


def _leaders(selection: Selection, alpha: float, beta: float, among: list[str]) -> list[str]:
    """As many of the best as one chart can hold, in the study's order."""
    best = scores.score_table(selection, alpha, beta, among).nsmallest(MOST_LINES, "beta_score")["model"]
    return [model for model in among if model in set(best)]


def skill_by_cost(selection: Selection, alpha: float = ALPHA, beta: float = BETA) -> go.Figure:
    """Skill as a missed fire grows dearer, for the eight best models at α and β. A line marks their cost ratio."""
    results = selection.results
    leaders = _leaders(selection, alpha, beta, among=results.models)
    table = scores.skill_by_cost(selection, alpha)
    table = table[table["model"].isin(leaders)]
    ratio = cost_ratio(alpha, beta)
    traces = []
    for model, rows in table.groupby("model", sort=False):
        line = model_line(results, str(model), rows["cost_ratio"], rows["beta_skill"], mode="lines+markers")
        line.update(marker={"size": 5}, customdata=rows["rank"], hovertemplate="%{y:+.1%}, rank %{customdata}")
        traces.append(line)
    x_title = "False alarms that cost as much as one missed fire"
    skill_range = _skill_range(table["beta_skill"])
    layout: dict[str, Any] = {
        "xaxis": {"type": "log", "title": x_title, "dtick": 1, "tickformat": ",d"},
        "yaxis": {"title": "Skill against climatology", "tickformat": ".1~%", "range": skill_range},
    }
    if ratio and table["cost_ratio"].min() <= ratio <= table["cost_ratio"].max():
        layout["shapes"] = [vertical_line(ratio)]
    return figure(traces, 360, layout)


def _skill_range(skill: pd.Series) -> list[float]:
    """A model far below climatology would squeeze the ones worth choosing between into one line."""
    highest = max(skill.max(), LEAST_SKILL_ABOVE)
    lowest = min(skill.min(), LEAST_SKILL_BELOW)
    lowest_shown = max(lowest, -DEEPEST_OVER_HIGHEST * highest)
    return [AXIS_MARGIN * lowest_shown, AXIS_MARGIN * highest]
