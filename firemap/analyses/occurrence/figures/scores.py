"""The models' skill at the chosen costs, and at others."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import comparison, scores
from firemap.analyses.occurrence.results.scores import ALPHA, BETA, cost_ratio
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.analyses.occurrence.views.model_charts import colour_of, model_line
from firemap.names import HINDSIGHT_MODELS
from firemap.ui import plots
from firemap.ui.charts import figure, vertical_line

MOST_LINES = 8  # that can be told apart in one chart

# The axis of skill reaches at least this far from 0.
LEAST_SKILL_ABOVE = 0.02
LEAST_SKILL_BELOW = -0.01
DEEPEST_OVER_HIGHEST = 1.5  # how much further it may reach below 0 than above
AXIS_MARGIN = 1.1


def skill(selection: Selection, alpha: float = ALPHA, beta: float = BETA) -> go.Figure:
    """The Beta skill of each model that a morning can run, with its 95% interval, best first."""
    board = comparison.leaderboard(selection, alpha, beta)
    board = board[~board["model"].isin(HINDSIGHT_MODELS)]
    names = [model_name(model) for model in board["model"]]
    colours = [colour_of(selection.results, model) for model in board["model"]]
    axis = {"title": "Beta skill against climatology", "tickformat": "+.1~%"}
    return plots.estimates(board, "beta_skill", names, colours, axis)


def skill_by_cost(selection: Selection, alpha: float = ALPHA, beta: float = BETA) -> go.Figure:
    """Skill as a missed fire grows dearer, for the eight best models at α and β. A line marks their cost ratio."""
    results = selection.results
    leaders = scores.score_table(selection, alpha, beta).nsmallest(MOST_LINES, "beta_score")["model"]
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
        "yaxis": {"title": "Skill against climatology", "tickformat": "+.1~%", "range": skill_range},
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
