"""How often the ranges held, how good they were beside climatology's, and whether the numbers added up."""

import numpy as np
import pandas as pd

from firemap.names import ALL
from firemap.operations.findings import forecasts
from firemap.scoring.ranges import interval_score
from firemap.store.results import Results


def by_lead(results: Results, cause: str = ALL) -> pd.DataFrame:
    """A row per area and lead."""
    return _summed(results, cause, ["zone", "lead"])


def over_all_leads(results: Results, cause: str = ALL) -> pd.DataFrame:
    """A row per area. A day counts once for each morning that forecast it."""
    return _summed(results, cause, ["zone"])


def _summed(results: Results, cause: str, keys: list[str]) -> pd.DataFrame:
    rows = forecasts.by_area(results, forecasts.scored_totals(results, cause))
    observed = rows["observed"].astype(float)
    usual_low = rows["climatology_low"]
    usual_high = rows["climatology_high"]
    rows = rows.assign(
        held=observed.between(rows["low"], rows["high"]),
        above=observed > rows["high"],
        score=interval_score(observed, rows["low"], rows["high"]),
        climatology_held=observed.between(usual_low, usual_high),
        climatology_score=interval_score(observed, usual_low, usual_high),
    )
    table = rows.groupby(keys, observed=True).agg(
        days=("held", "size"),
        in_range=("held", "mean"),
        above_range=("above", "mean"),
        interval_score=("score", "mean"),
        predicted=("expected", "sum"),
        observed=("observed", "sum"),
        climatology_in_range=("climatology_held", "mean"),
        climatology_interval_score=("climatology_score", "mean"),
        climatology_predicted=("climatology_expected", "sum"),
    )
    if not forecasts.has_climatology(results):
        table[["climatology_in_range", "climatology_predicted"]] = np.nan
    table = table.reset_index().astype({"zone": str})
    table.insert(0, "cause", cause)
    return table
