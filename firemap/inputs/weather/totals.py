"""Rain through the day that is not each row's own: a running total, or the sum of the last 24 hours."""

import numpy as np
import pandas as pd

from firemap.inputs.weather.rain import DRIZZLE_MM, NOISE_MM, noon_day, rises
from firemap.inputs.weather.rows import PLACE

LONG_WET_STEPS = 24
LONG_LEVEL_STEPS = 12
HEAVY_MM = 3  # in one step: no rain keeps to exactly such a rate for long
LONGEST_DROPOUT_ROWS = 6
LEAST_DROPOUT_MM = 5
JITTER_MM = 0.25  # of a weighing gauge
HEAVIEST_STEP_MM = 30  # a total that regains more in one step had not started again
LONGEST_SHARED_GAP = pd.Timedelta(hours=6)


def is_running_total(before: np.ndarray, after: np.ndarray, times: np.ndarray, midnights: set[int]) -> bool | None:
    """From successive values in mm, and the time of each later one. None if both readings fit.

    What an hour's rain gains it loses again, at any hour. A total stays level between showers, and falls only when it
    starts again: at one hour of the day, or very seldom. `midnights` are the hours at which a day usually starts.
    """
    known = ~np.isnan(before + after)
    before, after, times = before[known], after[known], times[known]
    change = after - before
    gains = change > NOISE_MM
    falls = change < -NOISE_MM
    wet = before > DRIZZLE_MM
    if not wet.any():
        return False
    if not (gains | falls).any():
        return bool(before.mean() >= 2 and len(before) >= LONG_WET_STEPS)  # it cannot pour that evenly

    def steps(rows: np.ndarray) -> int:
        """One storm at many stations is still one storm."""
        return len(np.unique(times[rows]))

    hour = times.astype("M8[h]").astype(np.int64) % 24
    lost_by_hour = np.bincount(hour[falls], -change[falls], 24)
    lost = lost_by_hour.sum()
    is_long_wet = steps(wet) >= LONG_WET_STEPS
    if before[wet].sum() > 2 * LONG_WET_STEPS * lost and is_long_wet:  # it holds its rain for days
        return True
    level = wet & ~gains & ~falls
    heavy = before >= HEAVY_MM
    pours_evenly = steps(level & heavy) >= LONG_LEVEL_STEPS and level[heavy].mean() >= 0.5
    restart_hour = int(lost_by_hour.argmax())
    at_restart = np.isin(hour, [(restart_hour + step) % 24 for step in (-1, 0, 1)])  # clocks change in summer
    restarts = falls & at_restart & (after < before / 2)
    if -change[restarts].sum() < 0.9 * lost:
        return None if pours_evenly else False

    stays_level = level.sum() >= 0.3 * wet.sum()
    builds_up = (wet & gains).any()
    restarts_at_midnight = restarts.any() and restart_hour in midnights
    signs = sum(map(bool, (stays_level, builds_up, restarts_at_midnight)))
    if pours_evenly or (signs >= 2 and is_long_wet and steps(restarts) >= 2):
        return True
    ends_abruptly = restarts.any() and stays_level  # at its height, as a shower seldom does
    if (builds_up and (level.sum() >= 6 or ends_abruptly)) or (restarts_at_midnight and (builds_up or stays_level)):
        return None
    return False


def is_rolling_day(table: pd.DataFrame) -> bool:
    """A sum of the last 24 hours keeps each gain for a day, and then loses it. `table` is in order of time."""
    station = table.groupby(PLACE).ngroup()
    change = table["rain"].groupby(station).diff()
    change.index = pd.MultiIndex.from_arrays([station, table["time"]])
    day_before = change.reindex(pd.MultiIndex.from_arrays([station, table["time"] - pd.Timedelta(days=1)])).to_numpy()
    falls = (change.to_numpy() < -JITTER_MM) & ~np.isnan(day_before)
    lost = -change.to_numpy()[falls]
    gained_then = np.minimum(lost, day_before[falls].clip(min=0))
    if lost.sum() < 1 or gained_then.sum() < 0.3 * lost.sum():
        return False
    if table["rain"].sum() > 5 * LONG_WET_STEPS * change.abs().sum():  # it holds its rain for days
        return False
    gains = pd.Series(change.clip(lower=0).fillna(0).to_numpy(), table["time"])
    recent = gains.groupby(station.to_numpy()).rolling("24h").sum().to_numpy()
    is_lost_early = table["rain"].to_numpy() < 0.8 * recent
    return bool(is_lost_early[recent > 1].mean() < 0.05) if (recent > 1).any() else False


def without_glitches(table: pd.DataFrame, restart_hours: set[int]) -> pd.Series:
    """A total's values, but for those of a dropout or a spike, after which it goes on from where it was."""
    known = table[table["rain"].notna()]
    total = known["rain"]
    by_station = total.groupby(known.groupby(PLACE).ngroup())
    before, following = by_station.shift(), by_station.shift(-1)
    may_restart = known["time"].dt.hour.isin(restart_hours)
    may_restart_next = may_restart.shift(-1, fill_value=False)
    is_glitch = (before > DRIZZLE_MM) & (following >= before) & (total > following + 1) & ~may_restart_next
    stays_low = total < before / 2
    for rows in range(1, LONGEST_DROPOUT_ROWS + 1):
        later = by_station.shift(-rows)
        is_no_restart = ~may_restart | (before > HEAVIEST_STEP_MM) | (later == before)
        starts_dropout = stays_low & (later >= before - DRIZZLE_MM) & is_no_restart
        for row in range(rows):
            is_glitch |= starts_dropout.shift(row, fill_value=False)
        stays_low &= later < before / 2
    return total.mask(is_glitch).reindex(table.index)


def usual_restart_hours(table: pd.DataFrame, midnights: set[int]) -> set[int]:
    """With the hour at which the total most often falls, if it does so on several days."""
    falls = table["rain"] < table.groupby(PLACE)["rain"].shift() / 2
    days_by_hour = table["time"][falls].drop_duplicates().dt.hour.value_counts()
    return midnights | set(days_by_hour[days_by_hour >= max(2, days_by_hour.sum() / 4)].index)


def amounts(table: pd.DataFrame) -> pd.Series:
    """Each row's own rain, from a running total. What fell during a few blank rows is shared among them."""
    station = table.groupby(PLACE).ngroup()
    read_at = table["time"].where(table["rain"].notna())

    def last_before(column: pd.Series) -> pd.Series:
        return column.groupby(station).ffill().groupby(station).shift()

    highest = table["rain"].groupby(station).rolling(LONG_WET_STEPS, min_periods=1).max().droplevel(0)
    is_jitter = (table["rain"] > 1) & (highest - table["rain"] <= JITTER_MM)
    total = table["rain"].mask(is_jitter, highest)
    start = last_before(read_at)
    end = read_at.groupby(station).bfill()
    rise = rises(last_before(total).to_numpy(), total.groupby(station).bfill().to_numpy())
    shared = rise * table["time"].groupby(station).diff() / (end - start)
    minutes = table["step"].to_numpy()
    is_short = end - start <= np.maximum(LONGEST_SHARED_GAP.to_timedelta64(), (1.5 * minutes).astype("m8[m]"))
    # After a long gap, only the day of the rain can be known, and only if the gap lies within one.
    is_in_one_day = noon_day(start.to_numpy(), -minutes) == noon_day(end.to_numpy(), minutes)
    return shared.where(is_short | is_in_one_day)
