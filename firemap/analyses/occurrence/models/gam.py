"""The logistic GAM: smooths of weather, day of the season and each layer, and a surface over position."""

from functools import partial

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.additive import fit_additive, predict_additive, weather_of
from firemap.analyses.occurrence.models.base import Arrays, Fit, Job, Settings
from firemap.names import DAY_OF_SEASON
from firemap.numerics.solver import CELL, Term
from firemap.numerics.splines import spline

DEFAULTS: Settings = {"undersample": 1.0}
LAYER_SPLINES = 10
DAILY_SPLINES = 20
SURFACE_SPLINES = 300
POSITION = "position"


def fit(cube: xr.Dataset, fire: np.ndarray, job: Job, smoothing: np.ndarray | None = None) -> Fit:
    """`smoothing` fixes λ: one for each layer, the day and each weather variable, then two for position."""
    weather = weather_of(cube)
    expand = partial(smooth, cube, dict.fromkeys(weather, DAILY_SPLINES))
    surface = _surface(cube["column"].values.astype(float), cube["row"].values.astype(float))
    return fit_additive(cube, fire, job, weather, expand, [surface], smoothing)


def smooth(
    cube: xr.Dataset, sizes: dict[str, int], name: str, values: np.ndarray, limits: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """A predictor's basis and penalty. `sizes` has the number of splines for each weather variable."""
    cyclic = name == DAY_OF_SEASON and cube.attrs["year_round"]
    size = DAILY_SPLINES if name == DAY_OF_SEASON else sizes.get(name, LAYER_SPLINES)
    basis, roughness = spline(values, (0, 365.25) if cyclic else limits, size, cyclic)
    return basis[:, 1:], roughness[None, 1:]


def predict(arrays: Arrays, cube: xr.Dataset) -> np.ndarray:
    return predict_additive(arrays, cube, cube["weather"].values)


def surface_splines(width: float, height: float) -> tuple[int, int]:
    """Knots about equally spaced in both directions, and no closer than the cells."""
    spacing = max(np.sqrt(width * height / SURFACE_SPLINES), max(width, height) / 50, 1.5)
    return max(5, round(width / spacing)), max(5, round(height / spacing))


def _surface(x: np.ndarray, y: np.ndarray) -> Term:
    """A tensor product of two splines, with a smoothing parameter for each direction."""
    sizes = surface_splines(np.ptp(x), np.ptp(y))
    (across, rough_across), (down, rough_down) = (
        spline(values, (values.min() - 0.5, values.max() + 0.5), size)
        for values, size in zip((x, y), sizes, strict=True)
    )
    basis = (across[:, :, None] * down[:, None, :]).reshape(len(x), -1)[:, 1:]
    penalties = np.array([np.repeat(rough_across, sizes[1]), np.tile(rough_down, sizes[0])])
    return Term(POSITION, CELL, basis - basis.mean(axis=0), penalties[:, 1:])
