"""The predictors as one day x cell dataset, the cube, which is all that an occurrence model sees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from firemap.geography.grid import Grid
from firemap.seasons import Calendar
from firemap.store.stages import digest
from firemap.weather.variables import LOGGED

FOLDS = 4  # as in Phelps and Woolford (2021)
NO_FOLD = FOLDS  # what is held out of the fit on all training days
SHARE_INSIDE = "share inside the boundary"  # always the first static predictor
POSITION = "position"


@dataclass(frozen=True)
class Static:
    """A predictor that varies only by cell."""

    name: str
    layer: str
    values: np.ndarray


@dataclass(frozen=True)
class Plan:
    """Which predictors the models get, and on which days. The GAM's come first, and the learners' others follow."""

    static: list[Static]
    weather: list[str]
    gam_static: int  # how many of `static` are the GAM's
    gam_weather: int  # and how many of `weather`
    # For each day of the calendar:
    has_weather: np.ndarray
    blocks: np.ndarray
    holidays: np.ndarray


def blocks(calendar: Calendar, usable: np.ndarray) -> np.ndarray:
    """For each day, the unit held out whole: its season or, if under four have `usable` training days, its week."""
    seasons, usable_days = np.unique(calendar.season[usable], return_counts=True)
    full_seasons = seasons[usable_days >= usable_days.max() / 2]
    if len(full_seasons) >= FOLDS:
        return np.searchsorted(full_seasons, calendar.season)
    week = calendar.day_of_season // 7
    return (week + calendar.season) % (2 * FOLDS)


def fold_of_days(cube: xr.Dataset) -> np.ndarray:
    return cube["block"].values % FOLDS


def public_holidays(place: str | None, dates: np.ndarray) -> np.ndarray:
    """Which dates are holidays in a country, or in a part of one such as "CA-BC"."""
    if place is None:
        return np.zeros(len(dates), bool)
    import holidays

    country, _, part = place.partition("-")
    years = range(dates[0].item().year, dates[-1].item().year + 1)
    holiday_dates = list(holidays.country_holidays(country, part or None, years))
    return np.isin(dates, np.array(holiday_dates, "datetime64[D]"))


def as_predictors(weather: dict[str, np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """Variables x days x cells, with ln(1 + x) for the skewed ones."""
    fields = np.empty((len(weather), *shape), np.float32)
    for field, (name, values) in zip(fields, weather.items(), strict=True):
        field[:] = values
        if name in LOGGED:
            np.log1p(field, out=field)
    return fields


def season_cube(grid: Grid, plan: Plan, fields: Any, origin: str, calendar: Calendar, season: int) -> xr.Dataset:
    """`fields` has the plan's variables as predictors, and `origin` is the digest that they are stored under."""
    days = calendar.span(season)
    return xr.Dataset(
        {
            "weather": (("variable", "date", "cell"), fields),
            "static": (("feature", "cell"), np.array([predictor.values for predictor in plan.static])),
        },
        coords={
            "variable": np.array(plan.weather, str),
            "feature": [predictor.name for predictor in plan.static],
            "layer": ("feature", [predictor.layer for predictor in plan.static]),
            "date": calendar.dates[days],
            "season": ("date", calendar.season[days]),
            "day_of_season": ("date", calendar.day_of_season[days]),
            "origin": ("date", np.full(days.stop - days.start, origin)),
            "block": ("date", plan.blocks[days]),
            "holiday": ("date", plan.holidays[days]),
            "row": ("cell", grid.row),
            "column": ("cell", grid.column),
            "inside": ("cell", plan.static[0].values),
        },
        attrs={
            "year_round": calendar.year_round,
            "season_days": calendar.longest_season,
            "cell_km": grid.size / 1000,
            "gam_static": plan.gam_static,
            "gam_weather": plan.gam_weather,
        },
    )


def join_seasons(cubes: list[xr.Dataset]) -> xr.Dataset:
    return xr.concat(cubes, "date", data_vars="minimal", coords="minimal", compat="override", join="exact")


def with_scenarios(cube: xr.Dataset, days: np.ndarray, cells: np.ndarray, weather: dict[str, np.ndarray]) -> xr.Dataset:
    """Some days and cells of a cube, with other weather: scenarios x days x cells. The days repeat for each scenario.

    Its `cell` says which cells they are, so a model that has parameters by cell must look them up with that.
    """
    scenarios = max(map(len, weather.values()), default=1)
    shape = (scenarios * len(days), len(cells))
    fields = as_predictors({name: values.reshape(shape) for name, values in weather.items()}, shape)
    part = cube.drop_dims("variable").isel(date=np.tile(days, scenarios), cell=cells)
    part = part.assign_coords(variable=np.array(list(weather), str), cell=cells)
    return part.assign(weather=(("variable", "date", "cell"), fields)).assign_attrs(scenarios=scenarios)


def with_gam_predictors(cube: xr.Dataset) -> xr.Dataset:
    return cube.isel(feature=slice(cube.attrs["gam_static"]), variable=slice(cube.attrs["gam_weather"]))


def cube_digest(cube: xr.Dataset) -> str:
    """The weather is known by its `origin`, and need not be read."""
    return digest({name: values.values for name, values in cube.variables.items() if name != "weather"}, cube.attrs)


def weather_of(cube: xr.Dataset) -> dict[str, np.ndarray]:
    """Days x cells, by variable. For a large study's training seasons, these are read only when they are sliced."""
    return dict(zip(map(str, cube["variable"].values), cube["weather"].data, strict=True))
