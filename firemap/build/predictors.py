"""A study's predictors, built season by season."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from firemap.build.sources import Sources
from firemap.build.stages import Arrays, Stages, load
from firemap.cube.dataset import season_cube
from firemap.cube.layers import measure_cells
from firemap.cube.weather import check_predictors, season_fields
from firemap.errors import InputError
from firemap.study import Occurrence

MOST_STATIC = 100
STATE = "state_"


@dataclass(frozen=True)
class Plan:
    """Which predictors the models get, and on which days."""

    static: dict[str, np.ndarray]
    weather: list[str]
    has_weather: np.ndarray  # for each day of the calendar


def plan_predictors(sources: Sources, spec: Occurrence) -> Plan:
    audit, weather, dates = sources.audit, sources.weather, sources.calendar.dates
    static: Arrays = {}
    for name in sources.study.layers_of(spec):
        columns = measure_cells(sources.layers[name], sources.land.grid)
        if missing := int(np.isnan(next(iter(columns.values()))).sum()):
            audit.notes.append(f"Layer {name!r} has no data in {missing:,} cells, which get its mean.")
        static |= {key: np.nan_to_num(values, nan=np.nanmean(values)) for key, values in columns.items()}
    if len(static) > MOST_STATIC:
        raise InputError(
            f"The layers give {len(static)} predictors, counting each class; the limit is {MOST_STATIC}. Merge "
            "classes by giving them the same name in labels, or list fewer layers in occurrence.layers."
        )

    names = spec.weather if spec.weather is not None else weather.usual_predictors if weather else []
    check_predictors(names, weather)
    if not weather:
        return Plan(static, names, np.ones(len(dates), bool))
    has_weather = weather.usable(dates, names)
    ended = np.cumsum(has_weather[::-1])[::-1] == 0
    for days, outcome in (
        (
            has_weather & weather.filled[weather.positions(dates)],
            "in short gaps in the weather, and get the last readings with no rain",
        ),
        (~has_weather & ~ended, "in longer gaps in the weather, and show as no data"),
        (ended, "after the weather ends, and have no map"),
    ):
        if days.any():
            first = ", ".join(map(str, dates[days][:3]))
            audit.notes.append(f"{days.sum():,} days lie {outcome} (first: {first}).")
    fires_with_weather = sources.fires[(has_weather & sources.calendar.is_train)[sources.fires["day"]]]
    if lacking := set(sources.causes) - set(fires_with_weather["cause"]):
        raise InputError(
            f"No training day has both weather and a fire of cause {min(lacking)!r}. Give weather for the "
            "training seasons, or remove [weather] to fit without it."
        )
    return Plan(static, names, has_weather)


class Predictors:
    """Each season's weather lies in a stage file, so only the seasons in use are in memory."""

    def __init__(self, sources: Sources, plan: Plan, stages: Stages, report: Callable[[str], None]) -> None:
        self.sources, self.plan = sources, plan
        self.files: dict[int, Path] = {}
        self.state: Arrays = {}  # after the last day with weather
        weather, calendar, grid = sources.weather, sources.calendar, sources.land.grid
        if not weather:
            return
        state: Arrays = {}
        for season in calendar.seasons if calendar.year_round else calendar.used:
            report(f"Weather for {season}")
            dates = calendar.days_of(season)
            tables = {name: table[weather.positions(dates)] for name, table in weather.tables.items()}
            inputs = [tables, weather.sites.xy, weather.methods, grid.x, grid.y, grid.lon_lat, dates, state]
            self.files[season] = stages.run("weather", inputs, partial(self._compute, dates, state))
            with np.load(self.files[season]) as file:
                after = {name.removeprefix(STATE): file[name] for name in file.files if name.startswith(STATE)}
            state = after if calendar.year_round else {}
            if (usable := weather.usable(dates, weather.variables)).any():
                self.state = after | {"date": dates[usable][-1:]}

    def _compute(self, dates: np.ndarray, state: Arrays) -> Arrays:
        assert self.sources.weather
        fields, state = season_fields(self.sources.weather, self.sources.land.grid, dates, state)
        # Half precision is far finer than any interpolation between stations.
        halves = {name: field.astype(np.float16) for name, field in fields.items()}
        return halves | {STATE + name: values for name, values in state.items()}

    def fields(self, season: int, names: list[str]) -> Arrays:
        return load(self.files[season], names) if names else {}

    def cube(self, season: int) -> xr.Dataset:
        land, weather = self.sources.land, self.fields(season, self.plan.weather)
        return season_cube(land.grid, land.inside, self.plan.static, weather, self.sources.calendar, season)
