"""A grid's rain, as the 24 hours to each noon."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import units
from firemap.inputs.audit import Audit
from firemap.inputs.weather import rain
from firemap.inputs.weather.grid_files import Field, unit_of
from firemap.inputs.weather.grid_names import ECMWF_RAIN, ERA5_LAND_STEP_DEGREES
from firemap.inputs.weather.grid_points import Points
from firemap.inputs.weather.grid_rain_kinds import RainKind, RainSample
from firemap.inputs.weather.grid_times import HOUR, hours_covered, hours_into_utc_day, is_daily, starts_utc_day
from firemap.inputs.weather.rows import DAYS_A_YEAR, WETTEST_YEAR_MM, WHOLE_DAY_H
from firemap.inputs.weather.totals import LONGEST_STEP
from firemap.study import Weather

STEPS_TO_JUDGE = 24 * 400
POINTS_TO_JUDGE = 25


class _Amounts(NamedTuple):
    ends: pd.DatetimeIndex
    hours: np.ndarray  # by time: that its rain fell in
    mm: np.ndarray  # times x points


@dataclass
class GridRain:
    fields: list[Field]
    points: Points
    settings: Weather
    utc_offset_h: float
    audit: Audit
    runs_from_utc_midnight: bool = False  # known once `by_day` has run

    def by_day(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Dates x points: the rain in mm, and the hours that it covers."""
        if is_daily(self._ends):
            daily = self._once_a_day()
            return daily, daily * 0 + WHOLE_DAY_H
        sums = []
        hours = []
        for amounts in self._amounts(self._kind()):
            local_ends = amounts.ends + pd.Timedelta(hours=self.utc_offset_h)
            date = rain.noon_day(local_ends.to_numpy(), 60 * amounts.hours)
            hours_measured = np.where(np.isnan(amounts.mm), 0, amounts.hours[:, None])
            sums.append(pd.DataFrame(amounts.mm).groupby(date).sum())
            hours.append(pd.DataFrame(hours_measured).groupby(date).sum())
        daily = pd.concat(sums).groupby(level=0).sum()
        covered = pd.concat(hours).groupby(level=0).sum()
        return daily.where(covered >= rain.HOURS_NEEDED).clip(lower=0), covered.clip(upper=WHOLE_DAY_H)

    def cut_days(self) -> set[np.datetime64]:
        """The day whose 24 hours of rain the files begin in the middle of, if there is one."""
        if is_daily(self._ends):
            return set()
        first = self._ends[0] + pd.Timedelta(hours=self.utc_offset_h)
        day = rain.cut_day(first.to_datetime64(), 60 * hours_covered(self._ends)[0])
        return set() if day is None else {day}

    def sample(self) -> RainSample:
        every = max(len(self.points.lon) // POINTS_TO_JUDGE, 1)
        parts = []
        for _, ends, mm in self._in_mm():
            parts.append(pd.DataFrame(mm[:, ::every], ends))
            if sum(map(len, parts)) >= STEPS_TO_JUDGE:
                break
        values = pd.concat(parts)
        before = values.shift()
        # What comes before a file's first time tells nothing, since it may be of another model run.
        first_times = [field.ends_or_times[0] for field in self.fields if len(field.times) > 1]
        before[before.index.isin(first_times)] = np.nan
        return RainSample(values, before.to_numpy(), self._is_ecmwfs, self._is_on_era5_lands_grid)

    @property
    def _first(self) -> Field:
        return self.fields[0]

    @property
    def _is_ecmwfs(self) -> bool:
        return self._first.name.casefold() in ECMWF_RAIN

    @property
    def _is_on_era5_lands_grid(self) -> bool:
        step = self._first.variable.attrs.get("GRIB_jDirectionIncrementInDegrees", self.points.step_degrees)
        return abs(step - ERA5_LAND_STEP_DEGREES) < 0.005

    @cached_property
    def _ends(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(np.unique(np.concatenate([field.ends_or_times for field in self.fields])))

    def _rate_hours(self, field: Field) -> float | None:
        """The hours that a value covers, if its unit is a rate or the study says."""
        return units.hours_of_rate(field.written_unit) or self.settings.rain_hours

    def _in_mm(self) -> Iterator[tuple[Field, pd.DatetimeIndex, np.ndarray]]:
        """In order of time, a part at a time. A time that several files have is read from the first."""
        latest = pd.Timestamp.min
        for field in self.fields:
            unit = unit_of(field, "rain", self.settings)
            ends = field.ends_or_times
            for steps, values in self.points.read(field, np.flatnonzero(ends > latest)):
                yield field, ends[steps], units.converted(values, "rain", unit)
            latest = max(latest, ends[-1])

    def _amounts(self, kind: RainKind) -> Iterator[_Amounts]:
        hours_by_end = pd.Series(hours_covered(self._ends), self._ends)
        last_end = np.datetime64("NaT", "s")
        last_mm = np.full(len(self.points.lon), np.nan)
        for field, ends, mm in self._in_mm():
            hours = hours_by_end[ends].to_numpy()
            if kind is RainKind.AMOUNTS:
                rate_hours = self._rate_hours(field)
                yield _Amounts(ends, hours, mm * (hours[:, None] / rate_hours) if rate_hours else mm)
                continue

            before = np.vstack([last_mm, mm[:-1]])
            hours_since = np.diff(np.r_[last_end, ends.to_numpy()]) / HOUR
            before[hours_since > LONGEST_STEP * hours] = np.nan
            last_end = ends.to_numpy()[-1]
            last_mm = mm[-1]
            if kind is RainKind.RUNNING:
                yield _Amounts(ends, hours, rain.rises(before, mm))
            else:
                before[starts_utc_day(ends, hours)] = 0
                yield _Amounts(ends, np.minimum(hours, hours_into_utc_day(ends)), np.maximum(mm - before, 0))

    def _kind(self) -> RainKind:
        if units.hours_of_rate(self._first.written_unit):
            return RainKind.AMOUNTS
        kind = RainKind.AMOUNTS if self.settings.running_total is False else self.sample().likeliest_kind()
        if self.settings.running_total and kind is RainKind.AMOUNTS:
            kind = RainKind.RUNNING
        if kind is RainKind.SINCE_UTC_MIDNIGHT:
            self._require_midnight()
        if kind is RainKind.AMOUNTS and self._is_ecmwfs:
            self._require_every_hour()
        self.audit.note(f"By its values, {self._first.name!r} is {kind.value}.")
        return kind

    def _require_midnight(self) -> None:
        if self._ends.normalize().nunique() > 1 and 0 not in self._ends.hour:
            raise InputError(
                f"{self._first.name} runs from 00 UTC, so it lacks the rain after {self._ends.hour.max():02}:00.",
                file=self._first.path,
                remedy="Download 00:00 too, which holds the whole day before.",
            )

    def _require_every_hour(self) -> None:
        """Unless something says that a value covers more than one."""
        first = self._first
        hours = hours_covered(self._ends)
        # ERA5's is in metres. The American models' has the same name, is in kg m-2, and is summed over six hours.
        is_summed = first.written_unit.startswith("kg") and hours.min() >= 6
        if is_summed or self.settings.rain_hours or first.ends is not None:
            return
        if hours.mean() > WHOLE_DAY_H / rain.HOURS_NEEDED:
            raise InputError(
                f"ERA5's {first.name} holds one hour's rain, and hours are left out here.",
                file=first.path,
                setting="weather.rain_hours",
                example="1",
                remedy="Give them all. Or say how many hours each value covers under [weather], as in "
                "rain_hours = 1, to scale it up.",
                file_remedy="Give them all.",
            )

    def _once_a_day(self) -> pd.DataFrame:
        parts = []
        for field, ends, mm in self._in_mm():
            hours = self._rate_hours(field) or WHOLE_DAY_H
            parts.append(pd.DataFrame(mm * WHOLE_DAY_H / hours, ends))
        daily = pd.concat(parts).clip(lower=0)
        ends = pd.DatetimeIndex(daily.index)
        has_bounds = self._first.ends is not None
        if self._is_ecmwfs and not has_bounds:
            self.runs_from_utc_midnight = self._is_era5_lands(daily)
        if not (has_bounds or self.runs_from_utc_midnight):
            return daily.set_axis(ends.normalize())
        if not self.settings.to_noon:
            stamps = ends + (self._first.times[0] - self._first.ends_or_times[0])
            return daily.set_axis(stamps.normalize())
        end_h = ends[0].hour + ends[0].minute / 60 + self.utc_offset_h
        self.audit.note(f"Each value of {self._first.name!r} is the rain of the 24 hours to {ends[0]:%H:%M} UTC.")
        return daily.set_axis(ends.normalize() + pd.Timedelta(days=rain.days_later(end_h)))

    def _is_era5_lands(self, daily: pd.DataFrame) -> bool:
        """One value a day of ECMWF's rain: ERA5's is an hour's, and ERA5-Land's is that since 00 UTC."""
        first = self._first
        stated_hours = self.settings.rain_hours
        time = first.variable[first.variable.dims[0]]
        is_summary = "time_shift" in time.attrs or "cell_methods" in first.variable.attrs
        yearly_mm = np.nanmean(daily.to_numpy()) * DAYS_A_YEAR
        yearly_mm_if_hours = yearly_mm if stated_hours else yearly_mm * WHOLE_DAY_H
        looks_like_land = self._is_on_era5_lands_grid or yearly_mm_if_hours > WETTEST_YEAR_MM
        hour = first.times[0].hour
        is_at_midnight = hour == 0

        if looks_like_land and not is_at_midnight and stated_hours != WHOLE_DAY_H:
            raise InputError(
                f"ERA5-Land's {first.name} runs from 00 UTC, so at {hour:02}:00 it lacks the other "
                f"{WHOLE_DAY_H - hour} hours' rain.",
                file=first.path,
                remedy="Download 00:00 too, which holds the whole day before.",
            )
        if stated_hours:
            return is_at_midnight and not is_summary and self._is_on_era5_lands_grid
        if "sum" in first.variable.attrs.get("cell_methods", ""):
            return False
        if not (looks_like_land and is_at_midnight):
            raise InputError(
                f"ERA5's {first.name} holds one hour's rain, and this file has one value a day. That is "
                f"{yearly_mm_if_hours:,.0f} mm a year if they are hours, and {yearly_mm:,.0f} mm if they are days' "
                "sums.",
                file=first.path,
                setting="weather.rain_hours",
                remedy="Download every hour. Or, for days' means or sums, set weather.rain_hours to the hours that "
                "one value covers.",
                file_remedy="Download every hour.",
            )
        if not self._is_on_era5_lands_grid:
            self.audit.note(f"By its values, {first.name!r} holds whole days' rain: they are too large for hours.")
        return not is_summary
