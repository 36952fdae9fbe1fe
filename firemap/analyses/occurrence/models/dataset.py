"""The predictors as one day x cell dataset, which is all that an occurrence model sees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from firemap.geography.grid import Grid
from firemap.seasons import Calendar
from firemap.weather.variables import LOGGED

FOLDS = 4
SHARE_INSIDE = "share inside the boundary"  # always the first static predictor


def blocks(calendar: Calendar, usable: np.ndarray) -> np.ndarray:
    """For each day, the unit held out whole: its season or, if under four have `usable` training days, its week."""
    seasons, days = np.unique(calendar.season[usable], return_counts=True)
    if len(seasons := seasons[days >= days.max() / 2]) >= FOLDS:
        return np.searchsorted(seasons, calendar.season)
    return (calendar.day_of_season // 7 + calendar.season) % (2 * FOLDS)


def public_holidays(place: str | None, dates: np.ndarray) -> np.ndarray:
    """Which dates are holidays in a country, or in a part of one such as "CA-BC"."""
    if place is None:
        return np.zeros(len(dates), bool)
    import holidays

    country, _, part = place.partition("-")
    years = range(dates[0].item().year, dates[-1].item().year + 1)
    return np.isin(dates, np.array(list(holidays.country_holidays(country, part or None, years)), "datetime64[D]"))


@dataclass(frozen=True)
class Static:
    name: str
    layer: str
    values: np.ndarray  # by cell


@dataclass(frozen=True)
class Plan:
    """Which predictors the models get, and on which days. The GAM's come first, and the learners' others follow."""

    static: list[Static]
    weather: list[str]
    gam_static: int
    gam_weather: int
    has_weather: np.ndarray  # for each day of the calendar
    blocks: np.ndarray
    holidays: np.ndarray


def as_predictors(weather: dict[str, np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """Variables x days x cells."""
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
            "static": (("feature", "cell"), np.array([entry.values for entry in plan.static])),
        },
        coords={
            "variable": np.array(plan.weather, str),
            "feature": [entry.name for entry in plan.static],
            "layer": ("feature", [entry.layer for entry in plan.static]),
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


def narrowed(cube: xr.Dataset) -> xr.Dataset:
    """Only the GAM's predictors."""
    return cube.isel(feature=slice(cube.attrs["gam_static"]), variable=slice(cube.attrs["gam_weather"]))
