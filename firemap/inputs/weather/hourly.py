"""From a station's readings through the day to those of local noon, and the rain of the 24 hours before."""

import numpy as np
import pandas as pd

from firemap.inputs.weather import rain
from firemap.inputs.weather.rows import WHOLE_DAY_H, series_keys
from firemap.weather.variables import WEATHER

MINUTES_A_DAY = 1440
NOON = 720  # minutes after midnight
ALWAYS_NEAR_NOON = 90  # minutes
FARTHEST_FROM_NOON = 180
SUMMED_MINUTES = (60, 180, 360, 720)  # the spans over which stations sum their rain
LEAST_REGULAR_SHARE = 0.8  # of the gaps between values of rain, for them to be such sums
HAIR = 0.5  # minutes
DESCRIPTIONS = ["name", "elevation", "file"]


def usual_steps(table: pd.DataFrame) -> pd.Series:
    """For each row, the usual minutes between its station's readings. `table` has their standard `time`."""
    station = table.groupby(series_keys(table), dropna=False).ngroup()
    times = pd.DataFrame({"station": station, "time": table["time"]}).dropna().drop_duplicates().sort_values("time")
    gaps = times.groupby("station")["time"].diff().dt.total_seconds() / 60
    return station.map(gaps.groupby(times["station"]).median()).fillna(MINUTES_A_DAY)


def in_time_order(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """One row per station and time, with the `step` in minutes that it stands for."""
    table = table.assign(step=usual_steps(table))
    aggregations = dict.fromkeys([*names, "step"], "mean") | dict.fromkeys(DESCRIPTIONS, "first")
    table = table.groupby([*series_keys(table), "time"], as_index=False).agg(aggregations)
    by_station = table.groupby(series_keys(table))
    gaps = by_station["time"].diff().dt.total_seconds() / 60
    step_that_day = gaps.groupby([by_station.ngroup(), table["time"].dt.normalize()]).transform("median")
    # A station may change its step, but a long wait is missing rows.
    return table.assign(step=step_that_day.where(step_that_day <= FARTHEST_FROM_NOON, table["step"]))


def rain_before(table: pd.DataFrame) -> np.ndarray:
    """The value in each station's row before."""
    return table.groupby(series_keys(table))["rain"].shift().to_numpy()


def rain_steps(table: pd.DataFrame) -> pd.Series:
    """The minutes between values of rain. Hourly rows may have a sum every few hours, and blanks between."""
    station = table.groupby(series_keys(table)).ngroup()
    has_rain = table["rain"].notna()
    gaps = table["time"][has_rain].groupby(station[has_rain]).diff().dt.total_seconds().dropna() / 60
    usual = gaps.groupby(station).median()
    is_usual_gap = gaps == station[gaps.index].map(usual)
    is_regular = is_usual_gap.groupby(station).mean() >= LEAST_REGULAR_SHARE
    has_dry_values = (table["rain"] == 0).groupby(station).any()  # or else a blank may mean none
    is_sparse = is_regular & has_dry_values.reindex(usual.index) & usual.isin(SUMMED_MINUTES)
    return np.fmax(table["step"], station.map(usual[is_sparse]))


def minutes_from_noon(times: np.ndarray) -> np.ndarray:
    """Of two times that are as near, the later is nearer by a hair."""
    minute_of_day = times.astype("M8[m]").astype(np.int64) % MINUTES_A_DAY
    return np.abs(minute_of_day - NOON - HAIR)


def is_near_noon(times: np.ndarray, step_minutes: np.ndarray) -> np.ndarray:
    return minutes_from_noon(times) <= np.clip(step_minutes / 2, ALWAYS_NEAR_NOON, FARTHEST_FROM_NOON) + HAIR


def at_noon(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """A row per station and day, from `in_time_order`. Its `rain` is that of the `rain_step` minutes before.

    A station's own sum of the last 24 hours, in `rain_24h`, outranks the sum of its rows.
    """
    times = table["time"].to_numpy()
    steps = table["step"].to_numpy()
    table = table.assign(date=times.astype("M8[D]"), from_noon=minutes_from_noon(times))
    nearest_first = table[is_near_noon(times, steps)].sort_values("from_noon", kind="stable")
    instants = [name for name in names if name != "rain"]
    days = nearest_first.groupby(["date", *series_keys(table)])[[*DESCRIPTIONS, *instants]].first()
    if "rain" in names:
        days = days.combine_first(_rain_to_noon(table))
    return days.dropna(subset=names, how="all").reset_index()


def _rain_to_noon(table: pd.DataFrame) -> pd.DataFrame:
    """By date and station, where enough of the 24 hours were measured."""
    minutes = table["rain_step"].to_numpy()
    intervals = table.assign(
        date=rain.noon_day(table["time"].to_numpy(), minutes),
        rain_hours=np.where(table["rain"].notna(), minutes / 60, 0),
    )
    aggregations = {"rain": "sum", "rain_hours": "sum"} | dict.fromkeys(DESCRIPTIONS, "first")
    sums = intervals.groupby(["date", *series_keys(table)]).agg(aggregations).round(6)
    sums = sums[(sums["rain_hours"] >= rain.HOURS_NEEDED) & (sums["rain"] <= WEATHER["rain"].highest)]
    return sums.assign(rain_hours=sums["rain_hours"].clip(upper=WHOLE_DAY_H))
