"""Rain: which day's noon it belongs to."""

import numpy as np
import pandas as pd

from firemap.inputs.weather.rows import WHOLE_DAY_H, series_keys

HOURS_NEEDED = 20  # of a day's 24, for its rain to count
# A total that is split about evenly by noon keeps its own date. It moves on if under this many hours lie before noon.
FEWEST_HOURS_BEFORE_NOON = 8
LONGEST_ACCUMULATION_DAYS = 7
NOISE_MM = 0.005  # of packing a grid's values into two bytes
DRIZZLE_MM = 0.1


def days_later(end_h: float) -> int:
    """How many days after its date a 24-hour total counts, if it ends `end_h` hours after that date's local midnight.

    >>> days_later(24), days_later(24 + 8), days_later(8)  # a calendar day; to 08:00 the next day; to 08:00 that day
    (0, 1, 0)
    """
    hours_past_noon = end_h - 12
    return int((hours_past_noon + FEWEST_HOURS_BEFORE_NOON - 1e-6) // 24)


def noon_day(ends: np.ndarray, step_minutes: np.ndarray) -> np.ndarray:
    """The date whose noon closes the 24 hours that most of each interval lies in. `ends` are local standard times."""
    middle = ends.astype("M8[m]").astype(np.int64) - step_minutes / 2
    day_of_noon_before = (middle - 12 * 60 - 1) // (24 * 60)
    return (day_of_noon_before + 1).astype(np.int64).astype("M8[D]")


def cut_day(first: np.datetime64, step_minutes: float) -> np.datetime64 | None:
    """The day that rain from the local time `first` on begins in the middle of, if it does."""
    ends = np.array([first - np.timedelta64(int(step_minutes), "m"), first])
    day_of_step_before, day = noon_day(ends, np.full(2, step_minutes))
    return day if day == day_of_step_before else None


def rises(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The rain between successive values of a total that starts again from 0 now and then."""
    has_restarted = after < before / 2
    return np.where(has_restarted, after, np.maximum(after - before, 0))


def spread_accumulations(table: pd.DataFrame, unread: np.ndarray, accumulated: np.ndarray) -> pd.DataFrame:
    """A gauge that was not read for some days holds their sum. Each of those days gets an even share of it.

    `unread` marks the rows whose rain is unknown, and `accumulated` those whose rain includes the unread days before.
    """
    table = table.assign(rain=table["rain"].mask(unread), accumulated=accumulated)
    table = table.sort_values([*series_keys(table), "date"], kind="stable")
    earlier = table.groupby(series_keys(table))[["date", "rain"]].shift()
    follows_unread_day = (table["date"] - earlier["date"] == pd.Timedelta(days=1)) & earlier["rain"].isna()
    spell = table.groupby((~follows_unread_day).cumsum())
    days = spell["date"].transform("size")
    is_sum = spell["accumulated"].transform("last")
    share = (spell["rain"].transform("last") / days).where(days <= LONGEST_ACCUMULATION_DAYS)
    table["rain"] = table["rain"].mask(is_sum, share.round(2))
    table["rain_hours"] = np.where(is_sum, 0.0, WHOLE_DAY_H)
    return table.drop(columns="accumulated").sort_index()


def with_rain_24h(table: pd.DataFrame) -> pd.DataFrame:
    """A station's own sum of the last 24 hours, where it gives one, outranks its other rain."""
    if "rain_24h" not in table:
        return table
    has_sum = table["rain_24h"].notna()
    other = table.reindex(columns=["rain", "rain_hours"])
    return table.assign(
        rain=other["rain"].mask(has_sum, table["rain_24h"]),
        rain_hours=other["rain_hours"].mask(has_sum, WHOLE_DAY_H),
    )
