"""One set of stations' files with the same columns: which readings it has, and what each column means."""

import numpy as np
import pandas as pd

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs import units, values
from firemap.inputs.audit import Audit
from firemap.inputs.records import read_records
from firemap.inputs.weather import rain
from firemap.inputs.weather.forecast_columns import forecast_columns
from firemap.inputs.weather.meanings import Meaning, meaning_of
from firemap.inputs.weather.request import WeatherRequest
from firemap.inputs.weather.rows import STATION_REACH_KM
from firemap.inputs.weather.sheets import Part
from firemap.weather.variables import READINGS, UPPER_AIR, readings_among, weather_variable


class StationTable:
    def __init__(self, part: Part, request: WeatherRequest, audit: Audit) -> None:
        self.request = request
        self.audit = audit
        self.records = read_records(part.settings, "weather", [], request.files, audit, request.timezone, part.sheets)
        self.settings = self.records.settings
        self.preset = part.preset
        self.cut_days: list[np.datetime64] = []  # known once its rows through the day have been summed
        self.columns = self.records.read.found[0]  # by role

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
            name: meaning_of(name, self.columns[name], self.settings, self.preset)
            for name in READINGS
            if name in self.columns
        }

    def meaning(self, reading: str) -> Meaning:
        """An empty one, if the table lacks the reading."""
        return self.meanings.get(reading, Meaning())

    def note(self, reading: str, predicate: str) -> None:
        """Say something of a reading's column in the audit."""
        self.audit.note(f"{weather_variable(reading).label} in {self.columns[reading]!r} {predicate}.")

    def units_by_file(self) -> dict[str, dict[str, str]]:
        read = self.records.read
        by_file = {}
        for sheet, columns in zip(read.sheets, read.found, strict=True):
            by_file[sheet.name] = {name: self.records.unit(sheet, columns[name], name, name) for name in self.meanings}
        return by_file

    def assumed_units(self) -> list[str]:
        """The readings whose unit neither the study, nor a preset, nor the file names."""
        if self.preset:
            return []
        unstated = [name for name in self.meanings if not getattr(self.settings.units, name)]
        return [name for name in unstated if not units.in_header(name, self.columns[name])]

    def named_units(self) -> list[str]:
        """The readings whose column ends with a unit, under a name that the settings do not give it."""
        renamed = [name for name in self.meanings if self.columns[name] != getattr(self.settings.columns, name)]
        return [name for name in renamed if units.in_header(name, self.columns[name])]

    def is_near(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return self.request.km_outside(lon, lat) <= STATION_REACH_KM

    def places_and_times(self) -> pd.DataFrame:
        """A row for each of the files' rows."""
        records = self.records
        rows = pd.DataFrame({"date": records.date.astype("M8[s]"), "time": records.time.astype("M8[s]")})
        rows = rows.assign(lat=records.lat, lon=records.lon, elevation=records.elevation)
        for role in ("station", "name"):
            rows[role] = values.text(records.rows[role]).array if role in records.rows else ""
        if "elevation" in records.rows:
            stated = units.in_metres(records.read.numbers(records.rows["elevation"]), self.columns["elevation"])
            rows["elevation"] = np.where(np.isnan(stated), records.elevation, stated)
        rows = rows.assign(**forecast_columns(records, self.request))
        return rows.assign(file=records.rows.index.get_level_values(0).array)

    @property
    def utc_offset_h(self) -> float:
        """Of local standard time."""
        lon = self.records.lon[self.records.ledger.kept]
        return standard_offset(self.request.timezone, float(lon[0]) if len(lon) else 0) / 60

    def days_later(self, reading: str) -> int:
        """How many days after its row's date a value counts."""
        ends_utc = self.meanings[reading].day_ends_utc
        if ends_utc is None:
            return 0
        ends_local = ends_utc + self.utc_offset_h
        if reading == "rain":
            return rain.days_later(ends_local)
        return int((ends_local - 12) // 24)  # the day of the last noon that it covers
