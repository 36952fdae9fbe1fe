"""Where a replay's weather forecasts come from: an archive, or the weather that came with errors added."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs.weather.rows import MEMBER, by_place_and_day
from firemap.operations.forecast.members import forecast_at
from firemap.operations.forecast.morning import Forecaster
from firemap.seasons import DAY
from firemap.store.stages import Arrays
from firemap.weather.scenarios.climate import within_limits
from firemap.weather.scenarios.errors import usual_correlation
from firemap.weather.scenarios.spells import draw_errors

SPELLS_TO_CHOOSE_FROM = 64
USUAL_DETAIL_DAYS = 30


class PastForecast(NamedTuple):
    days: np.ndarray  # that it reaches, as places in the calendar
    made_on: np.datetime64
    readings: Arrays  # days x cells; an ensemble's mean
    members: Arrays  # members x days x blocks, if it is an ensemble


class PastForecasts(Protocol):
    def on(self, morning: np.datetime64) -> PastForecast | None:
        """None if that morning had no forecast of its own day."""


@dataclass(frozen=True)
class NoForecasts:
    """For a study whose models take no weather."""

    forecaster: Forecaster

    def on(self, morning: np.datetime64) -> PastForecast:
        return PastForecast(self.forecaster.days_ahead(morning), morning, {}, {})


@dataclass(frozen=True)
class ArchivedForecasts:
    forecaster: Forecaster
    models: OperationalModels
    rows_by_morning: Mapping[np.datetime64, pd.DataFrame]

    def on(self, morning: np.datetime64) -> PastForecast | None:
        """A morning that the archive lacks goes on with the forecast before, as a daily job would."""
        made_on = max((date for date in self.rows_by_morning if date <= morning), default=None)
        if made_on is None:
            return None
        forecaster = self.forecaster
        rows = self.rows_by_morning[made_on]
        days = forecaster.days_ahead(morning)
        dates = forecaster.calendar.dates[days]
        members = {}
        if MEMBER in rows:
            members = forecast_at(rows, self.models, dates, forecaster.blocks.cell)
            rows = by_place_and_day(rows.drop(columns=MEMBER))
        readings = forecast_at(rows, self.models, dates, forecaster.every_cell)
        is_forecast = np.all([~np.isnan(readings[name][0]).any(axis=1) for name in forecaster.climates], axis=0)
        reached = np.logical_and.accumulate(is_forecast)
        if not reached.any():
            return None
        return PastForecast(
            days=days[reached],
            made_on=made_on,
            readings={name: values[0, reached] for name, values in readings.items()},
            members={name: values[:, reached] for name, values in members.items()},
        )


class SimulatedForecasts:
    """In normal scores, forecast = r · what came + √(1 − r²) · another year's spell, with the lead's usual r."""

    def __init__(self, forecaster: Forecaster, seed: int) -> None:
        self._forecaster = forecaster
        self._random = np.random.default_rng(seed)
        self._correlation = {name: usual_correlation(climate) for name, climate in forecaster.climates.items()}

    def on(self, morning: np.datetime64) -> PastForecast:
        forecaster = self._forecaster
        days = forecaster.days_ahead(morning)
        days_of_season = forecaster.calendar.day_of_season[days]
        leads = (forecaster.calendar.dates[days] - morning) // DAY
        came = forecaster.weather_on(days, list(forecaster.climates))
        errors = draw_errors(forecaster.climates, days_of_season[0], len(days), SPELLS_TO_CHOOSE_FROM, self._random)
        spell = self._random.integers(SPELLS_TO_CHOOSE_FROM)
        share_of_tie = self._random.uniform(0.01, 0.99, (len(days), 1))

        readings = {}
        for name, climate in forecaster.climates.items():
            correlation = self._correlation[name][leads, None]
            normals = climate.on(days_of_season)
            scores = normals.score_range(came[name][:, forecaster.blocks.cell]).at(share_of_tie)
            at_blocks = normals.readings(correlation * scores + np.sqrt(1 - correlation**2) * errors[name][spell])
            # What lies between the blocks' cells fades too, or the true weather would show through.
            detail = correlation * self._detail(came[name]) + (1 - correlation) * self._usual_detail(name, days[0])
            readings[name] = within_limits(name, self._smoothed(at_blocks) + detail).astype(np.float32)
        return PastForecast(days, morning, readings, members={})

    def _smoothed(self, at_blocks: np.ndarray) -> np.ndarray:
        return (self._forecaster.weights @ at_blocks.T).T

    def _detail(self, field: np.ndarray) -> np.ndarray:
        return field - self._smoothed(field[:, self._forecaster.blocks.cell])

    def _usual_detail(self, name: str, first_day: int) -> np.ndarray | float:
        """Of the days before, such as that a summit is colder. One shower says nothing of the next."""
        forecaster = self._forecaster
        days_before = np.flatnonzero(forecaster.predictors.plan.has_weather[:first_day])[-USUAL_DETAIL_DAYS:]
        if name == "rain" or not len(days_before):
            return 0
        return self._detail(forecaster.weather_on(days_before, [name])[name].mean(axis=0, keepdims=True))
