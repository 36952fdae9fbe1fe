"""A grid's rain, as the 24 hours to each noon."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import units
from firemap.inputs.audit import Audit
from firemap.inputs.weather import rain
from firemap.inputs.weather.grid_files import Field, known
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
            totals = self._once_a_day()
            return totals, totals * 0 + WHOLE_DAY_H
        sums, hours = [], []
        for times, steps, amounts in self._amounts(self._kind()):
            local_times = times + pd.Timedelta(hours=self.utc_offset_h)
            date = rain.noon_day(local_times.to_numpy(), 60 * steps)
            sums.append(pd.DataFrame(amounts).groupby(date).sum())
            hours.append(pd.DataFrame(np.where(np.isnan(amounts), 0, steps[:, None])).groupby(date).sum())
        totals, covered = (pd.concat(parts).groupby(level=0).sum() for parts in (sums, hours))
        return totals.where(covered >= rain.HOURS_NEEDED).clip(lower=0), covered.clip(upper=WHOLE_DAY_H)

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
            written = str(field.variable.attrs.get("units", ""))
            unit = self.spec.units.rain or units.named("rain", written or "mm")
            if not unit:
                raise InputError(
                    f"{field.path}: {field.name} is in {written!r}, which is not known. Set weather.units.rain."
                )
            ends = _ends(field)
            for steps, values in self.points.read(field, np.flatnonzero(ends > latest)):
                yield field, ends[steps], units.converted(values, "rain", unit)
            latest = max(latest, ends[-1])

    def _amounts(self, kind: Kind) -> Iterator[tuple[pd.DatetimeIndex, np.ndarray, np.ndarray]]:
        """Times, the hours since the time before, and the rain in them."""
        steps_by_time = pd.Series(step_hours(self._times()), self._times())
        last_time, last_values = np.datetime64("NaT", "s"), np.full(len(self.points.lon), np.nan)
        for field, times, values in self._in_mm():
            steps = steps_by_time[times].to_numpy()
            if kind is Kind.AMOUNTS:
                hours = self._rate_hours(field)
                yield times, steps, values * (steps[:, None] / hours) if hours else values
                continue
            before = np.vstack([last_values, values[:-1]])
            before[np.diff(np.r_[last_time, times.to_numpy()]) / HOUR > 1.5 * steps] = np.nan
            last_time, last_values = times.to_numpy()[-1], values[-1]
            if kind is Kind.RUNNING:
                yield times, steps, rain.rises(before, values)
                continue
            before[_starts_utc_day(times, steps)] = 0
            yield times, steps, np.maximum(values - before, 0)

    def _kind(self) -> Kind:
        first = self._first
        if units.hours_of_rate(str(first.variable.attrs.get("units", ""))):
            return Kind.AMOUNTS
        kind = self._kind_by_values() if self.spec.running_total is not False else Kind.AMOUNTS
        if self.spec.running_total and kind is Kind.AMOUNTS:
            kind = Kind.RUNNING
        holds_hours = kind is Kind.AMOUNTS and self._is_ecmwfs and not self.spec.rain_hours and first.ends is None
        if holds_hours and np.median(step_hours(self._times())) > 1:
            raise InputError(
                f"{first.path}: ERA5's {first.name} holds one hour's rain, and hours are left out here. Give them "
                "all. Or say how many hours each value covers under [weather], as in rain_hours = 1, to scale it up."
            )
        self.audit.note(f"By its values, {first.name!r} is {kind.value}.")
        return kind

    def _kind_by_values(self) -> Kind:
        every = max(len(self.points.lon) // POINTS_TO_JUDGE, 1)
        parts = []
        for _, times, values in self._in_mm():
            parts.append(pd.DataFrame(values[:, ::every], times))
            if sum(map(len, parts)) >= STEPS_TO_JUDGE:
                break
        sample = pd.concat(parts)
        times = pd.DatetimeIndex(sample.index)
        before, after = sample.shift().to_numpy(), sample.to_numpy()

        within_day = ~_starts_utc_day(times, step_hours(times))
        change = (after - before)[within_day]
        gained = change[change > rain.NOISE_MM].sum()
        lost = -change[change < -rain.NOISE_MM].sum()
        restarts = (after - before < -rain.NOISE_MM)[~within_day].any()
        if self._is_ecmwfs or restarts:
            if gained > 0 and lost < 0.02 * gained:
                return Kind.SINCE_UTC_MIDNIGHT if restarts or self._is_on_era5_lands_grid else Kind.RUNNING
            if self._is_ecmwfs and lost == 0 and self._is_on_era5_lands_grid:
                return Kind.SINCE_UTC_MIDNIGHT
        hour = np.broadcast_to(times.hour.to_numpy()[:, None], after.shape)
        is_total = rain.is_running_total(before.ravel(), after.ravel(), hour.ravel(), set())
        return Kind.RUNNING if is_total and not self._is_ecmwfs else Kind.AMOUNTS

    def _once_a_day(self) -> pd.DataFrame:
        parts = []
        for field, times, values in self._in_mm():
            hours = self._rate_hours(field) or WHOLE_DAY_H
            parts.append(pd.DataFrame(values * WHOLE_DAY_H / hours, times))
        totals = pd.concat(parts).clip(lower=0)
        ends = pd.DatetimeIndex(totals.index)
        has_bounds = self._first.ends is not None
        if self._is_ecmwfs and not has_bounds:
            self.runs_from_utc_midnight = self._is_era5_lands(totals)
        if not (has_bounds or self.runs_from_utc_midnight):
            return totals.set_axis(ends.normalize())
        if not self.spec.to_noon:
            return totals.set_axis(self._stamps(ends).normalize())
        end_h = ends[0].hour + ends[0].minute / 60 + self.utc_offset_h
        self.audit.note(f"Each value of {self._first.name!r} is the rain of the 24 hours to {ends[0]:%H:%M} UTC.")
        return totals.set_axis(ends.normalize() + pd.Timedelta(days=rain.days_later(end_h)))

    def _stamps(self, ends: pd.DatetimeIndex) -> pd.DatetimeIndex:
        return ends + (self._first.times[0] - _ends(self._first)[0])

    def _is_era5_lands(self, totals: pd.DataFrame) -> bool:
        """One value a day of ECMWF's rain: ERA5's is an hour's, and ERA5-Land's is that since 00 UTC."""
        first = self._first
        time = first.variable[first.variable.dims[0]]
        is_summary = "time_shift" in time.attrs or "cell_methods" in first.variable.attrs
        times_a_year = 365 if self.spec.rain_hours else 365 * WHOLE_DAY_H
        too_wet_for_hours = np.nanmean(totals.to_numpy()) * times_a_year > WETTEST_YEAR_MM
        hour = first.times[0].hour
        if hour and (self._is_on_era5_lands_grid or too_wet_for_hours) and self.spec.rain_hours != WHOLE_DAY_H:
            raise InputError(
                f"{first.path}: ERA5-Land's {first.name} runs from 00 UTC, so at {hour:02}:00 it lacks the other "
                f"{24 - hour} hours' rain. Download 00:00 too, which holds the whole day before."
            )
        if self.spec.rain_hours:
            return not hour and not is_summary and self._is_on_era5_lands_grid
        if "sum" in first.variable.attrs.get("cell_methods", ""):
            return False
        if hour or not (too_wet_for_hours or self._is_on_era5_lands_grid):
            yearly = np.nanmean(totals.to_numpy()) * 365
            raise InputError(
                f"{first.path}: ERA5's {first.name} holds one hour's rain, and this file has one value a day. That is "
                f"{24 * yearly:,.0f} mm a year if they are hours, and {yearly:,.0f} mm if they are days' sums. "
                "Download "
                "every hour. Or, for days' means or sums, set weather.rain_hours to the hours that one value covers."
            )
        if not self._is_on_era5_lands_grid:
            self.audit.note(f"By its values, {first.name!r} holds whole days' rain: they are too large for hours.")
        return not is_summary


def _ends(field: Field) -> pd.DatetimeIndex:
    return field.times if field.ends is None else field.ends


def _starts_utc_day(times: pd.DatetimeIndex, steps: np.ndarray) -> np.ndarray:
    """Whether each time is the first after midnight."""
    hours = (times - times.normalize()).to_numpy() / HOUR
    return np.isclose(hours, steps)
