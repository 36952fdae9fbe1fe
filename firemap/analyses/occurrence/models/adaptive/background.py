"""What weather, season and land would bring with no word of earlier fires: an additive logit."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import xarray as xr
from scipy import ndimage

from firemap.analyses.occurrence.models.additive import AdditiveSettings, fit_additive
from firemap.analyses.occurrence.models.base import Fit, Job
from firemap.analyses.occurrence.models.dataset import weather_of
from firemap.analyses.occurrence.models.effects import AdditiveEffects
from firemap.analyses.occurrence.models.gam import smooth
from firemap.names import Reason
from firemap.numerics.outcomes import UNKNOWN, base_rate, count
from firemap.weather.variables import reason_of

KINDS_OF_WEATHER = (Reason.HEAT, Reason.DRYNESS, Reason.WIND, Reason.OTHER_WEATHER)
WEATHER_SPLINES = 8
PARTS_OF_FWI = ("isi", "bui")
USUAL_WITHIN_DAYS = 10  # the standard deviation of the window in which weather counts as usual for a date
CELLS_FOR_THE_USUAL = 200
CELL_DAYS_IN_CACHE = 50_000


@dataclass(frozen=True)
class Background(AdditiveEffects):
    # The log of the mean factor by which the weather multiplies the odds, by day of the season.
    usual_by_kind: np.ndarray  # kinds of weather x days
    usual_weather: np.ndarray  # all kinds together
    rate: np.ndarray  # the share of training cell-days with fire
    fires: np.ndarray  # and their number
    # As in `AdditiveParameters`. They serve only to draw the model's effects, and are not kept with a fit.
    terms: np.ndarray | None = None
    curves: np.ndarray | None = None

    @property
    def kinds_of_weather(self) -> list[Reason]:
        """Those that it has an effect for."""
        return list(KINDS_OF_WEATHER[: len(self.usual_by_kind)])

    def effect_of(self, term: str, values: np.ndarray) -> np.ndarray:
        """On the logit. It is 0 for a predictor that the background leaves out."""
        assert self.terms is not None
        assert self.curves is not None
        if term not in self.terms:
            return np.zeros_like(values)
        points, effect, _ = self.curves[self.terms.tolist().index(term)]
        return np.interp(values, points, effect)

    def usual_parts(self) -> np.ndarray:
        """Reasons x days of the season: what to take from the logit's parts, so that each reads as a departure.

        The weather departs from the usual for the date, the date from the average day, and a place from the average.
        """
        usual = np.zeros((len(Reason), len(self.day_effect)))
        of_weather = self.usual_by_kind.sum(axis=0)
        usual[self.kinds_of_weather] = self.usual_by_kind
        usual[Reason.SEASON] = np.log(np.exp(self.day_effect + of_weather).mean()) - of_weather
        usual[Reason.PLACE] = np.log(np.exp(self.cell_effect).mean())
        return usual


def kinds_of_weather_in(cube: xr.Dataset) -> list[Reason]:
    has_other_weather = Reason.OTHER_WEATHER in map(reason_of, weather_of(cube))
    return list(KINDS_OF_WEATHER if has_other_weather else KINDS_OF_WEATHER[:-1])


def fit_background(cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit[Background]:
    weather = _weather_used(cube)
    expand = partial(smooth, cube, dict.fromkeys(weather, WEATHER_SPLINES))
    additive = fit_additive(cube, fire, replace(job, settings=AdditiveSettings(), explain=False), weather, expand)
    effects = additive.parameters
    *usual_by_kind, usual_weather = _usual_weather(effects, cube, known_days=fire.max(axis=1) > UNKNOWN)
    background = Background(
        cell_effect=effects.cell_effect,
        day_effect=effects.day_effect,
        daily_effects=effects.daily_effects,
        daily_ranges=effects.daily_ranges,
        usual_by_kind=np.array(usual_by_kind),
        usual_weather=usual_weather,
        rate=np.array(base_rate(fire)),
        fires=np.array(count(fire, 1)),
        terms=effects.terms,
        curves=effects.curves,
    )
    return Fit(background, additive.warnings)


def weather_effects(effects: AdditiveEffects, cube: xr.Dataset, kinds: list[Reason]) -> np.ndarray:
    """The effects on the logit, as kinds x days x cells. A fit of format 1 counts other weather with the wind."""
    weather = _weather_used(cube)
    kind_of_variable = [min(KINDS_OF_WEATHER.index(reason_of(name)), len(kinds) - 1) for name in weather]
    by_kind = np.zeros((len(kinds), cube.sizes["date"], cube.sizes["cell"]), np.float32)
    days_at_once = math.ceil(CELL_DAYS_IN_CACHE / cube.sizes["cell"])
    for first_day in range(0, cube.sizes["date"], days_at_once):
        days = slice(first_day, first_day + days_at_once)
        by_variable = effects.effects_of([field[days] for field in weather.values()])
        for kind, effect in zip(kind_of_variable, by_variable, strict=True):
            by_kind[kind, days] += effect
    return by_kind


def _weather_used(cube: xr.Dataset) -> dict[str, np.ndarray]:
    weather = weather_of(cube)
    if "fwi" not in weather:
        return weather
    return {name: field for name, field in weather.items() if name not in PARTS_OF_FWI}


def _usual_weather(effects: AdditiveEffects, cube: xr.Dataset, known_days: np.ndarray) -> np.ndarray:
    """By day of the season: for each kind of weather, and then for all together."""
    some_cells = slice(None, None, math.ceil(cube.sizes["cell"] / CELLS_FOR_THE_USUAL))
    sample = cube.isel(cell=some_cells).compute().isel(date=known_days)
    by_kind = weather_effects(effects, sample, kinds_of_weather_in(cube))
    odds_factors = np.exp([*by_kind, by_kind.sum(axis=0)]).mean(axis=2)
    day_of_season = cube["day_of_season"].values[known_days]

    def sum_in_window(weights: np.ndarray | None) -> np.ndarray:
        by_day = np.bincount(day_of_season, weights, cube.attrs["season_days"]).astype(float)
        return ndimage.gaussian_filter1d(by_day, USUAL_WITHIN_DAYS, mode="nearest") + 1e-6

    days_in_window = sum_in_window(None)
    return np.log(np.array([sum_in_window(factors) for factors in odds_factors]) / days_in_window)
