"""Station weather: one row per station and day, in °C, %, km/h and mm."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import gridded, hourly, values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import MOST_UNREADABLE, Records, listed, read_records
from firemap.inputs.stability import stability_indices
from firemap.names import UPPER_AIR, Variable, readings_among, weather_variable
from firemap.seasons import Calendar
from firemap.study.inputs import Weather

STATION_REACH_KM = 300
# Humidity sensors overshoot a little in fog.
POSSIBLE = {"temp": (-70, 58), "rh": (0, 105), "wind": (0, 250), "rain": (0, hourly.MOST_RAIN)}
POSSIBLE |= dict.fromkeys(UPPER_AIR, (-110, 45))
POSSIBLE |= {"k_index": (-120, 70), "total_totals": (-60, 90), "c_haines": (-30, 25)}


def read_weather(
    spec: Weather, files: Files, calendar: Calendar, km_outside: gridded.Distance, audit: Audit, timezone: str | None
) -> pd.DataFrame:
    """`date, lat, lon, station` and a column for each kind of reading that the file has."""
    in_season = np.concatenate([calendar.days_of(season) for season in calendar.seasons])
    table = read_days(spec, files, km_outside, audit, timezone, in_season)
    if not table["date"].isin(calendar.dates[calendar.is_train]).any():
        raise InputError(
            f"{files.folder / str(spec.path)}: no station within {STATION_REACH_KM} km of the region has a "
            f"reading in the training seasons, {calendar.train[0]} to {calendar.train[-1]}. Give weather for them, "
            "or remove [weather] to fit without it."
        )
    return table


def read_days(
    spec: Weather,
    files: Files,
    km_outside: gridded.Distance,
    audit: Audit,
    timezone: str | None,
    days: np.ndarray | None = None,
) -> pd.DataFrame:
    """From stations or a grid: a row for each place and each of the `days`, or of all that there are."""
    if all(map(gridded.is_gridded, paths := files.find(str(spec.path), "weather.path"))):
        table = _checked_grid(gridded.read_gridded(paths, spec, km_outside, audit, timezone), paths[0], audit)
    else:
        table = _station_days(read_records(spec, "weather", [], files, audit, timezone), km_outside, days)
    table = table[["date", "lat", "lon", *readings_among(table.columns), "station"]].astype({"date": "M8[s]"})
    table = table if days is None else table[table["date"].isin(days)]
    return table.sort_values(list(table.columns), ignore_index=True)


def _checked_grid(table: pd.DataFrame, path: Path, audit: Audit) -> pd.DataFrame:
    audit.add("weather", "read", "", len(table))
    for name in readings_among(table.columns):
        impossible = table[name].notna() & ~table[name].between(*POSSIBLE[name])
        if impossible.sum() > MOST_UNREADABLE * table[name].count():
            raise InputError(
                f"{path}: many values of {name} are impossible. Set weather.units.{name} to the file's unit."
            )
        if impossible.any():
            audit.add("weather", "value set aside", f"impossible {name}", int(impossible.sum()))
        table[name] = table[name].mask(impossible)
    audit.add("weather", "used", "", len(table))
    return table


def _station_days(records: Records, km_outside: gridded.Distance, days: np.ndarray | None) -> pd.DataFrame:
    ledger = records.ledger
    present = readings_among(records.rows.columns) + [name for name in UPPER_AIR if name in records.rows]
    if not present:
        raise InputError(
            f"{records.source}: there is no column named temp, rh, wind or rain. Name those that the file "
            'has under [weather], as in columns = { temp = "...", rain = "..." }.'
        )
    records.keep_places(
        lambda *place: km_outside(*place) <= STATION_REACH_KM, f"over {STATION_REACH_KM} km from the region"
    )
    station = values.text(records.rows["station"]).to_numpy() if "station" in records.rows else ""
    table = pd.DataFrame({"date": records.date, "lat": records.lat, "lon": records.lon, "station": station})
    timed, through_day = table.assign(time=records.time.astype("M8[s]")), np.zeros(len(table), bool)
    if not np.isnat(records.time).all():
        through_day[ledger.kept] = hourly.steps(timed[ledger.kept]) <= hourly.DAY / 2
    if days is not None:
        records.refuse_if_mostly_faulty()
        # The rain of a season's first day starts to fall on the day before.
        ledger.drop(
            ~np.isin(records.date, days) & ~(through_day & np.isin(records.date + 1, days)),
            "outside the study's seasons",
        )
    readings = {name: _readings(records, name) for name in present}
    aloft = {name: readings.pop(name) for name in UPPER_AIR if name in readings}
    if aloft and not stability_indices(aloft):
        raise InputError(
            f"{records.source}: no stability index follows from {' and '.join(aloft)}. Each needs t850 and td850, "
            "with t700 or t500. Name those under [weather], or rename the columns that are not needed."
        )
    readings = stability_indices(aloft) | readings
    ledger.drop(np.isnan(list(readings.values())).all(axis=0), "no usable reading")
    _refuse_repeats(records, table, ledger.kept & ~through_day)
    ledger.note(through_day, "one of a day's several readings: noon's are used, and 24 hours' rain", outcome="kept")
    ledger.close()
    daily = table.assign(**readings)[ledger.kept & ~through_day]
    if not (through_day & ledger.kept).any():
        return daily
    named = re.search(r"(?i)(?<![\d.])(1|3|6|12|24)[ _-]?h", records.read.found[0].get("rain", ""))
    hours = records.spec.rain_hours or (int(named[1]) if named else None)
    noon = hourly.at_noon(timed.assign(**readings)[ledger.kept & through_day], list(readings), hours)
    return pd.concat([daily, noon], ignore_index=True)


def _readings(records: Records, name: str) -> np.ndarray:
    column, kind = records.rows[name], "upper_air" if name in UPPER_AIR else name
    reading, written, unit = records.quantity(name, kind)
    if name == "rain":
        reading[listed(column, records.spec.trace)] = 0
    blank = values.is_blank(column, np.isnan(reading))
    low, high = POSSIBLE.get(name, (-np.inf, np.inf))
    variable = Variable(name, "°C") if name in UPPER_AIR else weather_variable(name)
    label = variable.label.lower()
    unreadable = np.isnan(reading) & ~blank
    missing_code = np.isin(written, [-99, -99.9, -999, -999.9, -9999, 999, 999.9, 9999, 9999.9])
    impossible = (reading < low) | (reading > high) | (missing_code & (written < 0))
    remedy = f"Set weather.units.{kind} to the file's unit; it is read as {unit}." if unit else "Check the column."
    records.refuse_if_common(impossible & ~missing_code, ~np.isnan(reading), f"an impossible {label}", remedy)
    records.refuse_if_common(
        unreadable, ~blank, f"a {label} that is not a number", "List the codes for no reading in weather.missing."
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


def _refuse_repeats(records: Records, keys: pd.DataFrame, daily: np.ndarray) -> None:
    """Averaging hourly rows that have no times would pass for noon readings and shrink the day's rain."""
    again = np.zeros(len(keys), bool)
    again[daily] = keys[daily].duplicated()
    records.refuse_if_common(
        again,
        records.ledger.kept,
        "the same station and date as an earlier row",
        "Give one row per station and day, with noon readings and the rain of the last 24 hours, or name the time "
        "of day in weather.columns.time. "
        "If several stations share a position, name their id in weather.columns.station.",
    )
    records.ledger.note(again, "second row for a station and day: averaged", outcome="kept")
