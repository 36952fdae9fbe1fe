"""Rain through the day that is not each row's own: a running total, or the sum of the last 24 hours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.inputs.weather.rain import DRIZZLE_MM, NOISE_MM, noon_day, rises
from firemap.inputs.weather.rows import series_keys

# Telling a running total from each row's own rain
LONG_WET_STEPS = 24
LONG_LEVEL_STEPS = 12
DOUBTFUL_LEVEL_STEPS = 6
STEADY_RAIN_MM = 2  # in each step: it cannot rain so hard for long without a change
HEAVY_MM = 3  # in one step: no rain keeps to exactly such a rate for long
LEAST_SHARE_LOST_AT_RESTART = 0.9
LEAST_LEVEL_SHARE = 0.3  # of the wet steps
# Telling the sum of the last 24 hours
LEAST_TELLING_MM = 1
LEAST_SHARE_GAINED_DAY_BEFORE = 0.3  # of what the values lose
LEAST_SHARE_KEPT = 0.8  # of the last 24 hours' gains
MOST_EARLY_LOSSES = 0.05  # as a share of the wet rows
# Reading a total
LONGEST_DROPOUT_ROWS = 6
LEAST_DROPOUT_MM = 5
LEAST_SPIKE_MM = 1
JITTER_MM = 0.25  # of a weighing gauge
HEAVIEST_STEP_MM = 30  # a total that regains more in one step had not started again
LONGEST_SHARED_GAP = pd.Timedelta(hours=6)
LONGEST_STEP = 1.5  # as a multiple of the usual one, before a row counts as missing


@dataclass
class _Steps:
    """Pairs of successive values in mm, with the time of each later one."""

    before: np.ndarray
    after: np.ndarray
    times: np.ndarray

    def __post_init__(self) -> None:
        self.change = self.after - self.before
        self.gains = self.change > NOISE_MM
        self.falls = self.change < -NOISE_MM
        self.wet = self.before > DRIZZLE_MM
        self.level = self.wet & ~self.gains & ~self.falls

    def count(self, chosen: np.ndarray) -> int:
        """One storm at many stations is still one storm."""
        return len(np.unique(self.times[chosen]))

    @cached_property
    def hour(self) -> np.ndarray:
        return self.times.astype("M8[h]").astype(np.int64) % 24

    def lost_by_hour(self) -> np.ndarray:
        return np.bincount(self.hour[self.falls], weights=-self.change[self.falls], minlength=24)

    def restarts_at(self, hour: int) -> np.ndarray:
        hours = [(hour + shift) % 24 for shift in (-1, 0, 1)]  # clocks change in summer
        return self.falls & np.isin(self.hour, hours) & (self.after < self.before / 2)

    def pours_evenly(self) -> bool:
        heavy = self.before >= HEAVY_MM
        return self.count(self.level & heavy) >= LONG_LEVEL_STEPS and self.level[heavy].mean() >= 0.5


def is_running_total(before: np.ndarray, after: np.ndarray, times: np.ndarray, midnights: set[int]) -> bool | None:
    """From successive values in mm, and the time of each later one. None if both readings fit.

    What an hour's rain gains it loses again, at any hour. A total stays level between showers, and falls only when it
    starts again: at one hour of the day, or very seldom. `midnights` are the hours at which a day usually starts.
    """
    known = ~np.isnan(before + after)
    steps = _Steps(before[known], after[known], times[known])
    if not steps.wet.any():
        return False
    if not (steps.gains | steps.falls).any():
        return bool(steps.before.mean() >= STEADY_RAIN_MM and len(steps.before) >= LONG_WET_STEPS)

    lost_by_hour = steps.lost_by_hour()
    lost = lost_by_hour.sum()
    is_long_wet = steps.count(steps.wet) >= LONG_WET_STEPS
    holds_rain_for_days = steps.before[steps.wet].sum() > 2 * LONG_WET_STEPS * lost
    if holds_rain_for_days and is_long_wet:
        return True

    restart_hour = int(lost_by_hour.argmax())
    restarts = steps.restarts_at(restart_hour)
    if -steps.change[restarts].sum() < LEAST_SHARE_LOST_AT_RESTART * lost:
        return None if steps.pours_evenly() else False

    stays_level = steps.level.sum() >= LEAST_LEVEL_SHARE * steps.wet.sum()
    builds_up = (steps.wet & steps.gains).any()
    restarts_at_midnight = restarts.any() and restart_hour in midnights
    signs = sum(1 for sign in (stays_level, builds_up, restarts_at_midnight) if sign)
    if steps.pours_evenly() or (signs >= 2 and is_long_wet and steps.count(restarts) >= 2):
        return True

    ends_abruptly = restarts.any() and stays_level  # at its height, as a shower seldom does
    if builds_up and (steps.level.sum() >= DOUBTFUL_LEVEL_STEPS or ends_abruptly):
        return None
    if restarts_at_midnight and (builds_up or stays_level):
        return None
    return False


def is_rolling_day(table: pd.DataFrame) -> bool:
    """A sum of the last 24 hours keeps each gain for a day, and then loses it. `table` is in order of time."""
    station = table.groupby(series_keys(table)).ngroup()
    change = table["rain"].groupby(station).diff()
    change.index = pd.MultiIndex.from_arrays([station, table["time"]])
    a_day_earlier = pd.MultiIndex.from_arrays([station, table["time"] - pd.Timedelta(days=1)])
    change_day_before = change.reindex(a_day_earlier).to_numpy()

    falls = (change.to_numpy() < -JITTER_MM) & ~np.isnan(change_day_before)
    lost = -change.to_numpy()[falls]
    gained_day_before = np.minimum(lost, change_day_before[falls].clip(min=0))
    if lost.sum() < LEAST_TELLING_MM or gained_day_before.sum() < LEAST_SHARE_GAINED_DAY_BEFORE * lost.sum():
        return False
    holds_rain_for_days = table["rain"].sum() > 5 * LONG_WET_STEPS * change.abs().sum()
    if holds_rain_for_days:
        return False

    gains = pd.Series(change.clip(lower=0).fillna(0).to_numpy(), table["time"])
    recent_gains = gains.groupby(station.to_numpy()).rolling("24h").sum().to_numpy()
    is_wet = recent_gains > LEAST_TELLING_MM
    is_lost_early = table["rain"].to_numpy() < LEAST_SHARE_KEPT * recent_gains
    return bool(is_wet.any() and is_lost_early[is_wet].mean() < MOST_EARLY_LOSSES)


def without_glitches(table: pd.DataFrame, restart_hours: set[int]) -> pd.Series:
    """A total's values, but for those of a dropout or a spike, after which it goes on from where it was."""
    known = table[table["rain"].notna()]
    total = known["rain"]
    by_station = total.groupby(known.groupby(series_keys(known)).ngroup())
    before = by_station.shift()
    following = by_station.shift(-1)
    may_restart = known["time"].dt.hour.isin(restart_hours)
    may_restart_next = may_restart.shift(-1, fill_value=False)
    is_spike = (before > DRIZZLE_MM) & (following >= before) & (total > following + LEAST_SPIKE_MM) & ~may_restart_next

    is_in_dropout = pd.Series(False, total.index)
    stays_low = total < before / 2
    for length in range(1, LONGEST_DROPOUT_ROWS + 1):
        afterwards = by_station.shift(-length)
        is_no_restart = ~may_restart | (before > HEAVIEST_STEP_MM) | (afterwards == before)
        starts_dropout = stays_low & (afterwards >= before - DRIZZLE_MM) & is_no_restart
        for row in range(length):
            is_in_dropout |= starts_dropout.shift(row, fill_value=False)
        stays_low &= afterwards < before / 2
    return total.mask(is_spike | is_in_dropout).reindex(table.index)


def usual_restart_hours(table: pd.DataFrame, midnights: set[int]) -> set[int]:
    """With the hour at which the total most often falls, if it does so on several days."""
    falls = table["rain"] < table.groupby(series_keys(table))["rain"].shift() / 2
    days_by_hour = table["time"][falls].drop_duplicates().dt.hour.value_counts()
    is_usual = days_by_hour >= max(2, days_by_hour.sum() / 4)
    return midnights | set(days_by_hour[is_usual].index)


def amounts(table: pd.DataFrame) -> pd.Series:
    """Each row's own rain, from a running total. What fell during a few blank rows is shared among them."""
    station = table.groupby(series_keys(table)).ngroup()

    def last_before(column: pd.Series) -> pd.Series:
        return column.groupby(station).ffill().groupby(station).shift()

    def next_known(column: pd.Series) -> pd.Series:
        return column.groupby(station).bfill()

    highest = table["rain"].groupby(station).rolling(LONG_WET_STEPS, min_periods=1).max().droplevel(0)
    is_jitter = (table["rain"] > LEAST_TELLING_MM) & (highest - table["rain"] <= JITTER_MM)
    total = table["rain"].mask(is_jitter, highest)

    read_at = table["time"].where(table["rain"].notna())
    start = last_before(read_at)
    end = next_known(read_at)
    rise = rises(last_before(total).to_numpy(), next_known(total).to_numpy())
    shared = rise * table["time"].groupby(station).diff() / (end - start)

    minutes = table["step"].to_numpy()
    longest_step = (LONGEST_STEP * minutes).astype("m8[m]")
    is_short = end - start <= np.maximum(LONGEST_SHARED_GAP.to_timedelta64(), longest_step)
    # After a long gap, only the day of the rain can be known, and only if the gap lies within one.
    is_in_one_day = noon_day(start.to_numpy(), -minutes) == noon_day(end.to_numpy(), minutes)
    return shared.where(is_short | is_in_one_day)
