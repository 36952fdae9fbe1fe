"""Storing P(aircraft | fire) for every cell and day, of a study's test seasons or of its forecasts."""

import math
from collections.abc import Callable

import numpy as np

from firemap.analyses.aircraft.fitting import predictors
from firemap.analyses.aircraft.fitting.training import TypeFit
from firemap.analyses.aircraft.results.stored import CONDITIONAL, array_name
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.settings import Occurrence
from firemap.store.arrays import ArrayWriter, keep_bits
from firemap.store.stages import Arrays
from firemap.threads import in_parallel

CELL_DAYS_AT_ONCE = 20_000
# Of a stored chance's mantissa.
BITS = 8
COMPACT_BITS = 3

# From a type's number, a model, a cause's number, dates and their days x cells of chances, to those that are stored
Adjustment = Callable[[int, str, int, np.ndarray, np.ndarray], np.ndarray]


def write_conditional(
    daily_predictors: Predictors,
    fits: list[TypeFit],
    seasons: list[int],
    daily: ArrayWriter,
    first_day: int = 0,
    adjusted: Adjustment | None = None,
) -> None:
    """An array of causes x days x cells for each type of aircraft and each model, filled from `first_day` on."""
    record = daily_predictors.sources
    leads = record.study.settings(Aircraft).leads
    bits = COMPACT_BITS if record.study.settings(Occurrence).compact else BITS
    highest_chance = 1 - 2.0 ** -(bits + 1)  # rounding must not make a target certain

    daily.sizes["part"] = len(record.parts)
    attributes = {"long_name": "chance that a fire needs this aircraft", "parts": record.parts}
    arrays = {
        (number, model): daily.create(array_name(number, model), ("part", "date", "cell"), **attributes)
        for number in range(len(fits))
        for model in CONDITIONAL
    }

    for season in seasons:
        span = record.calendar.span(season)
        is_mapped = daily_predictors.plan.has_weather[span] & (np.arange(span.start, span.stop) >= first_day)
        if not is_mapped.any():
            continue
        changing = [predictor.values for predictor in predictors.of_season(daily_predictors.weather, season, leads)]
        for number, fit in enumerate(fits):
            for cause in range(len(record.parts)):
                for model, chance in _map_season(fit, cause, changing, is_mapped).items():
                    if adjusted:
                        chance = adjusted(number, model, cause, record.calendar.dates[span], chance)
                    arrays[number, model][cause, span] = keep_bits(chance, bits).clip(max=highest_chance)


def _map_season(fit: TypeFit, cause: int, changing: list[np.ndarray], is_mapped: np.ndarray) -> Arrays:
    """Each model's days x cells, NaN on the days that are not mapped."""
    fixed = fit.fixed_values[:, cause]
    fixed_count, cell_count = fixed.shape
    chances = {model: np.full((len(is_mapped), cell_count), np.nan, np.float32) for model in CONDITIONAL}

    def fill(days: np.ndarray) -> None:
        table = np.empty((fixed_count + len(fit.changing_numbers), len(days), cell_count), np.float32)
        table[:fixed_count] = fixed[:, None]
        for row, number in enumerate(fit.changing_numbers, start=fixed_count):
            table[row] = changing[number][days]
        for model, chance in fit.models.predict(table.reshape(len(table), -1)).items():
            chances[model][days] = chance.reshape(len(days), cell_count)

    mapped_days = np.flatnonzero(is_mapped)
    batch_count = math.ceil(len(mapped_days) * cell_count / CELL_DAYS_AT_ONCE)
    in_parallel(fill, np.array_split(mapped_days, min(len(mapped_days), batch_count)))
    return chances
