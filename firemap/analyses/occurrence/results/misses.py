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
    cell_count = len(table)
    for model in results.models:
        stored = results.model_table(model, "cells")
        stored = stored[(stored["cause"] == selection.cause) & stored["season"].isin(selection.seasons)]
        # All models are scored on the same rows, so the first two are the same each time.
        table["days"] = np.bincount(stored["cell"], stored["days"], cell_count).astype(int)
        table["observed"] = np.bincount(stored["cell"], stored["observed"], cell_count).astype(int)
        table[model] = np.bincount(stored["cell"], stored["predicted"], cell_count)
    return table[selection.cells & (table["days"] > 0)]


def worst_days(selection: Selection, model: str, most: int = 10) -> pd.DataFrame:
    """The days whose fires y most exceeded the expected number μ, by the Poisson deviance 2 (y ln(y/μ) - y + μ)."""
    choose("model", model, selection.results.models)
    totals = series.daily_totals(selection.results, selection.seasons, selection.zone, selection.cause)
    new_names = {model: "expected", f"{model}_low": "low", f"{model}_high": "high"}
    table = totals[["date", "zone", "cause", "observed", *new_names]].rename(columns=new_names).assign(model=model)
    table = table[table["observed"] > table["expected"]]
    deviance = 2 * special.kl_div(table["observed"], table["expected"])
    return table.assign(deviance=deviance).nlargest(most, "deviance")
