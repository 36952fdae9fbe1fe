"""A study's predictors, built season by season."""

from dataclasses import replace

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.models.dataset import (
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
from firemap.sources.season_weather import Fields
from firemap.weather.fields import StationWeather, check_predictors
from firemap.weather.variables import WEATHER

MOST_STATIC = 100
FEWEST_DAYS = 28  # a week for each fold


def _static(sources: Sources, spec: Occurrence, learners_take_all: bool) -> tuple[list[Static], list[Static]]:
    """The GAM's static predictors, and the others."""
    own = sources.study.layers_among(spec.layers)
    gam, more = [Static(SHARE_INSIDE, SHARE_INSIDE, sources.land.inside)], []
    for name in dict.fromkeys([*own, *spec.more_layers * learners_take_all]):
        # A layer may not pass for a weather variable, or for a term that every model has.
        label = "{} (layer)".format if name in (*WEATHER, "position", SHARE_INSIDE, DAY_OF_SEASON) else str
        entries = [Static(label(key), label(name), values) for key, values in sources.measure(name).items()]
        if len(entries) > 1 and np.allclose(sum(entry.values for entry in entries), 1, atol=1e-4):
            # The commonest class follows from the rest, and is what their effects are measured against.
            more.append(entries.pop(int(np.argmax([entry.values.sum() for entry in entries]))))
        (gam if name in own else more).extend(entries)
    if (count := len(gam) + len(more) - 1) > MOST_STATIC:
        raise InputError(
            f"The layers give {count} predictors, counting each class; the limit is {MOST_STATIC}. Merge "
            "classes by giving them the same name in labels, or list fewer layers in occurrence.layers."
        )
    return gam, more


def plan_predictors(sources: Sources, spec: Occurrence, candidates: list[Candidate]) -> Plan:
    weather, dates = sources.weather, sources.calendar.dates
    take_all = any(candidate.settings.get("predictors") == "all" for candidate in candidates)
    static, more_static = _static(sources, spec, take_all)
    own = spec.weather if spec.weather is not None else weather.usual_predictors if weather else []
    check_predictors(own, weather, "occurrence")
    names = list(dict.fromkeys([*own, *weather.variables])) if weather and own and take_all else own
    has_weather = weather.usable(dates, names) if weather else np.ones(len(dates), bool)
    usable = has_weather & sources.known_days & sources.calendar.is_train
    lacking = set(sources.causes) - set(sources.fires["cause"][usable[sources.fires["day"]]])
    if lacking or usable.sum() < FEWEST_DAYS:
        shortage = f"none has a fire of cause {min(lacking)!r}" if lacking else f"it takes {FEWEST_DAYS}"
        raise InputError(
            f"{usable.sum():,} training days have {'both weather and ' * bool(names)}fire records, and {shortage}.",
            setting="period.train",
            action="Check",
            remedy=f"Set period.train to seasons that have them. {' '.join(sources.audit.notes)}".strip(),
        )
    if weather:
        _note_gaps(weather, names, dates, has_weather, sources.audit)
    by_day = has_weather, blocks(sources.calendar, usable), public_holidays(sources.study.holidays, dates)
    return Plan(static + more_static, names, len(static), len(own), *by_day)


def _note_gaps(
    weather: StationWeather, names: list[str], dates: np.ndarray, has_weather: np.ndarray, audit: Audit
) -> None:
    ended = np.cumsum(has_weather[::-1])[::-1] == 0
    for days, outcome in (
        (
            has_weather & weather.filled_on(dates, names),
            "in short gaps in the weather, and get the last readings with no rain",
        ),
        (~has_weather & ~ended, "in longer gaps in the weather, and show as no data"),
        (ended, "after the weather ends, and have no map"),
    ):
        if days.any():
            first = ", ".join(map(str, dates[days][:3]))
            audit.notes.append(f"{days.sum():,} days lie {outcome} (first: {first}).")


class Predictors:
    """The weather in the cells, with the plan of which of it and which layers the models get."""

    def __init__(self, weather: Fields, plan: Plan) -> None:
        self.weather = weather
        self.sources = weather.sources
        self.plan = plan

    def cube(self, season: int, names: list[str] | None = None, lazy: bool = False) -> xr.Dataset:
        """With `names`, just those of the weather. A `lazy` cube reads a variable when it is needed, and keeps none."""
        plan = self.plan if names is None else replace(self.plan, weather=names)
        calendar, grid = self.sources.calendar, self.sources.land.grid
        shape, origin = (
            (len(calendar.days_of(season)), len(grid)),
            self.weather.files[season].stem if plan.weather else "",
        )

        def read(names: list[str]) -> np.ndarray:
            return as_predictors(self.weather.fields(season, names), shape)

        if lazy and plan.weather:
            import dask.array

            parts = [dask.delayed(read, pure=False)([name]) for name in plan.weather]
            fields = dask.array.concatenate([dask.array.from_delayed(own, (1, *shape), np.float32) for own in parts])
        return season_cube(
            grid, plan, fields if lazy and plan.weather else read(plan.weather), origin, calendar, season
        )
