"""From a station's several rows a day to noon's readings. The hard part is to tell what its rain holds."""

import re

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers, units
from firemap.inputs.weather import hourly, rain, totals
from firemap.inputs.weather.rows import WHOLE_DAY_H
from firemap.inputs.weather.station_table import StationTable

SHORT_FILE_DAYS = 30  # a shorter file can show little, so it is read as the study's was
MOST_HARMLESS_DOUBT_MM = 1


def from_hourly_rows(table: StationTable, rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """`names` are the columns of `rows` that hold values."""
    rows = hourly.in_time_order(rows, names)
    if "rain" in rows:
        rows = _with_rain_by_step(table, rows)
        if "rain" not in rows:  # it was that of the last 24 hours
            names = list({*names, "rain_24h"} - {"rain"})
        if "rain_24h" not in rows and rows["rain"].notna().any():
            _note_cut_day(table, rows)
    return rain.with_rain_24h(hourly.at_noon(rows, names))


def _with_rain_by_step(table: StationTable, rows: pd.DataFrame) -> pd.DataFrame:
    """With `rain` as that of the `rain_step` minutes before each row, or else renamed to `rain_24h`."""
    rate_hours = _hours_of_rate(table)
    hours = rate_hours or table.meanings["rain"].rain_hours
    is_stated_total = table.settings.running_total or re.search(r"(?i)running.?total", table.columns["rain"])
    if not (hours or is_stated_total) and _is_rolling_day(table, rows):
        hours = WHOLE_DAY_H
    rows["rain_step"] = hourly.rain_steps(rows)

    if is_stated_total or (not hours and _is_running_total(table, rows)):
        restart_hours = totals.usual_restart_hours(rows, _midnights(table))
        rows["rain"] = totals.without_glitches(rows, restart_hours)
        return rows.assign(rain=totals.amounts(rows), rain_step=rows["step"])
    if hours == WHOLE_DAY_H and not rate_hours:
        return rows.drop(columns="rain_24h", errors="ignore").rename(columns={"rain": "rain_24h"})
    if hours:  # sums over several steps overlap, so each counts for its share
        minutes = 60 * hours
        rows["rain_step"] = rows["rain_step"].clip(upper=rows["step"].clip(lower=minutes))
        rows["rain"] *= rows["rain_step"] / minutes
    return rows


def _note_cut_day(table: StationTable, rows: pd.DataFrame) -> None:
    first = rows.loc[rows["time"].idxmin()]
    cut_day = rain.cut_day(first["time"].to_datetime64(), first["rain_step"])
    if cut_day is not None:
        table.cut_days.append(cut_day)


def _hours_of_rate(table: StationTable) -> float | None:
    """24 for a column in mm a day, and 1 for one in mm an hour."""
    if table.settings.rain_hours:
        return None
    column = table.columns["rain"]
    unit_above = table.records.unit_above(table.records.read.sheets[0], column)
    return units.hours_of_rate(unit_above or column)


def _midnights(table: StationTable) -> set[int]:
    """The hours of the rows with which a day may start, by the local clock or by UTC."""
    utc_midnight = round(table.utc_offset_h) % 24
    return {23, 0, 1, utc_midnight, (utc_midnight + 1) % 24}


def _is_short(rows: pd.DataFrame) -> bool:
    return rows["time"].dt.date.nunique() < SHORT_FILE_DAYS


def _is_rolling_day(table: StationTable, rows: pd.DataFrame) -> bool:
    column = table.columns["rain"]
    habits = table.request.files.running_totals
    habit = f"{headers.key(column)} of 24 hours"
    if not (totals.is_rolling_day(rows) or (_is_short(rows) and habits.get(habit))):
        return False
    habits[habit] = True
    table.audit.note(f"By its values, {column!r} is the rain of the last 24 hours.")
    return True


def _is_running_total(table: StationTable, rows: pd.DataFrame) -> bool:
    if table.settings.running_total is not None:
        return table.settings.running_total
    if (rows["rain_step"] > rows["step"]).any():
        rows = rows.dropna(subset="rain")
    # At any hour a shower may end, so only a glitch that no shower could mimic is passed over.
    steady = totals.without_glitches(rows, restart_hours=set(range(24)))
    could_be_shower = hourly.rain_before(rows) < totals.LEAST_DROPOUT_MM
    rows = rows.assign(rain=steady.mask(could_be_shower, rows["rain"]))

    before = hourly.rain_before(rows)
    after = rows["rain"].to_numpy()
    is_total = totals.is_running_total(before, after, rows["time"].to_numpy(), _midnights(table))
    column = table.columns["rain"]
    habits = table.request.files.running_totals
    if is_total is None or (not is_total and _is_short(rows)):
        is_total = habits.get(headers.key(column), is_total)
    if is_total is None:
        _refuse_if_doubt_matters(table, before, after)

    habits[headers.key(column)] = bool(is_total)
    kind = "a running total" if is_total else "the rain since the row before"
    table.audit.note(f"By its values, {column!r} is {kind}.")
    return bool(is_total)


def _refuse_if_doubt_matters(table: StationTable, before: np.ndarray, after: np.ndarray) -> None:
    column = table.columns["rain"]
    mm_as_amounts = np.nansum(after)
    mm_as_total = np.nansum(rain.rises(before, after))
    if mm_as_amounts - mm_as_total > MOST_HARMLESS_DOUBT_MM:
        raise InputError(
            f"{column!r} could be each row's own rain ({mm_as_amounts:,.0f} mm in all) or a running total "
            f"({mm_as_total:,.0f} mm).",
            file=table.records.source,
            setting="weather.running_total",
            remedy="Say which under [weather], as in running_total = true.",
            file_remedy=f'Say which in its name: "{column} (1h)", "{column} (24h)" or "{column} (running total)".',
        )
