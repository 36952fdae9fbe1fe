"""The steps between a grid's times, which are in UTC."""

import numpy as np
import pandas as pd

from firemap.inputs.weather.rows import WHOLE_DAY_H

HOUR = np.timedelta64(1, "h")


def step_hours(times: pd.DatetimeIndex) -> np.ndarray:
    """The step at each time, of at most a day."""
    gaps = np.diff(times.to_numpy()) / HOUR
    if not len(gaps):
        return np.full(len(times), float(WHOLE_DAY_H))
    gap_before = np.r_[gaps[:1], gaps]
    gap_after = np.r_[gaps, gaps[-1:]]
    return np.minimum(gap_before, gap_after).clip(max=WHOLE_DAY_H)


def is_daily(times: pd.DatetimeIndex) -> bool:
    return bool(step_hours(times).min() >= WHOLE_DAY_H)


def hours_covered(times: pd.DatetimeIndex) -> np.ndarray:
    """Since the time before, where no time is missing. A file may have a few hours of each day, unevenly apart."""
    steps = step_hours(times)
    if len(times) < 2 or times[-1] - times[0] < pd.Timedelta(days=1):
        return steps
    hours = hours_into_utc_day(times)
    daily_hours = np.unique(hours)
    gaps = np.diff(daily_hours, prepend=daily_hours[-1] - WHOLE_DAY_H)
    return np.maximum(steps, gaps[np.searchsorted(daily_hours, hours)])


def hours_into_utc_day(times: pd.DatetimeIndex) -> np.ndarray:
    """Midnight ends its day, and so is 24."""
    hours = (times - times.normalize()).to_numpy() / HOUR
    return np.where(hours == 0, WHOLE_DAY_H, hours)


def starts_utc_day(times: pd.DatetimeIndex, steps: np.ndarray) -> np.ndarray:
    """Whether each time is the first after midnight."""
    return hours_into_utc_day(times) <= steps + 1e-6
