"""What the Stations page shows: each station's last days, and the readings that were doubted."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.sources.season_weather import SeasonWeather
from firemap.store.stages import Stages
from firemap.store.tables import write_table
from firemap.weather.checks.verdicts import station_labels
from firemap.weather.variables import READINGS

DAYS_KEPT = 30  # of each station, up to its last report


def write_stations(fields: SeasonWeather, stages: Stages, folder: Path, before: np.datetime64 | None = None) -> bool:
    """With `before`, only the readings of earlier days count. Returns whether the weather has any stations."""
    weather = fields.sources.weather
    calendar = fields.sources.calendar
    if not weather:
        return False
    rows = weather.sites.rows
    is_reading = ~rows["modelled"] & rows["date"].between(calendar.dates[0], calendar.dates[-1])
    if before is not None:
        is_reading &= (rows["date"] < before) & ~rows["is_forecast"].fillna(False).astype(bool)
    rows = rows[is_reading]
    if rows.empty and weather.suspects.empty:
        return False

    days = _last_days(rows, [name for name in READINGS if name in weather.series])
    if weather.has_codes:
        days = _with_codes(days, fields, stages)
    write_table(days.drop(columns="site"), folder, "station_days")
    write_table(weather.suspects, folder, "suspect_readings")
    return True


def _last_days(rows: pd.DataFrame, readings: list[str]) -> pd.DataFrame:
    """A row for each station and day."""
    last_report = rows.groupby(["lat", "lon"])["date"].transform("max")
    rows = rows[rows["date"] > last_report - pd.Timedelta(days=DAYS_KEPT)]
    rows = rows.assign(id=rows["station"], station=station_labels(rows))
    aggregations = dict.fromkeys(readings, "mean") | dict.fromkeys(("station", "id", "elevation", "site"), "last")
    return rows.groupby(["lat", "lon", "date"], as_index=False).agg(aggregations)


def _with_codes(days: pd.DataFrame, fields: SeasonWeather, stages: Stages) -> pd.DataFrame:
    """With the FWI System's codes, on the days of the latest season."""
    calendar = fields.sources.calendar
    day = calendar.locate(days["date"].to_numpy())
    in_calendar = day >= 0
    if not in_calendar.any():
        return days
    season = int(calendar.season[day.max()])
    in_season = in_calendar & (calendar.season[day] == season)
    day_of_season = np.where(in_season, calendar.day_of_season[day], 0)
    site = days["site"].to_numpy()
    for code, table in fields.site_codes(stages, season).items():
        days[code] = np.where(in_season, table[day_of_season, site], np.nan).round(1)
    return days
