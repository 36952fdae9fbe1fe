"""Whether the ranges of daily totals hold, and whether they are wider than they need be."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.days import totals, zone_column, zone_columns
from firemap.analyses.occurrence.results.series import daily_totals, predicting_models, shared_days
from firemap.names import ALL, REGION
from firemap.scoring.ranges import count_range, interval_score
from firemap.store.results import Results

BUSIEST_SHARE = 0.1
FIXED_POINT_STEPS = 8
DISPERSION_LIMITS = (1e-4, 1e4)


def range_table(
    results: Results, seasons: Sequence[int], zone: str = REGION, cause: str = ALL, models: Sequence[str] = ()
) -> pd.DataFrame:
    """For each model's 90% range: how often it held, its mean width and interval score, and independent cells'.

    All models are scored on the same days.
    """
    column = zone_column(results, zone)
    series = daily_totals(results, seasons, zone, cause)
    models = predicting_models(series, models or results.models)
    dates = shared_days(series, models)["date"].to_numpy("datetime64[D]")
    if not len(dates):
        return pd.DataFrame()
    days = np.searchsorted(results.dates, dates)
    return pd.DataFrame([_range_scores(results, model, cause, days, column) for model in models])


def _range_scores(results: Results, model: str, cause: str, days: np.ndarray, column: int) -> dict[str, object]:
    """One row of the table."""
    observed = totals(results, "observed", cause)[days, column].astype(float)
    expected = totals(results, "expected", cause, model)[days, column]
    low = totals(results, "low", cause, model)[days, column]
    high = totals(results, "high", cause, model)[days, column]
    held = (low <= observed) & (observed <= high)
    is_busiest = expected >= np.quantile(expected, 1 - BUSIEST_SHARE)

    variance = _independent_variance(results, model, cause, days)[:, column]
    independent_low, independent_high = _negative_binomial_range(expected.astype(float), variance)
    independent_held = (independent_low <= observed) & (observed <= independent_high)
    return {
        "model": model,
        "days": len(days),
        "in_range": held.mean(),
        "in_range_busiest": held[is_busiest].mean(),
        "width": (high - low).mean(dtype=float),
        "interval_score": interval_score(observed, low, high).mean(),
        "independent_in_range": independent_held.mean(),
        "independent_interval_score": interval_score(observed, independent_low, independent_high).mean(),
    }


def _negative_binomial_range(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The 90% range, from variance = mean + dispersion·mean²."""
    dispersion = ((variance - mean) / mean**2).clip(*DISPERSION_LIMITS)
    in_few_steps = np.exp(np.log(dispersion).round(1))  # `count_range` works once for each distinct value
    return count_range(mean, in_few_steps)


def _independent_variance(results: Results, model: str, cause: str, days: np.ndarray) -> np.ndarray:
    """The variance of the number of fires if cells burned independently, as days x (the region, then its zones).

    A burning cell has 1 + Poisson fires, with a mean of m. As each cell's chance is small, a total with a mean
    of μ fires then has the variance μ (m + 1 - 1/m).
    """
    covered_by_zone = results.table("cells").groupby("zone")["covered"].sum()
    cell_counts = covered_by_zone.reindex(results.zones).clip(lower=1).to_numpy()
    fit_by_cause = results.totals_fit(model)["fires_per_cell"]

    variance = np.zeros((len(days), len(cell_counts)))
    for part in results.parts_of(cause):
        expected = totals(results, "expected", part, model)[days, zone_columns(results)]
        scale, power = fit_by_cause[results.parts.index(part)]
        per_cell = _fires_per_burning_cell(expected, cell_counts, scale, power)
        variance += expected * (per_cell + 1 - 1 / per_cell)
    if results.zones == [REGION]:
        return variance
    return np.column_stack([np.nansum(variance, axis=1), variance])


def _fires_per_burning_cell(expected: np.ndarray, cell_counts: np.ndarray, scale: float, power: float) -> np.ndarray:
    """Solves m = 1 + scale·p^power, where a zone's mean probability p is its expected fires / m / its cells."""
    per_cell = np.ones_like(expected)
    for _ in range(FIXED_POINT_STEPS):
        mean_probability = expected / per_cell / cell_counts
        per_cell = 1 + scale * mean_probability**power
    return per_cell
