"""The charts of the Burned area page, as plotly figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.fire_size.results import exploration, scores, stored
from firemap.analyses.fire_size.summary import HISTORICAL
from firemap.analyses.fire_size.views.wording import model_name, variable_name
from firemap.errors import choose
from firemap.store.results import Results
from firemap.ui import plots
from firemap.ui.charts import OBSERVED

PLACE_GRIDS = {"fires": ("Fires", ",.0f"), "mean_log_area": ("Mean ln(1 + ha)", ".1f")}  # by column: title and format
FORESTS = {  # by task: what it predicts, and its error
    "area": ("burned area", "Mean squared error"),
    "large": ("large or small", "Share wrong"),
}


def chance_skill(results: Results) -> go.Figure:
    """Each model's log skill for the chance of passing each size, with its 95% interval."""
    table = scores.of_chances(results, *scores.LOG_SCORE)
    table = table[table["model"] != HISTORICAL].dropna(subset="log_skill")
    names = [f"Over {row.threshold:g} ha: {model_name(row.model)}" for row in table.itertuples()]
    return _skill(table, "log_skill", names, "Log skill against the historical share")


def area_skill(results: Results) -> go.Figure:
    """The share of the median's mean absolute error that each model of hectares saves, with its 95% interval."""
    table = scores.of_area(results)
    table = table[table["model"] != "median"].sort_values("mae")
    return _skill(table, "mae_skill", list(map(model_name, table["model"])), "Error saved on always saying the median")


def _skill(table: pd.DataFrame, column: str, names: list[str], title: str) -> go.Figure:
    is_better = table[f"{column}_low"] > 0
    is_worse = table[f"{column}_high"] < 0
    colours = np.select([is_better, is_worse], [plots.COOL, plots.WARM], OBSERVED).tolist()
    return plots.estimates(table, column, names, colours, {"title": title, "tickformat": ".2~%", "rangemode": "tozero"})


def _fires(results: Results, model: str | None, split: str) -> pd.DataFrame:
    fires = exploration.residuals(results, model)
    return fires[fires["split"] == split]


def residuals(results: Results, model: str | None = None) -> go.Figure:
    """The training fires' residuals against their fitted sizes. By default, of the best linear model."""
    fires = _fires(results, model, "train")
    return plots.points(fires["fitted"], fires["residual"], ("Fitted ln(1 + ha)", "Residual"), line=(0, 0))


def normal_quantiles(results: Results, model: str | None = None) -> go.Figure:
    """The training fires' residuals against those of a normal distribution."""
    fires = _fires(results, model, "train")
    line = (0, fires["residual"].std())
    return plots.points(fires["normal_quantile"], fires["residual"], ("Normal quantile", "Residual"), line)


def predicted_against_true(results: Results, model: str | None = None) -> go.Figure:
    """The test fires' predicted sizes against their true ones."""
    fires = _fires(results, model, "test")
    titles = ("True ln(1 + ha)", "Predicted ln(1 + ha)")
    return plots.points(np.log1p(fires["size"]), fires["fitted"], titles, line=(0, 1))


def forest_tuning(results: Results, task: str = "area") -> go.Figure:
    """The out-of-bag error of the forest of `area` or of `large`, by depth and predictors tried."""
    tuning = stored.table(results, "tuning")
    candidates = tuning[tuning["task"] == choose("task", task, FORESTS)]
    errors = candidates.pivot(index="depth", columns="tries", values="error")
    return plots.grid(errors, ".3f", titles=("Predictors tried at a split", "Depth"))


def forest_growth(results: Results, task: str = "area") -> go.Figure:
    """The same error as trees are added."""
    growth = stored.table(results, "growth")
    _, error_name = FORESTS[choose("task", task, FORESTS)]
    return plots.curve(growth["trees"], growth[task], ("Trees", error_name))


def histogram(results: Results, variable: str = "size") -> go.Figure:
    """The training fires, by their size or by one of their predictors."""
    table = exploration.histograms(results)
    rows = table[table["variable"] == choose("variable", variable, table["variable"].unique())]
    return plots.histogram(rows, "ln(1 + ha)" if variable == exploration.LOG_SIZE else variable_name(variable))


def by_place(results: Results, column: str = "fires") -> go.Figure:
    """The training fires' number (`fires`) or size (`mean_log_area`), from west to east and north to south."""
    _, number_format = PLACE_GRIDS[choose("column", column, PLACE_GRIDS)]
    grid = exploration.by_place(results).pivot(index="Y", columns="X", values=column)
    return plots.grid(grid, number_format, titles=("X", "Y"))


def by_calendar(results: Results, by: str = "month") -> go.Figure:
    """The training fires' number and size, by `month` or by `weekday`."""
    groups = exploration.by_group(results)
    return plots.by_group(groups[groups["by"] == choose("grouping", by, groups["by"].unique())])


def correlations(results: Results) -> go.Figure:
    """Between the training fires' sizes and predictors."""
    return plots.grid(exploration.correlations(results).set_index("(variable)"), ".2f", diverging=True)
