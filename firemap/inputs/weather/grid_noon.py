"""A grid's variables other than rain: what one value a day holds, and which of a day's several is noon's."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.inputs import units
from firemap.inputs.weather import hourly
from firemap.inputs.weather.grid_files import Field, unit_of
from firemap.inputs.weather.grid_names import DAILY_STATISTICS, ECMWF_INSTANTS, reading_of, unit_kind_of
from firemap.inputs.weather.grid_points import Points
from firemap.inputs.weather.grid_times import is_daily, step_hours
from firemap.inputs.weather.meanings import STATISTIC_IN_NAME, statistic_in
from firemap.inputs.weather.noon import Statistic
from firemap.study import Weather

STATISTIC_OF_WORD = {"maximum": "max", "minimum": "min", "average": "mean"}
ALWAYS_NEAR_NOON = 30  # minutes


@dataclass(frozen=True)
class GridVariable:
    role: str
    fields: list[Field]
    points: Points
    settings: Weather
    utc_offset_h: float

    @property
    def _is_daily(self) -> bool:
        return is_daily(pd.DatetimeIndex(np.unique(np.concatenate([field.times for field in self.fields]))))

    def statistic(self, midnight_is_instant: bool) -> Statistic | None:
        """What a variable with one value a day holds, if that is not noon's reading."""
        reading = reading_of(self.role)
        if reading not in STATISTIC_IN_NAME or not self.settings.to_noon or not self._is_daily:
            return None
        stated = getattr(self.settings.daily, reading)
        if stated:
            return None if stated == "noon" else stated
        field = self.fields[0]
        described = _statistic_in_metadata(field)
        if described:
            return described
        if field.name.casefold() not in ECMWF_INSTANTS:
            return statistic_in(reading, field.name)
        stamp = field.times[0]
        if stamp == stamp.normalize() and not midnight_is_instant:
            return "mean"  # the Climate Data Store's daily statistics bear their date alone
        return float((stamp.hour + stamp.minute / 60 + self.utc_offset_h) % 24)

    def by_day(self, is_instant: bool) -> pd.DataFrame:
        """Dates x points, in the standard unit: each day's value, or the one nearest to noon."""
        has_one_a_day = self._is_daily
        parts = []
        for field in self.fields:
            times = field.times
            if is_instant or not has_one_a_day:
                times = times + pd.Timedelta(hours=self.utc_offset_h)
            wanted = np.arange(len(times)) if has_one_a_day else np.flatnonzero(_is_near_noon(times))
            for steps, values in self.points.read(field, wanted):
                parts.append(pd.DataFrame(self._in_standard_unit(values, field), times[steps]))
        if not parts:
            return pd.DataFrame(np.empty((0, len(self.points.lon))), pd.DatetimeIndex([]))
        table = pd.concat(parts)
        nearest_first = table.iloc[np.argsort(hourly.minutes_from_noon(table.index.to_numpy()), kind="stable")]
        return nearest_first.groupby(pd.DatetimeIndex(nearest_first.index).normalize()).first()

    def _in_standard_unit(self, values: np.ndarray, field: Field) -> np.ndarray:
        kind = unit_kind_of(self.role)
        if kind not in units.UNITS:
            return values
        return units.converted(values, kind, unit_of(field, kind, self.settings))


def _is_near_noon(local_times: pd.DatetimeIndex) -> np.ndarray:
    step_minutes = 60 * step_hours(local_times)
    farthest = np.maximum(step_minutes / 2, ALWAYS_NEAR_NOON) + hourly.HAIR
    return hourly.minutes_from_noon(local_times.to_numpy()) <= farthest


def _statistic_in_metadata(field: Field) -> str | None:
    """By its `cell_methods`, or else its `long_name`, or else a producer's name for it."""
    cell_methods = str(field.variable.attrs.get("cell_methods", ""))
    long_name = str(field.variable.attrs.get("long_name", "")).casefold()
    # One method may follow several dimensions, as in "time: area: mean".
    written = re.search(r"time: *(?:\w+: *)*(?P<word>maximum|minimum|mean)", cell_methods)
    if not written and not re.search(r"ensemble|\d\W*min|noon", long_name):
        written = re.search(r"\b(?P<word>max|min|mean|average)(?:imum)?\b", long_name)
    if written:
        return STATISTIC_OF_WORD.get(written["word"], written["word"])
    for statistic, names in DAILY_STATISTICS.items():
        if field.name.casefold() in names:
            return statistic
    return None
