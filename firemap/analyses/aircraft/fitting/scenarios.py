"""P(aircraft | fire) in each of a morning's weather scenarios, by block.

The whole model is worked out at one cell of each block, with the mean of the scenarios' predictors. The block's other
cells differ from that one as they do in usual weather. Each scenario then adds the lasso's response to its own weather.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from firemap.analyses.aircraft.fitting import predictors
from firemap.analyses.aircraft.fitting.training import TypeFit
from firemap.analyses.aircraft.results.stored import FOLLOW_WEATHER
from firemap.analyses.outlook import Outlook
from firemap.seasons import DAY, Calendar
from firemap.store.stages import Arrays
from firemap.weather.fuels import sheltered_dmc

MARGIN = max(predictors.LAGS) * DAY  # a day's predictors reach this far back, and with `leads` this far ahead


def scenario_predictors(
    outlook: Outlook, calendar: Calendar, variables: list[str], lat: np.ndarray, leads: bool
) -> list[np.ndarray]:
    """Those of `predictors.of_season`, each as scenarios x days x blocks, or else as 1 x days x 1. `lat` is by cell."""
    seasons = np.array([calendar.season_from(date) for date in outlook.dates])
    by_season = [
        _of_one_season(outlook, seasons == season, calendar.days_of(season), variables, lat[outlook.blocks.cell], leads)
        for season in np.unique(seasons).tolist()
    ]
    return [np.concatenate(parts, axis=1, dtype=np.float32) for parts in zip(*by_season, strict=True)]


def _of_one_season(
    outlook: Outlook,
    is_inside: np.ndarray,
    season_dates: np.ndarray,
    variables: list[str],
    lat: np.ndarray,
    leads: bool,
) -> list[np.ndarray]:
    """The scenarios are laid side by side, as if each one's blocks were further places."""
    dates = outlook.dates[is_inside]
    window = season_dates[(season_dates >= dates[0] - MARGIN) & (season_dates <= dates[-1] + MARGIN)]
    days = np.searchsorted(window, dates)
    scenarios = len(outlook.burning)
    is_just_before = np.isin(outlook.past_dates, window)
    days_before = np.searchsorted(window, outlook.past_dates[is_just_before])

    weather = {}
    for name in variables:
        field = np.full((len(window), scenarios, len(lat)), np.nan, np.float32)
        field[days_before] = outlook.past_weather[name][is_just_before][:, None]
        field[days] = outlook.weather[name][:, is_inside].swapaxes(0, 1)
        weather[name] = field.reshape(len(window), -1)

    sheltered = np.tile(_sheltered_dmc_before(window[0], season_dates[0], outlook, lat), scenarios)
    found = predictors.of_days(window, season_dates[0], weather, np.tile(lat, scenarios), leads, sheltered)
    by_scenario = []
    for predictor in found:
        values = predictor.values[days]
        is_same_everywhere = values.shape[1] == 1
        by_scenario.append(values.reshape(len(days), 1 if is_same_everywhere else scenarios, -1).swapaxes(0, 1))
    return by_scenario


def _sheltered_dmc_before(
    date: np.datetime64, season_start: np.datetime64, outlook: Outlook, lat: np.ndarray
) -> np.ndarray:
    """By block. It is NaN at the season's start, and in a study without the FWI codes."""
    is_earlier = (outlook.past_dates >= season_start) & (outlook.past_dates < date)
    if "dmc" not in outlook.past_weather or not is_earlier.any():
        return np.full(len(lat), np.nan)
    weather = {name: field[is_earlier] for name, field in outlook.past_weather.items()}
    return sheltered_dmc(weather, outlook.past_dates[is_earlier], lat)[-1]


def block_sums(by_cell: np.ndarray, outlook: Outlook) -> np.ndarray:
    """Along a last axis of cells."""
    sums = outlook.blocks.sums(by_cell.reshape(-1, by_cell.shape[-1]))
    return sums.reshape(*by_cell.shape[:-1], -1)


@dataclass(frozen=True)
class ScenarioModel:
    """One type of aircraft's."""

    fit: TypeFit

    def chances(self, model: str, outlook: Outlook, changing: list[np.ndarray], of_fire: np.ndarray) -> np.ndarray:
        """Scenarios x causes x days x blocks. Cells weigh by their chance `of_fire`, as causes x days x cells."""
        taken = [changing[number] for number in self.fit.changing_numbers]
        means = [values.mean(axis=0) for values in taken]
        blocks = outlook.blocks
        usual = self._usual_logits[model][:, None]
        weather_effect = self._logits_at_blocks(means, outlook)[model] - usual[..., blocks.cell]
        by_cell = special.expit(usual + weather_effect[..., blocks.of_cell])
        in_mean_weather = block_sums(of_fire * by_cell, outlook) / block_sums(of_fire, outlook)

        departure = np.zeros((len(outlook.burning), len(outlook.dates), len(blocks)), np.float32)
        if model in FOLLOW_WEATHER:
            for number, (values, mean) in enumerate(zip(taken, means, strict=True), start=len(self.fit.fixed_values)):
                departure += self.fit.models.lasso_effect(number, values) - self.fit.models.lasso_effect(number, mean)
        return special.expit(special.logit(in_mean_weather) + departure[:, None])

    @cached_property
    def _usual_logits(self) -> Arrays:
        """Each model's causes x cells, with the training fires' median date and weather."""
        fixed = self.fit.fixed_values
        return self._logits([*fixed, *self.fit.models.expansion.usual[len(fixed) :]], fixed.shape[1:])

    def _logits_at_blocks(self, means: list[np.ndarray], outlook: Outlook) -> Arrays:
        """Each model's causes x days x blocks."""
        fixed = self.fit.fixed_values[:, :, None, outlook.blocks.cell]
        return self._logits([*fixed, *means], (fixed.shape[1], len(outlook.dates), len(outlook.blocks)))

    def _logits(self, by_predictor: list[np.ndarray], shape: tuple[int, ...]) -> Arrays:
        table = np.array([np.broadcast_to(values, shape) for values in by_predictor], np.float32)
        logits = self.fit.models.logits(table.reshape(len(table), -1))
        return {model: logit.reshape(shape) for model, logit in logits.items()}
