"""Storing P(aircraft | fire) for every cell and day, of a study's test seasons or of its forecasts."""

from functools import partial

import numpy as np

from firemap.analyses.aircraft.fitting import predictors
from firemap.analyses.aircraft.models import conditional
from firemap.analyses.aircraft.results.stored import CONDITIONAL, array_name
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.settings import Occurrence
from firemap.store.arrays import ArrayWriter, keep_bits
from firemap.store.stages import Arrays
from firemap.threads import in_parallel

CELL_DAYS_AT_ONCE = 20_000
BITS, COMPACT_BITS = 8, 3


def write_conditional(
    fields: Predictors, fits: list[Arrays], seasons: list[int], daily: ArrayWriter, first: int = 0
) -> None:
    """`fits` has each type's arrays, with the values by cause and cell of the predictors that never change."""
    record, parts = fields.sources, len(fields.sources.parts)
    daily.sizes["part"], bits = parts, COMPACT_BITS if record.study.settings(Occurrence).compact else BITS
    about = {"long_name": "chance that a fire needs this aircraft", "parts": record.parts}
    arrays = [
        {model: daily.create(array_name(number, model), ("part", "date", "cell"), **about) for model in CONDITIONAL}
        for number in range(len(fits))
    ]
    cells = len(record.land.grid)
    for season in seasons:
        span = record.calendar.span(season)
        days = np.flatnonzero(fields.plan.has_weather[span] & (np.arange(span.start, span.stop) >= first))
        if not len(days):
            continue
        changing = [
            own for _, own in predictors.of_season(fields.weather, season, record.study.settings(Aircraft).leads)
        ]
        pieces = np.array_split(days, min(len(days), -(-len(days) * cells // CELL_DAYS_AT_ONCE)))
        for fit, by_model in zip(fits, arrays, strict=True):
            for part in range(parts):
                chances = {model: np.full((span.stop - span.start, cells), np.nan, np.float32) for model in by_model}
                in_parallel(partial(_fill, chances, fit, part, changing), pieces)
                for model, own in chances.items():
                    by_model[model][part, span] = keep_bits(own, bits).clip(max=1 - 2.0 ** -(bits + 1))


def _fill(chances: Arrays, fit: Arrays, part: int, changing: list[np.ndarray], days: np.ndarray) -> None:
    fixed = fit["fixed"][:, part]
    table = np.empty((len(fit["low"]), len(days), fixed.shape[1]), np.float32)
    table[: len(fixed)] = fixed[:, None]
    for row, at in zip(table[len(fixed) :], fit["changing"], strict=True):
        row[:] = changing[at][days]
    predicted = conditional.predict(fit, table.reshape(len(table), -1))
    for model, own in chances.items():
        own[days] = predicted[model].reshape(len(days), -1)
