"""The logistic GAM of Phelps and Woolford (2021), with P-splines in place of their thin plate splines.

It has smooths of the weather, the day of the season and each layer, and a surface over position.
"""

from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.additive import AdditiveSettings, Limits, fit_additive
from firemap.analyses.occurrence.models.base import CellDayModel, Fit, Job, ModelCost
from firemap.analyses.occurrence.models.dataset import POSITION, weather_of
from firemap.analyses.occurrence.models.effects import AdditiveParameters
from firemap.names import DAY_OF_SEASON
from firemap.numerics.design import CELL, Term
from firemap.numerics.splines import spline

LAYER_SPLINES = 10
WEATHER_SPLINES = 20
SEASON_SPLINES = 20
YEAR_DAYS = 365.25

SURFACE_SPLINES = 300  # about
FEWEST_SPLINES_A_SIDE = 5
MOST_SPLINES_A_SIDE = 50
CLOSEST_KNOTS_CELLS = 1.5


class Gam(CellDayModel):
    settings_class = AdditiveSettings
    parameters_class = AdditiveParameters
    cost = ModelCost(seconds_per_million_cell_days=0.3)

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job[AdditiveSettings]) -> Fit[AdditiveParameters]:
        return fit(cube, fire, job)

    def predict(self, parameters: AdditiveParameters, cube: xr.Dataset) -> np.ndarray:
        return parameters.probability(cube, cube["weather"].values)

    def findings(self, parameters: AdditiveParameters) -> dict[str, pd.DataFrame]:
        return {"term_tests": parameters.term_tests(), "effects": parameters.smooths()}


def fit(
    cube: xr.Dataset, fire: np.ndarray, job: Job[AdditiveSettings], smoothing: np.ndarray | None = None
) -> Fit[AdditiveParameters]:
    """`smoothing` fixes λ: one for each layer, the day and each weather variable, then two for position."""
    weather = weather_of(cube)
    expand = partial(smooth, cube, dict.fromkeys(weather, WEATHER_SPLINES))
    surface = _surface(cube["column"].values.astype(float), cube["row"].values.astype(float))
    return fit_additive(cube, fire, job, weather, expand, [surface], smoothing)


def smooth(
    cube: xr.Dataset, weather_splines: dict[str, int], name: str, values: np.ndarray, limits: Limits
) -> tuple[np.ndarray, np.ndarray]:
    """A predictor's basis and penalty, without the constant that the intercept stands for."""
    if name != DAY_OF_SEASON:
        basis, roughness = spline(values, limits, weather_splines.get(name, LAYER_SPLINES))
    elif cube.attrs["year_round"]:
        basis, roughness = spline(values, (0, YEAR_DAYS), SEASON_SPLINES, cyclic=True)
    else:
        basis, roughness = spline(values, limits, SEASON_SPLINES)
    return basis[:, 1:], roughness[None, 1:]


def _surface(column: np.ndarray, row: np.ndarray) -> Term:
    """A tensor product of two splines, with knots about equally spaced, and a smoothing parameter for each."""
    width, height = np.ptp(column), np.ptp(row)
    spacing = max(
        np.sqrt(width * height / SURFACE_SPLINES), max(width, height) / MOST_SPLINES_A_SIDE, CLOSEST_KNOTS_CELLS
    )
    splines_across = max(FEWEST_SPLINES_A_SIDE, round(width / spacing))
    splines_down = max(FEWEST_SPLINES_A_SIDE, round(height / spacing))
    across = spline(column, (column.min() - 0.5, column.max() + 0.5), splines_across)
    down = spline(row, (row.min() - 0.5, row.max() + 0.5), splines_down)

    products = (across.basis[:, :, None] * down.basis[:, None, :]).reshape(len(column), -1)
    penalties = np.array([np.repeat(across.roughness, splines_down), np.tile(down.roughness, splines_across)])
    basis = products[:, 1:]
    return Term(POSITION, CELL, basis - basis.mean(axis=0), penalties[:, 1:])
