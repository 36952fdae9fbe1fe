"""The training fires described, with the test fires left unseen; and a model's residuals."""

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.fire_size.results import stored
from firemap.errors import choose
from firemap.store.results import Results

BINS = 30
LOG_SIZE = "ln(1 + size)"


def by_group(results: Results) -> pd.DataFrame:
    """All together, and by each part of the calendar that they have."""
    fires = stored.fires_in_training(results).assign(all="all")
    tables = []
    for name in fires.filter(["all", "month", "weekday", "weekend"]).columns:
        table = _totals(fires, [name]).rename(columns={name: "group"}).astype({"group": str})
        table.insert(0, "by", name)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def by_place(results: Results) -> pd.DataFrame:
    fires = stored.fires_in_training(results)
    for axis in ("X", "Y"):
        if axis not in fires:
            fires[axis] = pd.Series("all", fires.index, dtype="category")
    return _totals(fires, ["X", "Y"])


def _totals(fires: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = fires.assign(log_area=np.log1p(fires["size"])).groupby(by, observed=True)
    totals = groups.agg(
        fires=("size", "size"),
        median_ha=("size", "median"),
        total_ha=("size", "sum"),
        mean_log_area=("log_area", "mean"),
    )
    return totals.reset_index()


def correlations(results: Results) -> pd.DataFrame:
    return _numeric_variables(results).corr().reset_index(names="(variable)")


def histograms(results: Results) -> pd.DataFrame:
    tables = []
    for name, column in _numeric_variables(results).items():
        fires, edges = np.histogram(column.dropna().astype(float), BINS)
        tables.append(pd.DataFrame({"variable": name, "low": edges[:-1], "high": edges[1:], "fires": fires}))
    return pd.concat(tables, ignore_index=True)


def _numeric_variables(results: Results) -> pd.DataFrame:
    """Of the training fires, with their size."""
    fires = stored.table(results, "fires")
    variables = stored.table(results, "variables").select_dtypes("number")
    log_size = np.log1p(fires["size"]).rename(LOG_SIZE)
    return pd.concat([variables, fires["size"], log_size], axis=1)[fires["train"]]


def residuals(results: Results, model: str | None = None) -> pd.DataFrame:
    """Every fire's prediction; by default that of the linear model with the lowest AIC."""
    fires = stored.table(results, "fires")
    fitted = stored.table(results, "fitted")
    model = choose("size model", model, fitted.columns) if model else best_linear(results)
    table = fires.filter(["row", "date", "cell", "size"]).assign(
        split=np.where(fires["train"], "train", "test"),
        model=model,
        predicted_ha=stored.fitted_hectares(results)[model],
        fitted=fitted[model],
        residual=np.log1p(fires["size"]) - fitted[model],
    )
    by_split = table.groupby("split")["residual"]
    plotting_position = (by_split.rank(method="first") - 0.5) / by_split.transform("size")
    return table.assign(normal_quantile=special.ndtri(plotting_position))


def best_linear(results: Results) -> str:
    aic = stored.table(results, "fits").set_index("model")["aic"]
    return str(aic[aic.index.str.startswith("linear")].idxmin())
