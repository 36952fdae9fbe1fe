"""The predictors as one day x cell dataset, which is all that an occurrence model sees."""

import numpy as np
import xarray as xr

from firemap.cube.grid import Grid
from firemap.names import RAIN_MEMORIES
from firemap.seasons import Calendar

FOLDS = 4
SHARE_INSIDE = "share inside the boundary"


def blocks(calendar: Calendar) -> np.ndarray:
    """For each day, the unit that is held out whole: its season or, given under four to train on, its week."""
    if len(calendar.train) >= FOLDS:
        return calendar.season - calendar.train[0]
    return (calendar.day_of_season // 7 + calendar.season) % (2 * FOLDS)


def season_cube(
    grid: Grid,
    inside: np.ndarray,
    static: dict[str, np.ndarray],
    weather: dict[str, np.ndarray],
    calendar: Calendar,
    season: int,
) -> xr.Dataset:
    """`static` has a value per cell, and `weather` one per day and cell."""
    days = calendar.span(season)
    static = {SHARE_INSIDE: inside, **static}
    fields = np.empty((len(weather), days.stop - days.start, len(grid)), np.float32)
    for field, (name, values) in zip(fields, weather.items(), strict=True):
        field[:] = values
        if name in ("rain", *RAIN_MEMORIES):  # the first millimetres matter most
            np.log1p(field, out=field)
    return xr.Dataset(
        {
            "weather": (("variable", "date", "cell"), fields),
            "static": (("feature", "cell"), np.array(list(static.values()))),
        },
        coords={
            "variable": np.array(list(weather), str),
            "feature": list(static),
            "date": calendar.dates[days],
            "season": ("date", calendar.season[days]),
            "day_of_season": ("date", calendar.day_of_season[days]),
            "block": ("date", blocks(calendar)[days]),
            "row": ("cell", grid.row),
            "column": ("cell", grid.column),
            "inside": ("cell", inside),
        },
        attrs={"year_round": calendar.year_round, "season_days": calendar.longest_season},
    )


def join_seasons(cubes: list[xr.Dataset]) -> xr.Dataset:
    return xr.concat(cubes, "date", data_vars="minimal", coords="minimal", compat="override", join="exact")
