"""Station weather: one row per station and day, in °C, %, km/h and mm."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import Records, Within, read_records
from firemap.inputs.stability import stability_indices
from firemap.names import UPPER_AIR, Variable, readings_among, weather_variable
from firemap.seasons import Calendar
from firemap.study.inputs import Weather, WeatherUnits

STATION_REACH_KM = 300
# (add, then multiply by) to reach the standard unit
CONVERSIONS = {
    "degF": (-32, 5 / 9),
    "K": (-273.15, 1),
    "fraction": (0, 100),
    "m/s": (0, 3.6),
    "mph": (0, 1.609344),
    "knots": (0, 1.852),
    "cm": (0, 10),
    "m": (0, 1000),
    "in": (0, 25.4),
}
# Humidity sensors overshoot a little in fog.
POSSIBLE = {"temp": (-70, 58), "rh": (0, 105), "wind": (0, 250), "rain": (0, 750)}
POSSIBLE |= dict.fromkeys(UPPER_AIR, (-110, 45))
POSSIBLE |= {"k_index": (-120, 70), "total_totals": (-60, 90), "c_haines": (-30, 25)}


def read_weather(
    spec: Weather, files: Files, calendar: Calendar, near: Within, audit: Audit, timezone: str | None
) -> pd.DataFrame:
    """Return `date, lat, lon, station` and a column for each kind of reading that the file has."""
    records = read_records(spec, "weather", [], files, audit, timezone)
    in_season = np.concatenate([calendar.days_of(season) for season in calendar.seasons])
    table = station_days(records, spec, near, np.isin(records.date, in_season))
    if not table["date"].isin(calendar.dates[calendar.is_train]).any():
        raise InputError(
            f"{records.source}: no station within {STATION_REACH_KM} km of the region has a reading in the "
            f"training seasons, {calendar.train[0]} to {calendar.train[-1]}. Give weather for them, or "
            "remove [weather] to fit without it."
        )
    return table


def station_days(records: Records, spec: Weather, near: Within, in_season: np.ndarray | None = None) -> pd.DataFrame:
    ledger = records.ledger
    present = readings_among(records.rows.columns) + [name for name in UPPER_AIR if name in records.rows]
    if not present:
        raise InputError(
            f"{records.source}: there is no column named temp, rh, wind or rain. Name those that the file "
            'has under [weather], as in columns = { temp = "...", rain = "..." }.'
        )
    records.keep_places(near, f"over {STATION_REACH_KM} km from the region")
    if in_season is not None:
        ledger.drop(~in_season, "outside the study's seasons")
    readings = {name: _readings(records, name, spec.units) for name in present}
    aloft = {name: readings.pop(name) for name in UPPER_AIR if name in readings}
    if aloft and not stability_indices(aloft):
        raise InputError(
            f"{records.source}: no stability index follows from {' and '.join(aloft)}. Each needs t850 and td850, "
            "with t700 or t500. Name those under [weather], or rename the columns that are not needed."
        )
    readings = stability_indices(aloft) | readings
    ledger.drop(np.isnan(list(readings.values())).all(axis=0), "no usable reading")
    station = values.text(records.rows["station"]).to_numpy() if "station" in records.rows else ""
    table = pd.DataFrame({"date": records.date, "lat": records.lat, "lon": records.lon, **readings, "station": station})
    _refuse_hourly(records, table)
    ledger.close()
    return table[ledger.kept].sort_values(list(table.columns), ignore_index=True)


def _readings(records: Records, name: str, units: WeatherUnits) -> np.ndarray:
    column, kind = records.rows[name], "upper_air" if name in UPPER_AIR else name
    unit = getattr(units, kind, "")
    shift, scale = CONVERSIONS.get(unit, (0, 1))
    written = values.numbers(column, records.source)
    reading = (written + shift) * scale
    low, high = POSSIBLE.get(name, (-np.inf, np.inf))
    variable = Variable(name, "°C") if name in UPPER_AIR else weather_variable(name)
    label = variable.label.lower()
    unreadable = np.isnan(reading) & ~values.is_blank(column)
    missing_code = np.isin(written, [-99, -99.9, -999, -999.9, -9999, 999, 999.9, 9999, 9999.9])
    impossible = (reading < low) | (reading > high) | (missing_code & (written < 0))
    remedy = f"Set weather.units.{kind} to the file's unit; it is read as {unit}." if unit else "Check the column."
    records.refuse_if_common(impossible & ~missing_code, ~np.isnan(reading), f"an impossible {label}", remedy)
    records.refuse_if_common(
        unreadable, ~values.is_blank(column), f"a {label} that is not a number", "Keep only numbers in that column."
    )
    records.ledger.note(unreadable, f"{label} is not a number")
    records.ledger.note(
        impossible,
        f"{label} outside {low} to {high} {variable.unit}" if name in POSSIBLE else f"{label} is a code for missing",
    )
    reading = np.where(impossible, np.nan, reading)
    if name != "rh":
        return reading
    if (known := reading[records.ledger.kept & ~np.isnan(reading)]).size and known.max() <= 1.05:
        raise InputError(f"{records.source}: no humidity is above 1, so these look like fractions. {remedy}")
    return np.minimum(reading, 100)


def _refuse_hourly(records: Records, table: pd.DataFrame) -> None:
    """Averaging hourly rows would pass for noon readings and shrink the day's rain."""
    keys = table[["date", "lat", "lon", "station"]]
    again = np.zeros(len(table), bool)
    again[records.ledger.kept] = keys[records.ledger.kept].duplicated()
    records.refuse_if_common(
        again,
        records.ledger.kept,
        "the same station and date as an earlier row",
        "Give one row per station and day, with noon readings and the rain of the last 24 hours. If "
        "several stations share a position, name their id in weather.columns.station.",
    )
    records.ledger.note(again, "second row for a station and day: averaged", outcome="kept")
