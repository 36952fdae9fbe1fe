"""How many fires are normal for a date."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days, outlook
from firemap.names import BASELINE
from firemap.store.results import Results

WITHIN_DAYS = 15
DAYS_A_YEAR = 365


def normal_fires(results: Results, span: slice, cause: str) -> np.ndarray:
    """Climatology's, as days x (the region, then its zones). Where it has none, the training seasons' mean."""
    dates = results.dates[span]
    if BASELINE not in results.models:
        return _training_mean(results.built, dates, cause)
    expected = days.totals(results, "expected", cause, BASELINE)[span]
    if not np.isnan(expected).all(axis=1).any():
        return expected
    return np.where(np.isnan(expected), _training_mean(results.built, dates, cause), expected)


def _training_mean(built: Results, dates: np.ndarray, cause: str) -> np.ndarray:
    """Of the days within WITHIN_DAYS of each date, in any year."""
    observed = outlook.in_training(built, days.totals(built, "observed", cause))
    day_of_year = pd.DatetimeIndex(built.dates[built.array("daily/out_of_fold")]).day_of_year.to_numpy()
    means = []
    for wanted in pd.DatetimeIndex(dates).day_of_year:
        apart = np.abs(day_of_year - wanted)
        means.append(observed[np.minimum(apart, DAYS_A_YEAR - apart) <= WITHIN_DAYS].mean())
    return np.array(means)
