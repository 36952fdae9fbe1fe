"""Tables of stations' weather."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs import headers, units, values
from firemap.inputs.audit import Audit
from firemap.inputs.records import Records, read_records
from firemap.inputs.weather import hourly, noon, rain
from firemap.inputs.weather.columns import flagged, read_column
from firemap.inputs.weather.meanings import Meaning, daily_statistics, describe, meaning_of
from firemap.inputs.weather.request import Request
from firemap.inputs.weather.rows import PLACE, STATION_REACH_KM, WHOLE_DAY_H, WeatherFiles, completed, values_among
from firemap.inputs.weather.sheets import Part, read_parts
from firemap.inputs.weather.stability import stability_indices
from firemap.names import MOISTURE_CODES, READINGS, UPPER_AIR, readings_among, weather_variable

DAY = np.timedelta64(1, "D")


def read_stations(paths: list[Path], request: Request, audit: Audit) -> WeatherFiles:
    parts = read_parts(paths, request.spec)
    if any(len(sheet.frame) for part in parts for sheet in part.sheets):
        parts = [part for part in parts if any(len(sheet.frame) for sheet in part.sheets)]
    tables = [_Table(part, request, audit) for part in parts]
    days = request.days_for({name for table in tables for name in table.readings})
    rows = pd.concat([table.by_day(days) for table in tables], ignore_index=True)
    units_read: dict[str, dict[str, str]] = {}
    for table in tables:
        units_read |= table.units_by_file()
    audit.add_up("weather")
    return WeatherFiles(rows, units_read, {name for table in tables for name in table.assumed_units()})


class _Table:
    """One set of files with the same columns."""

    def __init__(self, part: Part, request: Request, audit: Audit) -> None:
        self.request = request
        self.audit = audit
        self.records = read_records(part.spec, "weather", [], request.files, audit, request.timezone, part.sheets)
        self.spec = self.records.spec
        self.preset = part.preset
        self.columns = self.records.read.found[0]
        self.readings = readings_among(self.columns) + [name for name in UPPER_AIR if name in self.columns]
        if "rain_24h" in self.columns and "rain" not in self.columns:
            self.readings.append("rain")
        if not self.readings:
            raise InputError(
                f"{self.records.source}: there is no column named temp, rh, wind or rain. Name those that the file "
                'has under [weather], as in columns = { temp = "...", rain = "..." }.'
            )
        self.meanings = {
            name: meaning_of(name, self.columns[name], self.spec, self.preset)
            for name in READINGS
            if name in self.columns
        }

    def units_by_file(self) -> dict[str, dict[str, str]]:
        read = self.records.read
        return {
            sheet.name: {name: self.records.unit(sheet, found[name], name, name) for name in self.meanings}
            for sheet, found in zip(read.sheets, read.found, strict=True)
        }

    def assumed_units(self) -> list[str]:
        """The readings whose unit neither the study, nor a preset, nor the file names."""
        named = {
            name
            for name in self.meanings
            if getattr(self.spec.units, name) or units.in_header(name, self.columns[name])
        }
        return [] if self.preset else [name for name in self.meanings if name not in named]

    def by_day(self, days: np.ndarray | None) -> pd.DataFrame:
        """The rows of `days`, or of all that there are."""
        records, ledger = self.records, self.records.ledger
        records.keep_places(self._is_near, f"over {STATION_REACH_KM} km from the region")
        table = self._places_and_times()
        through_day = np.zeros(len(table), bool)
        if table["time"].notna().any():
            through_day[ledger.kept] = hourly.usual_steps(table[ledger.kept]) <= hourly.MINUTES_A_DAY / 2
        self._drop_unwanted(days, through_day)

        measured = self._values()
        ledger.drop(np.isnan(list(measured.values())).all(axis=0), "no usable reading")
        table = table.assign(**measured)
        _refuse_repeats(records, table, through_day)
        ledger.note(through_day, "one of a day's several readings: noon's are used, and 24 hours' rain", outcome="kept")
        ledger.close()

        tables = [self._once_a_day(table, ledger.kept & ~through_day)]
        if (through_day & ledger.kept).any():
            tables.append(self._through_the_day(table[through_day & ledger.kept], list(measured)))
        rows = pd.concat(tables, ignore_index=True)
        if "wind" in rows and (height := self.meanings["wind"].height_m) not in (None, 10):
            rows["wind"] = noon.wind_at_ten_metres(rows["wind"].to_numpy(), height).round(2)
            self.audit.note(f"The wind in {self.columns['wind']!r} is at {height:g} m, and is converted to 10 m.")
        rows = rows.dropna(subset=values_among(rows.columns), how="all")
        return completed(rows).assign(file=rows["file"])

    def _is_near(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return self.request.km_outside(lon, lat) <= STATION_REACH_KM

    def _places_and_times(self) -> pd.DataFrame:
        records = self.records
        table = pd.DataFrame({"date": records.date.astype("M8[s]"), "time": records.time.astype("M8[s]")})
        table = table.assign(lat=records.lat, lon=records.lon, elevation=records.elevation)
        for role in ("station", "name"):
            table[role] = values.text(records.rows[role]).array if role in records.rows else ""
        if "elevation" in records.rows:
            stated = units.in_metres(
                values.numbers(records.rows["elevation"], records.source), self.columns["elevation"]
            )
            table["elevation"] = np.where(np.isnan(stated), records.elevation, stated)
        return table.assign(file=records.rows.index.get_level_values(0).array)

    def _drop_unwanted(self, days: np.ndarray | None, through_day: np.ndarray) -> None:
        records = self.records
        is_forecast = flagged(records, self.preset.get("forecast_rows", {}))
        if self.request.issued is not None:
            is_forecast &= records.date < self.request.issued
        records.ledger.drop(is_forecast, "a forecast that no reading has replaced")
        if days is None:
            return
        records.refuse_if_mostly_faulty()
        wanted = np.isin(records.date, days)
        # A row may count on another day than its own, as the rain of an afternoon does.
        wanted |= through_day & np.isin(records.date + DAY, days)
        for name in self.meanings:
            wanted |= np.isin(records.date + self._days_later(name) * DAY, days)
        records.ledger.drop(~wanted, "outside the study's seasons")

    def _values(self) -> dict[str, np.ndarray]:
        records = self.records
        names = [name for name in (*self.readings, "temp_min", "rain_24h") if name in self.columns]
        if self.spec.official_codes and "dc" in self.columns:  # an FFMC with no DC beside it may be the hourly one
            names += [code for code in MOISTURE_CODES if code in self.columns]
        if not isinstance(self.meanings.get("temp", Meaning()).statistic, str) and "temp_min" in names:
            names.remove("temp_min")
        found = {name: read_column(records, name, self.preset.get("invalid", {}).get(name, {})) for name in names}
        aloft = {name: found.pop(name) for name in UPPER_AIR if name in found}
        return stability_indices(aloft, records.source) | found

    @property
    def _utc_offset_h(self) -> float:
        lon = self.records.lon[self.records.ledger.kept]
        return standard_offset(self.request.timezone, float(lon[0]) if len(lon) else 0) / 60

    def _days_later(self, name: str) -> int:
        """How many days after its row's date a value counts."""
        ends_utc = self.meanings[name].day_ends_utc
        if ends_utc is None:
            return 0
        ends_local = ends_utc + self._utc_offset_h
        return rain.days_later(ends_local) if name == "rain" else int((ends_local - 12) // 24)

    def _once_a_day(self, table: pd.DataFrame, wanted: np.ndarray) -> pd.DataFrame:
        if not wanted.any():
            return table[wanted].drop(columns="time")
        unread = flagged(self.records, self.preset.get("unread_rain", {}))[wanted]
        accumulated = flagged(self.records, self.preset.get("accumulated_rain", {}))[wanted]
        table = self._with_whole_days_rain(table[wanted])
        if "rain" in table and (unread | accumulated).any():
            table = rain.spread_accumulations(table, unread, accumulated | self._follows(table, unread))
            self.audit.note("Where a gauge was not read for some days, its sum is shared evenly among them.")

        statistics = daily_statistics(self.meanings, self.spec)
        if self.spec.to_noon and (hour := _hour_of_readings(table["time"])) is not None:
            unstated = [name for name, meaning in self.meanings.items() if name != "rain" and not meaning.statistic]
            statistics = statistics or dict.fromkeys(unstated, hour)
        for name, statistic in statistics.items():
            label = weather_variable(name).label
            self.audit.note(f"{label} in {self.columns[name]!r} is {describe(statistic)}, and is converted to noon's.")
        if statistics.get("temp") == "max":
            for name in sorted({"rh", "wind"} & self.meanings.keys() - statistics.keys()):
                self.audit.note(f"{weather_variable(name).label} in {self.columns[name]!r} is taken to be noon's.")
        table = noon.to_noon(table, statistics, self._utc_offset_h).drop(columns="time")
        return self._redated(table)

    def _follows(self, table: pd.DataFrame, unread: np.ndarray) -> np.ndarray:
        """Some exports mark only the days that were not read. Then the next value is their sum."""
        if "accumulated_rain" in self.preset:
            return np.zeros(len(table), bool)
        in_order = table.assign(unread=unread).sort_values("date", kind="stable")
        after_unread = in_order.groupby(PLACE)["unread"].shift(fill_value=False)
        return after_unread.reindex(table.index).to_numpy(bool) & ~unread

    def _with_whole_days_rain(self, table: pd.DataFrame) -> pd.DataFrame:
        hours = self.meanings.get("rain", Meaning()).rain_hours or WHOLE_DAY_H
        if hours < WHOLE_DAY_H and not self.spec.rain_hours:
            if "rain_24h" not in table:
                raise InputError(
                    f"{self.records.source}: {self.columns['rain']!r} holds {hours:g} hours' rain, and there is one "
                    "row a day. Give every row of the day, or name a column of 24 hours' rain in weather.columns.rain."
                )
            table = table.assign(rain=np.nan)
        return _with_rain_24h(table)

    def _redated(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each reading on the day whose noon it belongs to."""
        moved = []
        for name in self.meanings:
            if days := self._days_later(name):
                others = [other for other in values_among(table.columns) if other != name]
                moved.append(table.drop(columns=others).assign(date=table["date"] + days * DAY))
                table = table.drop(columns=name)
                self.audit.note(
                    f"{weather_variable(name).label} in {self.columns[name]!r} counts on the day "
                    f"{'after' if days > 0 else 'before'} its date, for the hours that it covers."
                )
        return pd.concat([table, *moved], ignore_index=True)

    def _through_the_day(self, table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        table = hourly.in_time_order(table, names)
        if "rain" in table:
            hours = self._hours_of_rate() or self.meanings["rain"].rain_hours
            if self.spec.running_total or (not hours and self._is_running_total(table)):
                table["rain"] = rain.rises(hourly.rain_before(table), table["rain"].to_numpy())
            elif hours == WHOLE_DAY_H and not self._hours_of_rate():
                table = table.drop(columns="rain_24h", errors="ignore").rename(columns={"rain": "rain_24h"})
                names = list({*names, "rain_24h"} - {"rain"})
            elif hours:  # sums over several steps overlap, so each counts for its share
                table["rain"] *= table["step"] / (60 * hours)
        return _with_rain_24h(hourly.at_noon(table, names))

    def _hours_of_rate(self) -> float | None:
        """24 for a column in mm a day, and 1 for one in mm an hour."""
        written = self.records.unit_above(self.records.read.sheets[0], self.columns["rain"]) or self.columns["rain"]
        return None if self.spec.rain_hours else units.hours_of_rate(written)

    def _is_running_total(self, table: pd.DataFrame) -> bool:
        if self.spec.running_total is not None:
            return self.spec.running_total
        column = self.columns["rain"]
        before, after = hourly.rain_before(table), table["rain"].to_numpy()
        utc_midnight = round(self._utc_offset_h) % 24
        midnights = {23, 0, 1, utc_midnight, (utc_midnight + 1) % 24}
        found = rain.is_running_total(before, after, table["time"].dt.hour.to_numpy(), midnights)
        habits = self.request.files.running_totals
        if found is None or (not found and table["time"].dt.date.nunique() < 30):  # a short file can show little
            found = habits.get(headers.key(column), found)
        if found is None:
            as_amounts, as_total = np.nansum(after), np.nansum(rain.rises(before, after))
            if as_amounts - as_total > 1:
                raise InputError(
                    f"{self.records.source}: {column!r} could be each row's own rain ({as_amounts:,.0f} mm in all) or "
                    f"a running total ({as_total:,.0f} mm). Say which under [weather], as in running_total = true."
                )
        habits[headers.key(column)] = bool(found)
        kind = "a running total" if found else "the rain since the row before"
        self.audit.note(f"By its values, {column!r} is {kind}.")
        return bool(found)


def _with_rain_24h(table: pd.DataFrame) -> pd.DataFrame:
    if "rain_24h" not in table:
        return table
    whole = table["rain_24h"].notna()
    known = table.reindex(columns=["rain", "rain_hours"])
    return table.assign(
        rain=known["rain"].mask(whole, table["rain_24h"]), rain_hours=known["rain_hours"].mask(whole, WHOLE_DAY_H)
    )


def _hour_of_readings(times: pd.Series) -> float | None:
    """Of a table with one row a day, unless that is about noon. A stamp near midnight only marks the date."""
    if times.isna().mean() > 0.5:
        return None
    hour = float((times.dt.hour + times.dt.minute / 60).median())
    is_noon = abs(hour - 12) <= hourly.FARTHEST_FROM_NOON / 60 - 0.5
    return None if is_noon or not 1 < hour < 23 else hour


def _refuse_repeats(records: Records, table: pd.DataFrame, through_day: np.ndarray) -> None:
    """Averaging hourly rows that have no times, or stations that have no ids, would pass for one station's day."""
    kept = records.ledger.kept
    again = np.zeros(len(table), bool)
    again[kept & ~through_day] = table[kept & ~through_day].duplicated(["date", *PLACE])
    if "lat" not in records.rows and not records.spec.places:
        again[kept & through_day] = table[kept & through_day].duplicated(["time", *PLACE])
    records.refuse_if_common(
        again,
        kept,
        "the same station and date as an earlier row",
        "Give one row per station and day, with noon readings and the rain of the last 24 hours, or name the time "
        "of day in weather.columns.time. If the rows are of several stations, name their id in "
        "weather.columns.station. If positions are in another table, name it in weather.places.",
    )
    records.ledger.note(again, "second row for a station and day: averaged", outcome="kept")
