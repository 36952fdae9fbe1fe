"""Tables of stations' weather."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.placing.checking import check_positions
from firemap.inputs.records import MOST_UNREADABLE, Records
from firemap.inputs.weather import hourly, noon
from firemap.inputs.weather.columns import flagged, read_column
from firemap.inputs.weather.forecast_columns import with_hours_before_members
from firemap.inputs.weather.once_a_day import from_daily_rows
from firemap.inputs.weather.request import WeatherRequest
from firemap.inputs.weather.rows import (
    PLACE,
    STATION_REACH_KM,
    WeatherFiles,
    completed,
    forecast_keys,
    series_keys,
    values_among,
)
from firemap.inputs.weather.sheets import read_parts
from firemap.inputs.weather.stability import stability_indices
from firemap.inputs.weather.station_table import StationTable
from firemap.inputs.weather.through_the_day import from_hourly_rows
from firemap.seasons import DAY
from firemap.weather.variables import MOISTURE_CODES, UPPER_AIR, WEATHER

LONGEST_STEP_THROUGH_DAY = hourly.MINUTES_A_DAY / 2
LEAST_KELVIN = 200
MOST_KELVIN = 350


def read_stations(paths: list[Path], request: WeatherRequest, audit: Audit) -> WeatherFiles:
    # Of identical rows the first is kept, so the file that stands goes first.
    parts = read_parts(paths[::-1] if request.paths else paths, request.settings)
    parts_with_rows = [part for part in parts if any(len(sheet.frame) for sheet in part.sheets)]
    tables = [StationTable(part, request, audit) for part in parts_with_rows or parts]
    days = request.days_for({name for table in tables for name in table.readings})
    rows = pd.concat([_by_day(table, days) for table in tables], ignore_index=True)

    units_by_file: dict[str, dict[str, str]] = {}
    for table in tables:
        units_by_file |= table.units_by_file()
    audit.add_up("weather")
    return WeatherFiles(
        rows,
        units_by_file,
        assumed={name for table in tables for name in table.assumed_units()},
        named={name for table in tables for name in table.named_units()},
        cut_days={day for table in tables for day in table.cut_days},
    )


def form_of_table(path: Path, request: WeatherRequest, audit: Audit) -> dict[str, object] | None:
    """Its columns, and the minutes between its rows. None if it has one row a day."""
    parts = read_parts([path], request.settings)
    if len(parts) != 1:
        return None
    rows = StationTable(parts[0], request, audit).places_and_times()
    if rows["time"].isna().all():
        return None
    step = hourly.usual_steps(rows).median()
    is_one_moment = rows.groupby(PLACE)["time"].nunique().max() == 1
    if step > LONGEST_STEP_THROUGH_DAY and not is_one_moment:
        return None
    return {"columns": sorted(parts[0].sheets[0].header), "step": step}


def _by_day(table: StationTable, days: np.ndarray | None) -> pd.DataFrame:
    """The rows of `days`, or of all that there are."""
    records = table.records
    ledger = records.ledger
    check_positions(records, table.is_near)
    records.keep_places(table.is_near, f"over {STATION_REACH_KM} km from the region")
    rows = table.places_and_times()
    is_hourly = np.zeros(len(rows), bool)  # one of a day's several rows, however far apart
    if rows["time"].notna().any():
        is_hourly[ledger.kept] = hourly.usual_steps(rows[ledger.kept]) <= LONGEST_STEP_THROUGH_DAY
    _drop_old_forecasts(table)
    if days is not None:
        _drop_other_days(table, days, is_hourly)

    if table.request.issued is not None and "temp" in table.columns:
        _correct_impossible_temperatures(table)
    measured = _read_values(table)
    names = list(measured)
    ledger.drop(np.isnan(list(measured.values())).all(axis=0), "no usable reading")
    rows = rows.assign(**measured)
    if len(table.request.paths) > 1:
        rows = _without_replaced(records, rows, names)
    _refuse_repeats(records, rows, is_hourly)
    ledger.note(is_hourly, "one of a day's several readings: noon's are used, and 24 hours' rain", outcome="kept")
    ledger.close()

    at_noon = [from_daily_rows(table, rows, ledger.kept & ~is_hourly)]
    if (ledger.kept & is_hourly).any():
        hourly_rows = with_hours_before_members(rows[ledger.kept & is_hourly])
        at_noon.append(from_hourly_rows(table, hourly_rows, names))
    rows = pd.concat(at_noon, ignore_index=True)
    rows = _with_wind_at_ten_metres(table, rows)
    rows = rows.dropna(subset=values_among(rows.columns), how="all")
    return completed(rows).assign(file=rows["file"])


def _drop_old_forecasts(table: StationTable) -> None:
    is_forecast = flagged(table.records, table.preset.get("forecast_rows", {}))
    if table.request.issued is not None:
        is_forecast &= table.records.date < table.request.issued
    table.records.ledger.drop(is_forecast, "a forecast that no reading has replaced")


def _drop_other_days(table: StationTable, days: np.ndarray, is_hourly: np.ndarray) -> None:
    records = table.records
    records.refuse_if_mostly_faulty()
    is_wanted = np.isin(records.date, days)
    # A row may count on another day than its own, as the rain of an afternoon does.
    is_wanted |= is_hourly & np.isin(records.date + DAY, days)
    for name in table.meanings:
        is_wanted |= np.isin(records.date + table.days_later(name) * DAY, days)
    records.ledger.drop(~is_wanted, "outside the study's seasons")


def _correct_impossible_temperatures(table: StationTable) -> None:
    """A run's file that is too hot for °C is in °F or K. The stations' record then has its say on that."""
    records = table.records
    temp, _, _ = records.quantity("temp", "temp")
    for sheet, span in zip(records.read.sheets, records.read.spans, strict=True):
        known = pd.Series(temp[span]).dropna()
        is_celsius = table.units_by_file()[sheet.name]["temp"] == "degC"
        share_too_hot = known.between(WEATHER["temp"].highest, MOST_KELVIN).mean()
        if is_celsius and share_too_hot > MOST_UNREADABLE:
            unit = "K" if known.median() > LEAST_KELVIN else "degF"
            table.request.files.true_units[sheet.name, "temp"] = unit
            file = Path(sheet.name).name
            table.audit.note(f"By its values, the temperature in {file} is in {unit} and not degC, and is read so.")


def _read_values(table: StationTable) -> dict[str, np.ndarray]:
    """By reading or code, with the stability indices in place of the upper air."""
    names = list(table.readings)
    temp_is_daily_statistic = isinstance(table.meaning("temp").statistic, str)
    if temp_is_daily_statistic:
        names.append("temp_min")
    names.append("rain_24h")
    if table.settings.official_codes and "dc" in table.columns:  # an FFMC with no DC beside it may be the hourly one
        names += MOISTURE_CODES

    invalid_flags = table.preset.get("invalid", {})
    measured = {
        name: read_column(table.records, name, invalid_flags.get(name, {})) for name in names if name in table.columns
    }
    aloft = {name: measured.pop(name) for name in UPPER_AIR if name in measured}
    return stability_indices(aloft, table.records.source) | measured


def _without_replaced(records: Records, rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Where several files have a value for one place and time, the one that was read first stands."""
    file_number = pd.Series(pd.factorize(rows["file"])[0])
    moment = rows.groupby(["time", "date", "lat", "lon", *forecast_keys(rows)], dropna=False).ngroup()
    for name in names:
        has_value = rows[name].notna() & records.ledger.kept
        first_file = file_number.where(has_value).groupby(moment).transform("min")
        rows[name] = rows[name].where(file_number == first_file)
    records.ledger.drop(rows[names].isna().all(axis=1), "replaced by a later file")
    return rows


def _refuse_repeats(records: Records, rows: pd.DataFrame, is_hourly: np.ndarray) -> None:
    """Averaging hourly rows that have no times, or stations that have no ids, would pass for one station's day."""
    kept = records.ledger.kept
    is_repeat = np.zeros(len(rows), bool)
    is_repeat[kept & ~is_hourly] = rows[kept & ~is_hourly].duplicated(["date", *series_keys(rows)])
    if "lat" not in records.rows and not records.settings.places:
        is_repeat[kept & is_hourly] = rows[kept & is_hourly].duplicated(["time", *series_keys(rows)])
    one_row = "Give one row per station and day, with noon readings and the rain of the last 24 hours"
    fault = InputError(
        "the same station and date as an earlier row",
        setting="weather.columns.station",
        action="Check",
        remedy=f"{one_row}, or name the time of day in weather.columns.time. If the rows are of several stations, "
        "name their id in weather.columns.station. If positions are in another table, name it in weather.places.",
        file_remedy=f"{one_row}.",
    )
    records.refuse_if_common(is_repeat, kept, fault)
    records.ledger.note(is_repeat, "second row for a station and day: averaged", outcome="kept")


def _with_wind_at_ten_metres(table: StationTable, rows: pd.DataFrame) -> pd.DataFrame:
    height_m = table.meaning("wind").height_m
    if "wind" not in rows or height_m is None or height_m == noon.STANDARD_WIND_HEIGHT_M:
        return rows
    table.audit.note(f"The wind in {table.columns['wind']!r} is at {height_m:g} m, and is converted to 10 m.")
    return rows.assign(wind=noon.wind_at_ten_metres(rows["wind"].to_numpy(), height_m).round(2))
