"""Where and when a model went wrong."""

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.occurrence.results import series
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.errors import choose


def cell_sums(selection: Selection) -> pd.DataFrame:
    """For each cell: the days scored, those with fire, and how many each model predicted."""
    results = selection.results
    table = results.table("cells")[["cell", "lat", "lon", "zone"]].assign(cause=selection.cause)
    for model in results.models:
        stored = results.model_table(model, "cells")
        stored = stored[(stored["cause"] == selection.cause) & stored["season"].isin(selection.seasons)]
        days, observed, predicted = (
            np.bincount(stored["cell"], stored[name], len(table)) for name in ("days", "observed", "predicted")
        )
        table = table.assign(days=days.astype(int), observed=observed.astype(int), **{model: predicted})
    return table[selection.cells & (table["days"] > 0)]


def worst_days(selection: Selection, model: str, most: int = 10) -> pd.DataFrame:
    """The days whose fires most exceeded the expected number, by Poisson deviance."""
    choose("model", model, selection.results.models)
    totals = series.daily_totals(selection.results, selection.seasons, selection.zone, selection.cause)
    names = {model: "expected", f"{model}_low": "low", f"{model}_high": "high"}
    table = totals[["date", "zone", "cause", "observed", *names]].rename(columns=names).assign(model=model)
    table = table[table["observed"] > table["expected"]]
    return table.assign(deviance=2 * special.kl_div(table["observed"], table["expected"])).nlargest(most, "deviance")
