"""What weather, season and land would bring with no word of earlier fires: an additive logit."""

from dataclasses import replace
from functools import partial

import numpy as np
import xarray as xr
from scipy import ndimage

from firemap.models.occurrence.additive import daily_effects, fit_additive, weather_of
from firemap.models.occurrence.base import UNKNOWN, Arrays, Fit, Job, base_rate
from firemap.models.occurrence.gam import smooth

WEATHER_SPLINES = 8
REDUNDANT = ("isi", "bui")  # the FWI is made of them
USUAL_WITHIN_DAYS = 10


def _weather(cube: xr.Dataset) -> Arrays:
    weather = weather_of(cube)
    return {name: values for name, values in weather.items() if name not in REDUNDANT or "fwi" not in weather}


def fit(cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit:
    weather = _weather(cube)
    expand = partial(smooth, cube, dict.fromkeys(weather, WEATHER_SPLINES))
    fitted = fit_additive(cube, fire, replace(job, settings={"undersample": 1}, explain=False), weather, expand)
    arrays = {name: fitted.arrays[name] for name in ("cell_effect", "day_effect", "daily_effects", "daily_ranges")}

    sums = np.zeros((2, cube.attrs["season_days"]))
    for day in np.flatnonzero((fire != UNKNOWN).any(axis=1)):
        effect = sum(daily_effects(arrays, [values[day] for values in weather.values()]), np.zeros(1))
        sums[:, cube["day_of_season"].values[day]] += np.exp(effect).mean(), 1
    odds, days = ndimage.gaussian_filter1d(sums, USUAL_WITHIN_DAYS, mode="nearest") + 1e-6
    arrays |= {"usual_weather": np.log(odds / days), "rate": np.array(base_rate(fire))}
    return Fit(arrays | {"fires": np.array(np.count_nonzero(fire == 1))}, fitted.warnings)


def weather_effects(arrays: Arrays, cube: xr.Dataset) -> Arrays:
    """Each variable's effect on the logit, as days x cells."""
    weather = _weather(cube)
    effects = daily_effects(arrays, weather.values())
    return {name: effect.astype(np.float32) for name, effect in zip(weather, effects, strict=True)}
