"""The training fires described, and a linear model's residuals. The test fires are left unseen."""

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.results.scores import hectares
from firemap.errors import choose
from firemap.store.results import Results

BINS = 30


def _summed(fires: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = fires.assign(log=np.log1p(fires["size"])).groupby(by, observed=True)
    columns = {"fires": ("size", "size"), "median_ha": ("size", "median"), "total_ha": ("size", "sum")}
    return groups.agg(**columns, mean_log_area=("log", "mean")).reset_index()


def by_group(results: Results) -> pd.DataFrame:
    fires = stored.fires(results, True)
    tables = [
        _summed(fires, [name]).rename(columns={name: "group"}).astype({"group": str}).assign(by=name)
        for name in ("month", "weekday", "weekend")
        if name in fires
    ]
    table = pd.concat([_summed(fires.assign(group="all"), ["group"]).assign(by="all"), *tables], ignore_index=True)
    return table[["by", *table.columns[:-1]]]


def by_place(results: Results) -> pd.DataFrame:
    fires = stored.fires(results, True)
    return _summed(
        fires.assign(**{name: pd.Categorical(["all"] * len(fires)) for name in "XY" if name not in fires}), ["X", "Y"]
    )


def _numbers(results: Results) -> pd.DataFrame:
    fires = stored.table(results, "fires")
    variables = stored.table(results, "variables").select_dtypes("number")
    return pd.concat([variables, fires["size"], np.log1p(fires["size"]).rename("ln(1 + size)")], axis=1)[fires["train"]]


def correlations(results: Results) -> pd.DataFrame:
    return _numbers(results).corr().reset_index(names="(variable)")


def histograms(results: Results) -> pd.DataFrame:
    tables = []
    for name, values in _numbers(results).items():
        fires, edges = np.histogram(values.dropna().astype(float), BINS)
        tables.append(pd.DataFrame({"variable": name, "low": edges[:-1], "high": edges[1:], "fires": fires}))
    return pd.concat(tables, ignore_index=True)


def residuals(results: Results, model: str | None = None) -> pd.DataFrame:
    """Every fire's prediction; by default that of the linear model with the lowest AIC."""
    fires, fitted = stored.table(results, "fires"), stored.table(results, "fitted")
    model = choose("size model", model, fitted.columns) if model else best_linear(results)
    table = fires.filter(["row", "date", "cell", "size"]).assign(
        split=np.where(fires["train"], "train", "test"), model=model
    )
    table = table.assign(
        predicted_ha=hectares(fitted)[model], fitted=fitted[model], residual=np.log1p(fires["size"]) - fitted[model]
    )
    by_split = table.groupby("split")["residual"]
    return table.assign(
        normal_quantile=special.ndtri((by_split.rank(method="first") - 0.5) / by_split.transform("size"))
    )


def best_linear(results: Results) -> str:
    fits = stored.table(results, "fits").set_index("model")
    return str(fits["aic"][fits.index.str.startswith("linear")].idxmin())
