"""A grid's rain, as the 24 hours to each noon."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import units
from firemap.inputs.audit import Audit
from firemap.inputs.weather import rain, totals
from firemap.inputs.weather.grid_files import Field, known, unit_of
from firemap.inputs.weather.grid_points import Points
from firemap.inputs.weather.rows import WETTEST_YEAR_MM, WHOLE_DAY_H
from firemap.study import Weather

HOUR = np.timedelta64(1, "h")
STEPS_TO_JUDGE = 24 * 400
POINTS_TO_JUDGE = 25


class Kind(Enum):
    AMOUNTS = "the rain since the time before"
    SINCE_UTC_MIDNIGHT = "a total that runs from 00 UTC"
    RUNNING = "a running total"


def step_hours(times: pd.DatetimeIndex) -> np.ndarray:
    """The step at each time, of at most a day."""
    gaps = np.diff(times.to_numpy()) / HOUR
    if not len(gaps):
        return np.full(len(times), float(WHOLE_DAY_H))
    return np.minimum(np.r_[gaps[:1], gaps], np.r_[gaps, gaps[-1:]]).clip(max=WHOLE_DAY_H)


@dataclass
class GridRain:
    fields: list[Field]
    points: Points
    spec: Weather
    utc_offset_h: float
    audit: Audit
    runs_from_utc_midnight: bool = False  # known once `by_day` has run

    def by_day(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Dates x points: the rain in mm, and the hours that it covers."""
        if step_hours(self._times()).min() >= WHOLE_DAY_H:
            daily = self._once_a_day()
            return daily, daily * 0 + WHOLE_DAY_H
        sums, hours = [], []
        for times, steps, amounts in self._amounts(self._kind()):
            local_times = times + pd.Timedelta(hours=self.utc_offset_h)
            date = rain.noon_day(local_times.to_numpy(), 60 * steps)
            sums.append(pd.DataFrame(amounts).groupby(date).sum())
            hours.append(pd.DataFrame(np.where(np.isnan(amounts), 0, steps[:, None])).groupby(date).sum())
        daily, covered = (pd.concat(parts).groupby(level=0).sum() for parts in (sums, hours))
        return daily.where(covered >= rain.HOURS_NEEDED).clip(lower=0), covered.clip(upper=WHOLE_DAY_H)

    def cut_days(self) -> set[np.datetime64]:
        """The day whose 24 hours of rain the files begin in the middle of, if there is one."""
        times = self._times()
        if step_hours(times).min() >= WHOLE_DAY_H:
            return set()
        first = times[0] + pd.Timedelta(hours=self.utc_offset_h)
        day = rain.cut_day(first.to_datetime64(), 60 * _hours_covered(times)[0])
        return set() if day is None else {day}

    @property
    def _first(self) -> Field:
        return self.fields[0]

    @property
    def _is_ecmwfs(self) -> bool:
        return self._first.name.casefold() in known()["ecmwf"]["rain"].split()

    @property
    def _is_on_era5_lands_grid(self) -> bool:
        step = self._first.variable.attrs.get("GRIB_jDirectionIncrementInDegrees", self.points.step_degrees)
        return abs(step - known()["ecmwf"]["land_step_degrees"]) < 0.005

    def _times(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(np.unique(np.concatenate([_ends(field) for field in self.fields])))

    def _rate_hours(self, field: Field) -> float | None:
        """The hours that a value covers, if its unit is a rate or the study says."""
        written = str(field.variable.attrs.get("units", ""))
        return units.hours_of_rate(written) or self.spec.rain_hours

    def _in_mm(self) -> Iterator[tuple[Field, pd.DatetimeIndex, np.ndarray]]:
        """In order of time, a part at a time. A time that several files have is read from the first."""
        latest = pd.Timestamp.min
        for field in self.fields:
            unit = unit_of(field, "rain", self.spec)
            ends = _ends(field)
            for steps, values in self.points.read(field, np.flatnonzero(ends > latest)):
                yield field, ends[steps], units.converted(values, "rain", unit)
            latest = max(latest, ends[-1])

    def _amounts(self, kind: Kind) -> Iterator[tuple[pd.DatetimeIndex, np.ndarray, np.ndarray]]:
        """Times, the hours since the time before, and the rain in them."""
        steps_by_time = pd.Series(_hours_covered(self._times()), self._times())
        last_time, last_values = np.datetime64("NaT", "s"), np.full(len(self.points.lon), np.nan)
        for field, times, values in self._in_mm():
            steps = steps_by_time[times].to_numpy()
            if kind is Kind.AMOUNTS:
                hours = self._rate_hours(field)
                yield times, steps, values * (steps[:, None] / hours) if hours else values
                continue
            before = np.vstack([last_values, values[:-1]])
            hours_since = np.diff(np.r_[last_time, times.to_numpy()]) / HOUR
            before[hours_since > 1.5 * steps] = np.nan
            last_time, last_values = times.to_numpy()[-1], values[-1]
            if kind is Kind.RUNNING:
                yield times, steps, rain.rises(before, values)
                continue
            before[_starts_utc_day(times, steps)] = 0
            yield times, np.minimum(steps, _hours_into_utc_day(times)), np.maximum(values - before, 0)

    def _kind(self) -> Kind:
        first = self._first
        written = str(first.variable.attrs.get("units", ""))
        if units.hours_of_rate(written):
            return Kind.AMOUNTS
        kind = self._kind_by_values() if self.spec.running_total is not False else Kind.AMOUNTS
        if self.spec.running_total and kind is Kind.AMOUNTS:
            kind = Kind.RUNNING
        times = self._times()
        steps = _hours_covered(times)
        if kind is Kind.SINCE_UTC_MIDNIGHT and times.normalize().nunique() > 1 and 0 not in times.hour:
            raise InputError(
                f"{first.name} runs from 00 UTC, so it lacks the rain after {times.hour.max():02}:00. "
                "Download 00:00 too, which holds the whole day before.",
                file=first.path,
            )
        # ERA5's is in metres. The American models' has the same name, is in kg m-2, and is summed over six hours.
        is_summed = written.startswith("kg") and steps.min() >= 6
        holds_hours = kind is Kind.AMOUNTS and self._is_ecmwfs and not self.spec.rain_hours and first.ends is None
        if holds_hours and not is_summed and steps.mean() > WHOLE_DAY_H / rain.HOURS_NEEDED:
            raise InputError(
                f"ERA5's {first.name} holds one hour's rain, and hours are left out here.",
                file=first.path,
                setting="weather.rain_hours",
                example="1",
                remedy="Give them all. Or say how many hours each value covers under [weather], as in "
                "rain_hours = 1, to scale it up.",
                file_remedy="Give them all.",
            )
        self.audit.note(f"By its values, {first.name!r} is {kind.value}.")
        return kind

    @cached_property
    def _sample(self) -> pd.DataFrame:
        """Times x a few points, in mm."""
        every = max(len(self.points.lon) // POINTS_TO_JUDGE, 1)
        parts = []
        for _, times, values in self._in_mm():
            parts.append(pd.DataFrame(values[:, ::every], times))
            if sum(map(len, parts)) >= STEPS_TO_JUDGE:
                break
        return pd.concat(parts)

    def _sample_before(self) -> np.ndarray:
        """The values at the time before. A file's first tells nothing, since it may be of another model run."""
        before = self._sample.shift()
        first_times = [_ends(field)[0] for field in self.fields if len(field.times) > 1]
        before[before.index.isin(first_times)] = np.nan
        return before.to_numpy()

    def evident_kind(self) -> Kind | None:
        """None if the values never fall, and hold no rain at 00 UTC, so that they could be of any kind."""
        times = pd.DatetimeIndex(self._sample.index)
        before = self._sample_before()
        change = self._sample.to_numpy() - before
        starts_day = _starts_utc_day(times, _hours_covered(times))
        within_day = change[~starts_day]
        gained = within_day[within_day > rain.NOISE_MM].sum()
        lost = -within_day[within_day < -rain.NOISE_MM].sum()
        if lost > 0.02 * gained and lost > 0.001 * np.nansum(before):
            return Kind.AMOUNTS
        falls = starts_day[:, None] & (change < -rain.NOISE_MM)
        if -change[falls].sum() > 0.05 * np.nansum(before[starts_day]):  # less is the noise of packing
            return Kind.SINCE_UTC_MIDNIGHT if gained > 0 or self._is_on_era5_lands_grid else None
        return Kind.RUNNING if (before[starts_day] > rain.DRIZZLE_MM).any() else None

    def _kind_by_values(self) -> Kind:
        evident = self.evident_kind()
        if evident is Kind.SINCE_UTC_MIDNIGHT and (self._is_ecmwfs or self._sample.diff().gt(0).any(axis=None)):
            return evident
        before, after = self._sample_before(), self._sample.to_numpy()
        if not self._is_ecmwfs:
            times = np.broadcast_to(self._sample.index.to_numpy()[:, None], after.shape)
            is_total = totals.is_running_total(before.ravel(), after.ravel(), times.ravel(), set())
            return Kind.RUNNING if is_total else Kind.AMOUNTS
        change = after - before
        only_rises = (change > rain.NOISE_MM).any() and not (change < -rain.NOISE_MM).any()
        if self._is_on_era5_lands_grid:
            return evident or Kind.SINCE_UTC_MIDNIGHT
        if evident is Kind.RUNNING and not (change > rain.NOISE_MM).any() and np.nanmax(after) < totals.HEAVY_MM:
            return Kind.AMOUNTS  # a steady drizzle
        return evident or (Kind.RUNNING if only_rises else Kind.AMOUNTS)

    def _once_a_day(self) -> pd.DataFrame:
        parts = []
        for field, times, values in self._in_mm():
            hours = self._rate_hours(field) or WHOLE_DAY_H
            parts.append(pd.DataFrame(values * WHOLE_DAY_H / hours, times))
        daily = pd.concat(parts).clip(lower=0)
        ends = pd.DatetimeIndex(daily.index)
        has_bounds = self._first.ends is not None
        if self._is_ecmwfs and not has_bounds:
            self.runs_from_utc_midnight = self._is_era5_lands(daily)
        if not (has_bounds or self.runs_from_utc_midnight):
            return daily.set_axis(ends.normalize())
        if not self.spec.to_noon:
            return daily.set_axis(self._stamps(ends).normalize())
        end_h = ends[0].hour + ends[0].minute / 60 + self.utc_offset_h
        self.audit.note(f"Each value of {self._first.name!r} is the rain of the 24 hours to {ends[0]:%H:%M} UTC.")
        return daily.set_axis(ends.normalize() + pd.Timedelta(days=rain.days_later(end_h)))

    def _stamps(self, ends: pd.DatetimeIndex) -> pd.DatetimeIndex:
        return ends + (self._first.times[0] - _ends(self._first)[0])

    def _is_era5_lands(self, daily: pd.DataFrame) -> bool:
        """One value a day of ECMWF's rain: ERA5's is an hour's, and ERA5-Land's is that since 00 UTC."""
        first = self._first
        time = first.variable[first.variable.dims[0]]
        is_summary = "time_shift" in time.attrs or "cell_methods" in first.variable.attrs
        times_a_year = 365 if self.spec.rain_hours else 365 * WHOLE_DAY_H
        too_wet_for_hours = np.nanmean(daily.to_numpy()) * times_a_year > WETTEST_YEAR_MM
        hour = first.times[0].hour
        if hour and (self._is_on_era5_lands_grid or too_wet_for_hours) and self.spec.rain_hours != WHOLE_DAY_H:
            raise InputError(
                f"ERA5-Land's {first.name} runs from 00 UTC, so at {hour:02}:00 it lacks the other "
                f"{24 - hour} hours' rain. Download 00:00 too, which holds the whole day before.",
                file=first.path,
            )
        if self.spec.rain_hours:
            return not hour and not is_summary and self._is_on_era5_lands_grid
        if "sum" in first.variable.attrs.get("cell_methods", ""):
            return False
        if hour or not (too_wet_for_hours or self._is_on_era5_lands_grid):
            yearly = np.nanmean(daily.to_numpy()) * 365
            raise InputError(
                f"ERA5's {first.name} holds one hour's rain, and this file has one value a day. That is "
                f"{24 * yearly:,.0f} mm a year if they are hours, and {yearly:,.0f} mm if they are days' sums.",
                file=first.path,
                setting="weather.rain_hours",
                remedy="Download every hour. Or, for days' means or sums, set weather.rain_hours to the hours that "
                "one value covers.",
                file_remedy="Download every hour.",
            )
        if not self._is_on_era5_lands_grid:
            self.audit.note(f"By its values, {first.name!r} holds whole days' rain: they are too large for hours.")
        return not is_summary


def _ends(field: Field) -> pd.DatetimeIndex:
    return field.times if field.ends is None else field.ends


def _hours_covered(times: pd.DatetimeIndex) -> np.ndarray:
    """Since the time before, where no time is missing. A file may have a few hours of each day, unevenly apart."""
    steps = step_hours(times)
    if len(times) < 2 or times[-1] - times[0] < pd.Timedelta(days=1):
        return steps
    hours = _hours_into_utc_day(times)
    daily_hours = np.unique(hours)
    gaps = np.diff(daily_hours, prepend=daily_hours[-1] - WHOLE_DAY_H)
    return np.maximum(steps, gaps[np.searchsorted(daily_hours, hours)])


def _hours_into_utc_day(times: pd.DatetimeIndex) -> np.ndarray:
    """Midnight ends its day, and so is 24."""
    hours = (times - times.normalize()).to_numpy() / HOUR
    return np.where(hours == 0, WHOLE_DAY_H, hours)


def _starts_utc_day(times: pd.DatetimeIndex, steps: np.ndarray) -> np.ndarray:
    """Whether each time is the first after midnight."""
    return _hours_into_utc_day(times) <= steps + 1e-6
