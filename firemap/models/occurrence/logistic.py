"""Logistic regression: the GAM's predictors, linear, with the cell's historical rate for position."""

import numpy as np
import xarray as xr
from scipy import special

from firemap.models.occurrence.additive import fit_additive, predict_additive, weather_of
from firemap.models.occurrence.base import Arrays, Fit, base_rate, tallies

HISTORICAL_RATE = "logit of the historical rate"


def fit(cube: xr.Dataset, fire: np.ndarray) -> Fit:
    in_training, afterwards = historical_rates(cube, fire)
    fitted = fit_additive(cube, fire, weather_of(cube) | {HISTORICAL_RATE: in_training}, _line)
    return Fit(fitted.arrays | {"historical_rate": afterwards}, fitted.warnings)


def predict(arrays: Arrays, cube: xr.Dataset) -> np.ndarray:
    return predict_additive(arrays, cube, [*cube["weather"].values, arrays["historical_rate"]])


def historical_rates(cube: xr.Dataset, fire: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Logit rates for the training rows (days x cells) and for later ones (cells).

    A training row's rate leaves out its own season, or the row would have seen its own answer.
    """
    several_seasons = np.ptp(cube["season"].values) > 0
    group = np.unique(cube["season" if several_seasons else "block"], return_inverse=True)[1]
    fires, days = tallies(fire, group)
    overall = fires.sum(axis=0) / np.maximum(days.sum(axis=0), 1)
    others = (fires.sum(axis=0) - fires) / np.maximum(days.sum(axis=0) - days, 1)
    smallest = overall[overall > 0].min() if overall.any() else base_rate(fire)

    def logit(rate: np.ndarray) -> np.ndarray:
        return special.logit(np.minimum(rate + smallest, 0.999)).astype(np.float32)

    return logit(others)[group], logit(overall)


def _line(name: str, values: np.ndarray, limits: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    return ((values - limits[0]) / (limits[1] - limits[0]))[:, None], np.zeros((0, 1))
