"""Logistic regression (Phelps and Woolford 2021): the GAM's predictors, linear, with historical rate for position."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.additive import AdditiveSettings, Limits, fit_additive
from firemap.analyses.occurrence.models.base import CellDayModel, Fit, Job, ModelCost
from firemap.analyses.occurrence.models.dataset import weather_of
from firemap.analyses.occurrence.models.effects import AdditiveParameters
from firemap.analyses.occurrence.models.history import HISTORICAL_RATE, historical_rates
from firemap.numerics.parameters import Parameters


@dataclass(frozen=True)
class LogisticParameters(Parameters):
    historical_rate: np.ndarray  # by cell, on the logit
    effects: AdditiveParameters


class Logistic(CellDayModel):
    settings_class = AdditiveSettings
    parameters_class = LogisticParameters
    cost = ModelCost(seconds_per_million_cell_days=0.5)

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job[AdditiveSettings]) -> Fit[LogisticParameters]:
        return fit(cube, fire, job)

    def predict(self, parameters: LogisticParameters, cube: xr.Dataset) -> np.ndarray:
        historical_rate = parameters.historical_rate[cube["cell"].values]
        return parameters.effects.probability(cube, [*cube["weather"].values, historical_rate])

    def findings(self, parameters: LogisticParameters) -> dict[str, pd.DataFrame]:
        return {"term_tests": parameters.effects.term_tests(), "coefficients": parameters.effects.coefficients()}


def fit(cube: xr.Dataset, fire: np.ndarray, job: Job[AdditiveSettings]) -> Fit[LogisticParameters]:
    rates = historical_rates(cube, fire)
    daily = weather_of(cube) | {HISTORICAL_RATE: rates.in_training}
    additive = fit_additive(cube, fire, job, daily, _straight_line)
    return Fit(LogisticParameters(rates.afterwards, additive.parameters), additive.warnings)


def _straight_line(name: str, values: np.ndarray, limits: Limits) -> tuple[np.ndarray, np.ndarray]:
    low, high = limits
    no_penalties = np.zeros((0, 1))
    return ((values - low) / (high - low))[:, None], no_penalties
