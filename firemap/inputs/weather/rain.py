"""Rain: whether it is a running total, and which day's noon it belongs to."""

import numpy as np
import pandas as pd

from firemap.inputs.weather.rows import PLACE

HOURS_NEEDED = 20  # of a day's 24, for its rain to count
# A total that is split about evenly by noon keeps its own date. It moves on if under this many hours lie before noon.
FEWEST_HOURS_BEFORE_NOON = 8
LONGEST_ACCUMULATION_DAYS = 7
NOISE_MM = 0.005  # of packing a grid's values into two bytes
DRIZZLE_MM = 0.1
LONG_WET_STEPS = 24


def days_later(end_h: float) -> int:
    """How many days after its date a 24-hour total counts, if it ends `end_h` hours after that date's local midnight.

    >>> days_later(24), days_later(24 + 8), days_later(8)  # a calendar day; to 08:00 the next day; to 08:00 that day
    (0, 1, 0)
    """
    return int((end_h - 12 + FEWEST_HOURS_BEFORE_NOON - 1e-6) // 24)


def noon_day(ends: np.ndarray, step_minutes: np.ndarray) -> np.ndarray:
    """The date whose noon closes the 24 hours that most of each interval lies in. `ends` are local standard times."""
    middle = ends.astype("M8[m]").astype(np.int64) - step_minutes / 2
    return ((middle - 12 * 60 - 1) // (24 * 60) + 1).astype(np.int64).astype("M8[D]")


def is_running_total(before: np.ndarray, after: np.ndarray, hour: np.ndarray, midnights: set[int]) -> bool | None:
    """From successive values in mm, and the hour of each later one. None if both readings fit.

    What an hour's rain gains it loses again, at any hour. A total stays level between showers, and falls only when it
    starts again: at one hour of the day, or very seldom. `midnights` are the hours at which a day usually starts.
    """
    known = ~np.isnan(before + after)
    before, after, hour = before[known], after[known], hour[known]
    change = after - before
    rises = change > NOISE_MM
    falls = change < -NOISE_MM
    wet = before > DRIZZLE_MM
    if not wet.any():
        return False
    if not (rises | falls).any():
        return bool(before.mean() >= 2 and len(before) >= LONG_WET_STEPS)  # it cannot pour that evenly

    lost_by_hour = np.bincount(hour[falls], -change[falls], 24)
    lost = lost_by_hour.sum()
    if before[wet].sum() > 2 * LONG_WET_STEPS * lost and wet.sum() >= LONG_WET_STEPS:  # it holds its rain for days
        return True
    restart_hour = int(lost_by_hour.argmax())
    at_restart = np.isin(hour, [(restart_hour + step) % 24 for step in (-1, 0, 1)])  # clocks change in summer
    restarts = falls & at_restart & (after < before / 2)
    if -change[restarts].sum() < 0.9 * lost:
        return False

    level = wet & ~rises & ~falls
    stays_level = level.sum() >= 0.3 * wet.sum()
    builds_up = (wet & rises).any()
    restarts_at_midnight = restarts.any() and restart_hour in midnights
    if wet.sum() >= LONG_WET_STEPS and sum(map(bool, (stays_level, builds_up, restarts_at_midnight))) >= 2:
        return True
    if (builds_up and level.sum() >= 6) or (restarts_at_midnight and (builds_up or stays_level)):
        return None
    return False


def rises(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The rain between successive values of a total that starts again from 0 now and then."""
    return np.where(after < before / 2, after, np.maximum(after - before, 0))


def spread_accumulations(table: pd.DataFrame, unread: np.ndarray, accumulated: np.ndarray) -> pd.DataFrame:
    """A gauge that was not read for some days holds their sum. Each of those days gets an even share of it.

    `unread` marks the rows whose rain is unknown, and `accumulated` those whose rain includes the unread days before.
    """
    table = table.assign(rain=table["rain"].mask(unread), accumulated=accumulated)
    table = table.sort_values([*PLACE, "date"], kind="stable")
    earlier = table.groupby(PLACE)[["date", "rain"]].shift()
    follows_unread_day = (table["date"] - earlier["date"] == pd.Timedelta(days=1)) & earlier["rain"].isna()
    spell = table.groupby((~follows_unread_day).cumsum())
    days = spell["date"].transform("size")
    is_sum = spell["accumulated"].transform("last")
    share = (spell["rain"].transform("last") / days).where(days <= LONGEST_ACCUMULATION_DAYS)
    return (
        table.assign(rain=table["rain"].mask(is_sum, share.round(2)), rain_hours=np.where(is_sum, 0.0, 24.0))
        .drop(columns="accumulated")
        .sort_index()
    )
