"""A study's predictors: which they are, and their values season by season."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.models.dataset import (
    FOLDS,
    POSITION,
    SHARE_INSIDE,
    Plan,
    Static,
    as_predictors,
    blocks,
    public_holidays,
    season_cube,
)
from firemap.analyses.occurrence.settings import Occurrence
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.names import DAY_OF_SEASON
from firemap.sources.reading import Sources
from firemap.sources.season_weather import SeasonWeather
from firemap.weather.fields import StationWeather, check_predictors
from firemap.weather.variables import WEATHER

MOST_LAYER_PREDICTORS = 100
FEWEST_DAYS = 7 * FOLDS
EXAMPLE_DATES = 3


class Predictors:
    """The weather in the cells, with the plan of which of it and which layers the models get."""

    def __init__(self, weather: SeasonWeather, plan: Plan) -> None:
        self.weather = weather
        self.sources = weather.sources
        self.plan = plan

    def cube(self, season: int, names: list[str] | None = None, lazy: bool = False) -> xr.Dataset:
        """With `names`, just those of the weather. A `lazy` cube reads a variable when it is needed, and keeps none."""
        plan = self.plan if names is None else replace(self.plan, weather=names)
        origin = self.weather.files[season].stem if plan.weather else ""
        read = self._read_lazily if lazy and plan.weather else self._read
        return season_cube(
            self.sources.land.grid, plan, read(season, plan.weather), origin, self.sources.calendar, season
        )

    def _shape(self, season: int) -> tuple[int, int]:
        return len(self.sources.calendar.days_of(season)), len(self.sources.land.grid)

    def _read(self, season: int, names: list[str]) -> np.ndarray:
        return as_predictors(self.weather.fields(season, names), self._shape(season))

    def _read_lazily(self, season: int, names: list[str]) -> Any:
        import dask.array

        def read(name: str) -> np.ndarray:
            return self._read(season, [name])

        shape = (1, *self._shape(season))
        readers = [dask.delayed(read, pure=False)(name) for name in names]
        return dask.array.concatenate([dask.array.from_delayed(reader, shape, np.float32) for reader in readers])


def plan_predictors(sources: Sources, settings: Occurrence, candidates: list[Candidate]) -> Plan:
    weather = sources.weather
    dates = sources.calendar.dates
    needs_all = any(candidate.model_settings.takes_all_predictors for candidate in candidates)
    gam_static, more_static = _static_predictors(sources, settings, needs_all)

    gam_weather = settings.weather
    if gam_weather is None:
        gam_weather = weather.usual_predictors if weather else []
    check_predictors(gam_weather, weather, "occurrence")
    all_weather = gam_weather
    if weather and gam_weather and needs_all:
        all_weather = list(dict.fromkeys([*gam_weather, *weather.variables]))
    for candidate in candidates:
        all_weather = list(dict.fromkeys([*all_weather, *(candidate.model_settings.only_weather or [])]))

    has_weather = weather.usable(dates, all_weather) if weather else np.ones(len(dates), bool)
    is_usable = has_weather & sources.known_days & sources.calendar.is_train
    _check_training_days(sources, is_usable, needs_weather=bool(all_weather))
    if weather:
        _note_gaps(weather, all_weather, dates, has_weather, sources.audit)
    return Plan(
        static=gam_static + more_static,
        weather=all_weather,
        gam_static=len(gam_static),
        gam_weather=len(gam_weather),
        has_weather=has_weather,
        blocks=blocks(sources.calendar, is_usable),
        holidays=public_holidays(sources.study.holidays, dates),
    )


def _static_predictors(sources: Sources, settings: Occurrence, needs_all: bool) -> tuple[list[Static], list[Static]]:
    """The GAM's, and the others."""
    gam_layers = sources.study.layers_among(settings.layers)
    more_layers = settings.more_layers if needs_all else []
    for_gam: list[Static] = []
    others: list[Static] = []
    for layer in dict.fromkeys([*gam_layers, *more_layers]):
        predictors = _layer_predictors(sources, layer)
        if _are_shares_of_a_whole(predictors):
            # The commonest class follows from the rest, and is what their effects are measured against.
            commonest = int(np.argmax([predictor.values.sum() for predictor in predictors]))
            others.append(predictors.pop(commonest))
        if layer in gam_layers:
            for_gam += predictors
        else:
            others += predictors
    count = len(for_gam) + len(others)
    if count > MOST_LAYER_PREDICTORS:
        raise InputError(
            f"The layers give {count} predictors, counting each class; the limit is {MOST_LAYER_PREDICTORS}.",
            setting="occurrence.layers",
            action="Check",
            remedy="Merge classes by giving them the same name in labels, or list fewer layers in occurrence.layers.",
        )
    return [Static(SHARE_INSIDE, SHARE_INSIDE, sources.land.inside), *for_gam], others


def _layer_predictors(sources: Sources, layer: str) -> list[Static]:
    # A layer may not pass for a weather variable, or for a term that every model has.
    ending = " (layer)" if layer in (*WEATHER, POSITION, SHARE_INSIDE, DAY_OF_SEASON) else ""
    return [Static(name + ending, layer + ending, values) for name, values in sources.measure(layer).items()]


def _are_shares_of_a_whole(predictors: list[Static]) -> bool:
    return len(predictors) > 1 and np.allclose(sum(predictor.values for predictor in predictors), 1, atol=1e-4)


def _check_training_days(sources: Sources, is_usable: np.ndarray, needs_weather: bool) -> None:
    usable_fires = sources.fires[is_usable[sources.fires["day"]]]
    causes_without_fire = set(sources.causes) - set(usable_fires["cause"])
    if causes_without_fire:
        shortage = f"none has a fire of cause {min(causes_without_fire)!r}"
    elif is_usable.sum() < FEWEST_DAYS:
        shortage = f"it takes {FEWEST_DAYS}"
    else:
        return
    needed = "both weather and fire records" if needs_weather else "fire records"
    raise InputError(
        f"{is_usable.sum():,} training days have {needed}, and {shortage}.",
        setting="period.train",
        action="Check",
        remedy=" ".join(["Set period.train to seasons that have them.", *sources.audit.notes]),
    )


def _note_gaps(
    weather: StationWeather, names: list[str], dates: np.ndarray, has_weather: np.ndarray, audit: Audit
) -> None:
    def note(days: np.ndarray, where: str) -> None:
        if days.any():
            first = ", ".join(map(str, dates[days][:EXAMPLE_DATES]))
            audit.notes.append(f"{days.sum():,} days lie {where} (first: {first}).")

    has_ended = np.cumsum(has_weather[::-1])[::-1] == 0
    is_filled = has_weather & weather.filled_on(dates, names)
    note(is_filled, "in short gaps in the weather, and get the last readings with no rain")
    note(~has_weather & ~has_ended, "in longer gaps in the weather, and show as no data")
    note(has_ended, "after the weather ends, and have no map")
