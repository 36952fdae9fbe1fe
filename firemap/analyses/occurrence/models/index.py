"""Today's practice: the usual rate of fire, times a factor that rises with a fire danger index.

    fires expected = cell's rate x seasonal curve x factor(index)

The rate and the curve are climatology's, which already hold each place's and date's usual danger. So each is divided
by its usual factor, and the factor is learned by comparing days at the same time of year. Over the training seasons,
every cell and date then keeps about the chance that climatology gives it.
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd
import xarray as xr
from scipy import ndimage

from firemap.analyses.occurrence.models.base import CellDayModel, Fit, Job, ModelCost
from firemap.analyses.occurrence.models.climatology import HIGHEST_PROBABILITY, TINY, Climatology, ClimatologyParameters
from firemap.analyses.occurrence.models.dataset import weather_of
from firemap.analyses.occurrence.models.effects import Z_95
from firemap.analyses.occurrence.models.index_response import Response, fit_response, widened
from firemap.analyses.occurrence.models.inference import periods
from firemap.analyses.occurrence.models.levels import nearest_level, position_among_levels
from firemap.analyses.occurrence.models.settings import ModelSettings, Varies
from firemap.numerics.outcomes import UNKNOWN
from firemap.numerics.parameters import Parameters
from firemap.numerics.rows import LEVELS
from firemap.weather.danger_index import danger_sign
from firemap.weather.variables import EXTRA, LOGGED

MOST_ROUNDS = 12  # of fitting the factor and the cells' rates in turn
SETTLED = 0.02  # the largest change in the factor's log at which the rounds end
USUAL_WITHIN_DAYS = 5  # the standard deviation of the window in which an index counts as usual for a date
RANGE_QUANTILES = (0.0005, 0.9995)  # beyond which the factor stays level
VALUES_FOR_THE_RANGE = 200_000


class IndexSettings(ModelSettings):
    # Planning puts the study's own index in place of None, which stays only in a study without one.
    variable: Annotated[str | None, Varies(lambda name: name.removeprefix(EXTRA))] = None

    @property
    def only_weather(self) -> list[str]:
        return [self.variable] if self.variable else []


@dataclass(frozen=True)
class IndexEffect(Parameters):
    variable: np.ndarray  # its name
    index_at_levels: np.ndarray  # LEVELS evenly spaced values
    response: Response


@dataclass(frozen=True)
class IndexParameters(Parameters):
    usual: ClimatologyParameters  # at a factor of 1
    effect: IndexEffect | None = None  # without an index, the model is climatology


class Index(CellDayModel):
    settings_class = IndexSettings
    parameters_class = IndexParameters
    cost = ModelCost(seconds_per_million_cell_days=0.4)

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job[IndexSettings]) -> Fit[IndexParameters]:
        usual = Climatology().fit(cube, fire, job).parameters
        variable = job.settings.variable
        if variable is None or not (fire == 1).any():
            return Fit(IndexParameters(usual))
        return Fit(_with_index(usual, variable, cube, fire, job.explain))

    def predict(self, parameters: IndexParameters, cube: xr.Dataset) -> np.ndarray:
        effect = parameters.effect
        if effect is None:
            return Climatology().predict(parameters.usual, cube)
        index = np.asarray(weather_of(cube)[effect.variable.item()])
        factor = np.exp(np.interp(index, effect.index_at_levels, effect.response.log_factor))
        curve = parameters.usual.seasonal_curve[cube["day_of_season"].values]
        return _chance_of_any(np.outer(curve, parameters.usual.cell_rate[cube["cell"].values]) * factor)

    def findings(self, parameters: IndexParameters) -> dict[str, pd.DataFrame]:
        effect = parameters.effect
        if effect is None:
            return {}
        variable = effect.variable.item()
        log_factor = effect.response.log_factor
        margin = Z_95 * effect.response.standard_error
        value = np.expm1(effect.index_at_levels) if variable in LOGGED else effect.index_at_levels
        curve = pd.DataFrame(
            {"value": value, "effect": log_factor, "low": log_factor - margin, "high": log_factor + margin},
            dtype=np.float32,
        )
        curve.insert(0, "term", variable)
        return {"effects": curve}


def _chance_of_any(expected_fires: np.ndarray) -> np.ndarray:
    """If their number is Poisson."""
    return np.minimum(-np.expm1(-expected_fires), HIGHEST_PROBABILITY)


@dataclass(frozen=True)
class _Training:
    """The training cell-days, which are gone through a day of the season at a time to need little memory."""

    level: np.ndarray  # of the index, as days x cells
    fire: np.ndarray
    days_by_date: list[np.ndarray]  # for each day of the season, its rows in those tables

    def on_days(self, is_kept: np.ndarray) -> "_Training":
        return replace(self, days_by_date=[days[is_kept[days]] for days in self.days_by_date])

    def exposure(self, cell_rate: np.ndarray) -> np.ndarray:
        """Days of the season x levels: the summed rates of the known cell-days."""
        by_date = []
        for days in self.days_by_date:
            rate = np.where(self.fire[days] == UNKNOWN, 0, cell_rate)
            by_date.append(np.bincount(self.level[days].ravel(), rate.ravel(), LEVELS))
        return np.array(by_date)

    def fires(self) -> np.ndarray:
        """Days of the season x levels: the cell-days with fire."""
        at_fires = [self.level[days][self.fire[days] == 1] for days in self.days_by_date]
        return np.array([np.bincount(levels, minlength=LEVELS) for levels in at_fires])

    def predicted_by_cell(self, usual: ClimatologyParameters, factor: np.ndarray) -> np.ndarray:
        total = np.zeros(len(usual.cell_rate))
        for days, of_date in zip(self.days_by_date, usual.seasonal_curve, strict=True):
            chance = _chance_of_any(of_date * usual.cell_rate * factor[self.level[days]])
            total += chance.sum(axis=0, where=self.fire[days] != UNKNOWN)
        return total

    def known_days_by_cell(self, weight_of_date: np.ndarray) -> np.ndarray:
        total = np.zeros(self.fire.shape[1])
        for days, weight in zip(self.days_by_date, weight_of_date, strict=True):
            total += weight * (self.fire[days] != UNKNOWN).sum(axis=0)
        return total


def _with_index(
    usual: ClimatologyParameters, variable: str, cube: xr.Dataset, fire: np.ndarray, explain: bool
) -> IndexParameters:
    index = np.asarray(weather_of(cube)[variable])
    low, high = _range_of(index, fire)
    day_of_season = cube["day_of_season"].values
    days_by_date = [np.flatnonzero(day_of_season == day) for day in range(cube.attrs["season_days"])]
    training = _Training(nearest_level(position_among_levels(index, low, high)), fire, days_by_date)
    fires = training.fires()
    usual_by_cell = usual.cell_rate * training.known_days_by_cell(usual.seasonal_curve)
    sign = danger_sign(variable)

    fitted = usual
    log_factor = np.zeros(LEVELS)
    for _ in range(MOST_ROUNDS):
        share_by_level = _share_by_level(training.exposure(fitted.cell_rate), cube)
        response = fit_response(fires, share_by_level, sign)
        change = np.abs(response.log_factor - log_factor).max()
        log_factor = response.log_factor
        factor = np.exp(log_factor)

        usual_factor_of_date = share_by_level @ factor
        fitted = replace(fitted, seasonal_curve=usual.seasonal_curve / usual_factor_of_date)
        predicted = training.predicted_by_cell(fitted, factor)
        correction = np.divide(usual_by_cell, predicted, out=np.ones_like(predicted), where=predicted > 0)
        fitted = replace(fitted, cell_rate=fitted.cell_rate * correction)
        if change < SETTLED:
            break

    if explain:
        refits = _without_each_period(training, fitted.cell_rate, cube, sign)
        response = widened(response, refits, share_by_level)
    return IndexParameters(fitted, IndexEffect(np.array(variable), np.linspace(low, high, LEVELS), response))


def _share_by_level(exposure: np.ndarray, cube: xr.Dataset) -> np.ndarray:
    """How often each level comes around each day of the season."""
    window_mode = "wrap" if cube.attrs["year_round"] else "constant"
    smoothed = ndimage.gaussian_filter1d(exposure, USUAL_WITHIN_DAYS, axis=0, mode=window_mode) + TINY
    return smoothed / smoothed.sum(axis=1, keepdims=True)


def _without_each_period(training: _Training, cell_rate: np.ndarray, cube: xr.Dataset, sign: int) -> list[Response]:
    is_known = training.fire.max(axis=1) > UNKNOWN
    period = periods(cube["season"].values, is_known)
    all_fires = training.fires()
    all_exposure = training.exposure(cell_rate)
    refits = []
    for number in np.unique(period[is_known]):
        left_out = training.on_days(period == number)
        fires = all_fires - left_out.fires()
        exposure = (all_exposure - left_out.exposure(cell_rate)).clip(min=0)
        if fires.any():
            refits.append(fit_response(fires, _share_by_level(exposure, cube), sign))
    return refits


def _range_of(index: np.ndarray, fire: np.ndarray) -> np.ndarray:
    """The lowest and highest of the known cell-days' values, but for a few wild ones."""
    some_cells = slice(None, None, math.ceil(index.size / VALUES_FOR_THE_RANGE))
    is_known_day = fire.max(axis=1) > UNKNOWN
    return np.quantile(index[is_known_day, some_cells], RANGE_QUANTILES)
