"""Weather files, as a row per place and day of noon readings in °C, %, km/h at 10 m, and mm."""

from dataclasses import replace

import numpy as np
import pandas as pd

from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.weather.grid_files import is_gridded
from firemap.inputs.weather.gridded import read_grid
from firemap.inputs.weather.request import WeatherRequest
from firemap.inputs.weather.rows import Distance, WeatherFiles, by_place_and_day
from firemap.inputs.weather.stations import read_stations
from firemap.study import Weather

__all__ = ["WeatherRequest", "is_gridded", "read_days", "read_files"]


def read_files(request: WeatherRequest, audit: Audit) -> WeatherFiles:
    """From stations' tables or a grid."""
    patterns = [str(path) for path in request.paths] or [str(request.settings.path)]
    paths = [path for pattern in patterns for path in request.files.find(pattern, "weather.path")]
    read = read_grid if all(map(is_gridded, paths)) else read_stations
    weather = read(paths, request, audit)
    days = request.days_for(weather.rows.columns)
    if days is None:
        return weather
    is_wanted = np.isin(weather.rows["date"].to_numpy("M8[D]"), days)
    return replace(weather, rows=weather.rows[is_wanted])


def read_days(
    settings: Weather, files: Files, km_outside: Distance, audit: Audit, timezone: str | None
) -> pd.DataFrame:
    """A row for each place and day that the files have."""
    request = WeatherRequest(settings, files, km_outside, timezone)
    return by_place_and_day(read_files(request, audit).rows)
