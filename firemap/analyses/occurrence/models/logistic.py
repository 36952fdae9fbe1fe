"""Logistic regression: the GAM's predictors, linear, with the cell's historical rate for position."""

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.additive import fit_additive, predict_additive, weather_of
from firemap.analyses.occurrence.models.base import Arrays, Fit, Job, Settings
from firemap.analyses.occurrence.models.history import HISTORICAL_RATE, historical_rates

DEFAULTS: Settings = {"undersample": 1.0}


def fit(cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit:
    in_training, afterwards = historical_rates(cube, fire)
    fitted = fit_additive(cube, fire, job, weather_of(cube) | {HISTORICAL_RATE: in_training}, _line)
    return Fit(fitted.arrays | {"historical_rate": afterwards}, fitted.warnings)


def predict(arrays: Arrays, cube: xr.Dataset) -> np.ndarray:
    return predict_additive(arrays, cube, [*cube["weather"].values, arrays["historical_rate"]])


def _line(name: str, values: np.ndarray, limits: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    return ((values - limits[0]) / (limits[1] - limits[0]))[:, None], np.zeros((0, 1))
