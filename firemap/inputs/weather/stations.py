"""Tables of stations' weather."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs import headers, units, values
from firemap.inputs.audit import Audit
from firemap.inputs.records import MOST_UNREADABLE, Records, read_records
from firemap.inputs.weather import hourly, noon, rain, totals
from firemap.inputs.weather.columns import flagged, read_column
from firemap.inputs.weather.meanings import Meaning, daily_statistics, describe, meaning_of, statistic_in
from firemap.inputs.weather.request import Request
from firemap.inputs.weather.rows import (
    PLACE,
    POSSIBLE,
    STATION_REACH_KM,
    WHOLE_DAY_H,
    WeatherFiles,
    completed,
    values_among,
)
from firemap.inputs.weather.sheets import Part, read_parts
from firemap.inputs.weather.stability import stability_indices
from firemap.weather.variables import MOISTURE_CODES, READINGS, UPPER_AIR, readings_among, weather_variable

DAY = np.timedelta64(1, "D")
SHORT_FILE_DAYS = 30
LEAST_KELVIN = 200
STAMPED_NOON = "daily values at 12:00"


def read_stations(paths: list[Path], request: Request, audit: Audit) -> WeatherFiles:
    # Of identical rows the first is kept, so the file that stands goes first.
    parts = read_parts(paths[::-1] if request.paths else paths, request.spec)
    if any(len(sheet.frame) for part in parts for sheet in part.sheets):
        parts = [part for part in parts if any(len(sheet.frame) for sheet in part.sheets)]
    tables = [_Table(part, request, audit) for part in parts]
    days = request.days_for({name for table in tables for name in table.readings})
    rows = pd.concat([table.by_day(days) for table in tables], ignore_index=True)
    units_read: dict[str, dict[str, str]] = {}
    for table in tables:
        units_read |= table.units_by_file()
    audit.add_up("weather")
    assumed = {name for table in tables for name in table.assumed_units()}
    named = {name for table in tables for name in table.named_units()}
    return WeatherFiles(rows, units_read, assumed, named, {day for table in tables for day in table.cut_days})


def form_of_table(path: Path, request: Request, audit: Audit) -> dict[str, object] | None:
    """Its columns, and the minutes between its rows. None if it has one row a day."""
    parts = read_parts([path], request.spec)
    if len(parts) != 1:
        return None
    table = _Table(parts[0], request, audit).places_and_times()
    if table["time"].isna().all():
        return None
    step = hourly.usual_steps(table).median()
    is_one_moment = table.groupby(PLACE)["time"].nunique().max() == 1
    if step > hourly.MINUTES_A_DAY / 2 and not is_one_moment:
        return None
    return {"columns": sorted(parts[0].sheets[0].header), "step": step}


class _Table:
    """One set of files with the same columns."""

    def __init__(self, part: Part, request: Request, audit: Audit) -> None:
        self.request = request
        self.audit = audit
        self.records = read_records(part.spec, "weather", [], request.files, audit, request.timezone, part.sheets)
        self.spec = self.records.spec
        self.preset = part.preset
        self.cut_days: list[np.datetime64] = []  # known once `by_day` has run
        self.columns = self.records.read.found[0]
        self.readings = readings_among(self.columns) + [name for name in UPPER_AIR if name in self.columns]
        if "rain_24h" in self.columns and "rain" not in self.columns:
            self.readings.append("rain")
        if not self.readings:
            raise InputError(
                "there is no column named temp, rh, wind or rain.",
                file=self.records.source,
                setting="weather.columns",
                remedy='Name those that the file has under [weather], as in columns = { temp = "...", rain = "..." }.',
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

    def named_units(self) -> list[str]:
        """The readings whose column ends with a unit, under a name that the settings do not give it."""
        renamed = [name for name in self.meanings if self.columns[name] != getattr(self.spec.columns, name)]
        return [name for name in renamed if units.in_header(name, self.columns[name])]

    def by_day(self, days: np.ndarray | None) -> pd.DataFrame:
        """The rows of `days`, or of all that there are."""
        records, ledger = self.records, self.records.ledger
        records.keep_places(self._is_near, f"over {STATION_REACH_KM} km from the region")
        table = self.places_and_times()
        through_day = np.zeros(len(table), bool)
        if table["time"].notna().any():
            through_day[ledger.kept] = hourly.usual_steps(table[ledger.kept]) <= hourly.MINUTES_A_DAY / 2
        self._drop_unwanted(days, through_day)

        if self.request.issued is not None and "temp" in self.columns:
            self._correct_impossible_temperatures()
        measured = self._values()
        ledger.drop(np.isnan(list(measured.values())).all(axis=0), "no usable reading")
        table = table.assign(**measured)
        if len(self.request.paths) > 1:
            table = self._without_replaced(table, list(measured))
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

    def places_and_times(self) -> pd.DataFrame:
        records = self.records
        table = pd.DataFrame({"date": records.date.astype("M8[s]"), "time": records.time.astype("M8[s]")})
        table = table.assign(lat=records.lat, lon=records.lon, elevation=records.elevation)
        for role in ("station", "name"):
            table[role] = values.text(records.rows[role]).array if role in records.rows else ""
        if "elevation" in records.rows:
            stated = units.in_metres(records.read.numbers(records.rows["elevation"]), self.columns["elevation"])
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

    def _correct_impossible_temperatures(self) -> None:
        """A run's file that is too hot for °C is in °F or K. The stations' record then has its say on that."""
        records = self.records
        temp = records.quantity("temp", "temp")[0]
        for sheet, span in zip(records.read.sheets, records.read.spans, strict=True):
            known = pd.Series(temp[span]).dropna()
            is_celsius = self.units_by_file()[sheet.name]["temp"] == "degC"
            if is_celsius and known.between(POSSIBLE["temp"][1], 350).mean() > MOST_UNREADABLE:
                unit = "K" if known.median() > LEAST_KELVIN else "degF"
                self.request.files.true_units[sheet.name, "temp"] = unit
                name = Path(sheet.name).name
                self.audit.note(f"By its values, the temperature in {name} is in {unit} and not degC, and is read so.")

    def _without_replaced(self, table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        """Where several files have a value for one place and time, the one that was read first stands."""
        order = pd.Series(pd.factorize(table["file"])[0])
        moment = table.groupby(["time", "date", "lat", "lon"], dropna=False).ngroup()
        for name in names:
            given = order.where(table[name].notna() & self.records.ledger.kept)
            table[name] = table[name].where(order == given.groupby(moment).transform("min"))
        self.records.ledger.drop(table[names].isna().all(axis=1), "replaced by a later file")
        return table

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

        statistics = {} if self._is_noons_after_all(table["time"]) else daily_statistics(self.meanings, self.spec)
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

    def _is_noons_after_all(self, times: pd.Series) -> bool:
        """A run's rows that are stamped with noon are noon's, unless the study's own daily values were stamped so."""
        if not self.spec.daily.model_dump(exclude_none=True):
            return False
        is_stamped_noon = bool(times.dt.hour.between(11, 13).mean() > 0.5)
        habits = self.request.files.running_totals
        if self.request.issued is None:
            habits[STAMPED_NOON] = habits.get(STAMPED_NOON, False) or is_stamped_noon
        names = self.meanings.keys() - {"rain"}
        names_say_daily = any(statistic_in(name, self.columns[name]) for name in names)
        return is_stamped_noon and not habits.get(STAMPED_NOON) and not names_say_daily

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
                    f"{self.columns['rain']!r} holds {hours:g} hours' rain, and there is one row a day.",
                    file=self.records.source,
                    setting="weather.columns.rain",
                    action="Check",
                    remedy="Give every row of the day, or name a column of 24 hours' rain in weather.columns.rain.",
                    file_remedy="Give every row of the day, or a column of 24 hours' rain.",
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
        if "rain" not in table:
            return _with_rain_24h(hourly.at_noon(table, names))
        hours = self._hours_of_rate() or self.meanings["rain"].rain_hours
        is_total = self.spec.running_total or re.search(r"(?i)running.?total", self.columns["rain"])
        if not (hours or is_total) and self._is_rolling_day(table):
            hours = WHOLE_DAY_H
        table["rain_step"] = hourly.rain_steps(table)
        if is_total or (not hours and self._is_running_total(table)):
            table["rain"] = totals.without_glitches(table, totals.usual_restart_hours(table, self._midnights))
            table = table.assign(rain=totals.amounts(table), rain_step=table["step"])
        elif hours == WHOLE_DAY_H and not self._hours_of_rate():
            table = table.drop(columns="rain_24h", errors="ignore").rename(columns={"rain": "rain_24h"})
            names = list({*names, "rain_24h"} - {"rain"})
        elif hours:  # sums over several steps overlap, so each counts for its share
            table["rain_step"] = table["rain_step"].clip(upper=table["step"].clip(lower=60 * hours))
            table["rain"] *= table["rain_step"] / (60 * hours)
        if "rain_24h" not in table and table["rain"].notna().any():
            first = table.loc[table["time"].idxmin()]
            cut_day = rain.cut_day(first["time"].to_datetime64(), first["rain_step"])
            self.cut_days += [] if cut_day is None else [cut_day]
        return _with_rain_24h(hourly.at_noon(table, names))

    def _hours_of_rate(self) -> float | None:
        """24 for a column in mm a day, and 1 for one in mm an hour."""
        written = self.records.unit_above(self.records.read.sheets[0], self.columns["rain"]) or self.columns["rain"]
        return None if self.spec.rain_hours else units.hours_of_rate(written)

    @property
    def _midnights(self) -> set[int]:
        """The hours of the rows with which a day may start, by the local clock or by UTC."""
        utc_midnight = round(self._utc_offset_h) % 24
        return {23, 0, 1, utc_midnight, (utc_midnight + 1) % 24}

    def _is_rolling_day(self, table: pd.DataFrame) -> bool:
        column = self.columns["rain"]
        habits, habit = self.request.files.running_totals, f"{headers.key(column)} of 24 hours"
        is_short = table["time"].dt.date.nunique() < SHORT_FILE_DAYS
        if not (totals.is_rolling_day(table) or (is_short and habits.get(habit))):
            return False
        habits[habit] = True
        self.audit.note(f"By its values, {column!r} is the rain of the last 24 hours.")
        return True

    def _is_running_total(self, table: pd.DataFrame) -> bool:
        if self.spec.running_total is not None:
            return self.spec.running_total
        column = self.columns["rain"]
        if (table["rain_step"] > table["step"]).any():
            table = table.dropna(subset="rain")
        # At any hour a shower may end, so only a glitch that no shower could mimic is passed over.
        steady = totals.without_glitches(table, set(range(24)))
        table = table.assign(rain=steady.mask(hourly.rain_before(table) < totals.LEAST_DROPOUT_MM, table["rain"]))
        before, after = hourly.rain_before(table), table["rain"].to_numpy()
        found = totals.is_running_total(before, after, table["time"].to_numpy(), self._midnights)
        habits = self.request.files.running_totals
        if found is None or (
            not found and table["time"].dt.date.nunique() < SHORT_FILE_DAYS
        ):  # a short file can show little
            found = habits.get(headers.key(column), found)
        if found is None:
            as_amounts, as_total = np.nansum(after), np.nansum(rain.rises(before, after))
            if as_amounts - as_total > 1:
                raise InputError(
                    f"{column!r} could be each row's own rain ({as_amounts:,.0f} mm in all) or a running total "
                    f"({as_total:,.0f} mm).",
                    file=self.records.source,
                    setting="weather.running_total",
                    remedy="Say which under [weather], as in running_total = true.",
                    file_remedy=f'Say which in its name: "{column} (1h)", "{column} (24h)" or '
                    f'"{column} (running total)".',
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
    one_row = "Give one row per station and day, with noon readings and the rain of the last 24 hours"
    fault = InputError(
        "the same station and date as an earlier row",
        setting="weather.columns.station",
        action="Check",
        remedy=f"{one_row}, or name the time of day in weather.columns.time. If the rows are of several stations, "
        "name their id in weather.columns.station. If positions are in another table, name it in weather.places.",
        file_remedy=f"{one_row}.",
    )
    records.refuse_if_common(again, kept, fault)
    records.ledger.note(again, "second row for a station and day: averaged", outcome="kept")
