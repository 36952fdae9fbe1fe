"""What weather, season and land would bring with no word of earlier fires: an additive logit."""

from dataclasses import replace
from functools import partial

import numpy as np
import xarray as xr
from scipy import ndimage

from firemap.analyses.occurrence.models.additive import daily_effects, fit_additive, weather_of
from firemap.analyses.occurrence.models.base import Arrays, Fit, Job
from firemap.analyses.occurrence.models.gam import smooth
from firemap.names import Reason
from firemap.numerics.outcomes import UNKNOWN, base_rate, count
from firemap.weather.variables import reason_of

KINDS_OF_WEATHER = (Reason.HEAT, Reason.DRYNESS, Reason.WIND, Reason.OTHER_WEATHER)
WEATHER_SPLINES = 8
REDUNDANT = ("isi", "bui")  # the FWI is made of them
USUAL_WITHIN_DAYS, CELLS_FOR_THE_USUAL = 10, 200
IN_CACHE = 50_000  # cell-days


def _weather(cube: xr.Dataset) -> Arrays:
    weather = weather_of(cube)
    return {name: values for name, values in weather.items() if name not in REDUNDANT or "fwi" not in weather}


def kinds_of_weather(arrays: Arrays) -> list[Reason]:
    """Those that a fit has an effect for."""
    return list(KINDS_OF_WEATHER[: len(arrays["usual_by_kind"])])


def kinds_in(cube: xr.Dataset) -> list[Reason]:
    has_other_weather = Reason.OTHER_WEATHER in map(reason_of, weather_of(cube))
    return list(KINDS_OF_WEATHER if has_other_weather else KINDS_OF_WEATHER[:-1])


def fit(cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit:
    weather = _weather(cube)
    expand = partial(smooth, cube, dict.fromkeys(weather, WEATHER_SPLINES))
    fitted = fit_additive(cube, fire, replace(job, settings={"undersample": 1}, explain=False), weather, expand)
    arrays = {name: fitted.arrays[name] for name in ("cell_effect", "day_effect", "daily_effects", "daily_ranges")}

    known, some = fire.max(axis=1) > UNKNOWN, slice(None, None, -(-fire.shape[1] // CELLS_FOR_THE_USUAL))
    effects = weather_effects(arrays, cube.isel(cell=some).compute().isel(date=known), kinds_in(cube))
    by_day = np.exp([*effects, effects.sum(axis=0)]).mean(axis=2)
    day, length = cube["day_of_season"].values[known], cube.attrs["season_days"]
    sums = np.array([np.bincount(day, weights, length) for weights in (*by_day, None)], float)
    *odds, days = ndimage.gaussian_filter1d(sums, USUAL_WITHIN_DAYS, mode="nearest") + 1e-6
    usual = np.log(np.array(odds) / days)
    arrays |= {"usual_by_kind": usual[:-1], "usual_weather": usual[-1], "rate": np.array(base_rate(fire))}
    return Fit(arrays | {"fires": np.array(count(fire, 1))}, fitted.warnings)


def weather_effects(arrays: Arrays, cube: xr.Dataset, kinds: list[Reason]) -> np.ndarray:
    """The effects on the logit, as kinds x days x cells. A fit of format 1 counts other weather with the wind."""
    weather = _weather(cube)
    by_kind = np.zeros((len(kinds), cube.sizes["date"], cube.sizes["cell"]), np.float32)
    kind_of_reading = [min(KINDS_OF_WEATHER.index(reason_of(name)), len(kinds) - 1) for name in weather]
    step = -(-IN_CACHE // cube.sizes["cell"])
    for days in (slice(first, first + step) for first in range(0, cube.sizes["date"], step)):
        for kind, effect in zip(
            kind_of_reading, daily_effects(arrays, (own[days] for own in weather.values())), strict=True
        ):
            by_kind[kind, days] += effect
    return by_kind


def usual_parts(arrays: Arrays) -> np.ndarray:
    """Reasons x days of the season: what to take from the logit's parts, so that each reads as a departure.

    The weather departs from what is usual for the date, the date from the average day, and a place from the average.
    """
    usual, by_kind = np.zeros((len(Reason), len(arrays["day_effect"]))), arrays["usual_by_kind"]
    usual[kinds_of_weather(arrays)] = by_kind
    usual[Reason.SEASON] = np.log(np.exp(arrays["day_effect"] + by_kind.sum(axis=0)).mean()) - by_kind.sum(axis=0)
    usual[Reason.PLACE] = np.log(np.exp(arrays["cell_effect"]).mean())
    return usual
