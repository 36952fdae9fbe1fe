"""From a station's one row a day to noon's readings."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.weather import hourly, noon, rain
from firemap.inputs.weather.columns import flagged
from firemap.inputs.weather.meanings import daily_statistics, describe, statistic_in
from firemap.inputs.weather.rows import WHOLE_DAY_H, series_keys, values_among
from firemap.inputs.weather.station_table import StationTable
from firemap.seasons import DAY

STAMPED_NOON = "daily values at 12:00"  # a habit of the study's files, which forecasts remember
STILL_NOON_H = hourly.FARTHEST_FROM_NOON / 60 - 0.5  # either side of 12:00


def from_daily_rows(table: StationTable, rows: pd.DataFrame, is_wanted: np.ndarray) -> pd.DataFrame:
    """`rows` are all the table's."""
    rows = rows[is_wanted]
    if not is_wanted.any():
        return rows.drop(columns="time")
    is_unread = flagged(table.records, table.preset.get("unread_rain", {}))[is_wanted]
    is_accumulated = flagged(table.records, table.preset.get("accumulated_rain", {}))[is_wanted]
    rows = _with_whole_days_rain(table, rows)
    if "rain" in rows and (is_unread | is_accumulated).any():
        if "accumulated_rain" not in table.preset:  # it marks only the unread days, so the next value is their sum
            is_accumulated = _follows_unread(rows, is_unread)
        rows = rain.spread_accumulations(rows, is_unread, is_accumulated)
        table.audit.note("Where a gauge was not read for some days, its sum is shared evenly among them.")

    statistics = _statistics(table, rows["time"])
    _note_conversions(table, statistics)
    rows = noon.to_noon(rows, statistics, table.utc_offset_h).drop(columns="time")
    return _redated(table, rows)


def _with_whole_days_rain(table: StationTable, rows: pd.DataFrame) -> pd.DataFrame:
    hours = table.meaning("rain").rain_hours or WHOLE_DAY_H
    if hours < WHOLE_DAY_H and not table.settings.rain_hours:
        if "rain_24h" not in rows:
            raise InputError(
                f"{table.columns['rain']!r} holds {hours:g} hours' rain, and there is one row a day.",
                file=table.records.source,
                setting="weather.columns.rain",
                action="Check",
                remedy="Give every row of the day, or name a column of 24 hours' rain in weather.columns.rain.",
                file_remedy="Give every row of the day, or a column of 24 hours' rain.",
            )
        rows = rows.assign(rain=np.nan)
    return rain.with_rain_24h(rows)


def _follows_unread(rows: pd.DataFrame, is_unread: np.ndarray) -> np.ndarray:
    in_order = rows.assign(unread=is_unread).sort_values("date", kind="stable")
    is_after_unread = in_order.groupby(series_keys(rows))["unread"].shift(fill_value=False)
    return is_after_unread.reindex(rows.index).to_numpy(bool) & ~is_unread


def _statistics(table: StationTable, times: pd.Series) -> dict[str, noon.Statistic]:
    """What each reading is that is not noon's: a day's mean or extreme, or else another hour's."""
    statistics = {} if _is_noons_after_all(table, times) else daily_statistics(table.meanings, table.settings)
    if statistics or not table.settings.to_noon:
        return statistics
    hour = _hour_of_readings(times)
    if hour is None:
        return {}
    return {name: hour for name, meaning in table.meanings.items() if name != "rain" and not meaning.statistic}


def _is_noons_after_all(table: StationTable, times: pd.Series) -> bool:
    """A run's rows that are stamped with noon are noon's, unless the study's own daily values were stamped so."""
    if not table.settings.daily.model_dump(exclude_none=True):
        return False
    is_stamped_noon = bool(times.dt.hour.between(11, 13).mean() > 0.5)
    habits = table.request.files.running_totals
    if table.request.issued is None:
        habits[STAMPED_NOON] = habits.get(STAMPED_NOON, False) or is_stamped_noon
    names_say_daily = any(statistic_in(name, table.columns[name]) for name in table.meanings if name != "rain")
    return is_stamped_noon and not habits.get(STAMPED_NOON) and not names_say_daily


def _hour_of_readings(times: pd.Series) -> float | None:
    """None if that is about noon. A stamp near midnight only marks the date."""
    if times.isna().mean() > 0.5:
        return None
    hour = float((times.dt.hour + times.dt.minute / 60).median())
    is_noon = abs(hour - 12) <= STILL_NOON_H
    is_midnight = not 1 < hour < 23
    return None if is_noon or is_midnight else hour


def _note_conversions(table: StationTable, statistics: dict[str, noon.Statistic]) -> None:
    for name, statistic in statistics.items():
        table.note(name, f"is {describe(statistic)}, and is converted to noon's")
    if statistics.get("temp") == "max":
        for name in ("rh", "wind"):
            if name in table.meanings and name not in statistics:
                table.note(name, "is taken to be noon's")


def _redated(table: StationTable, rows: pd.DataFrame) -> pd.DataFrame:
    """Each reading on the day whose noon it belongs to."""
    moved = []
    for name in table.meanings:
        days = table.days_later(name)
        if not days:
            continue
        others = [other for other in values_among(rows.columns) if other != name]
        moved.append(rows.drop(columns=others).assign(date=rows["date"] + days * DAY))
        rows = rows.drop(columns=name)
        direction = "after" if days > 0 else "before"
        table.note(name, f"counts on the day {direction} its date, for the hours that it covers")
    return pd.concat([rows, *moved], ignore_index=True)
