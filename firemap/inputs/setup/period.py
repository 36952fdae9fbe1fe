"""A fire season, and which seasons to train and test on."""

import calendar
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError

SHARE_IN_SEASON = 0.98  # of the fires
LONGEST_MONTHS = 9  # a longer season is the whole year
MOST_IN_DECEMBER_TO_FEBRUARY = 0.4  # of the fires, for a year to start in January
STRAY_SHARE = 0.05  # a season with under this share of a typical one's fires is not on record
LONGEST_GAP_YEARS = 3
FEWEST_WEATHER_DAYS_A_MONTH = 15
FEWEST_WEATHER_DAYS_OF_LAST_SEASON = 14  # which may be under way
TEST_SHARE = 0.25
MOST_TEST_SEASONS = 5
MOST_TRAINING_FIRES = 45_000
FEWEST_SEASONS_KEPT = 6


@dataclass(frozen=True)
class Months:
    """A fire season of whole months."""

    first: int  # 1 is January
    count: int

    def hold(self, dates: pd.DatetimeIndex) -> np.ndarray:
        return (dates.month - self.first) % 12 < self.count

    def as_setting(self) -> list[str]:
        """
        >>> Months(first=11, count=4).as_setting()
        ['11-01', '02-28']
        """
        last = (self.first + self.count - 2) % 12 + 1
        _, last_day = calendar.monthrange(2001, last)
        return [f"{self.first:02}-01", f"{last:02}-{last_day}"]


@dataclass(frozen=True)
class Split:
    """The first and the last season of each."""

    train: tuple[int, int]
    test: tuple[int, int]


def infer(fires: pd.DatetimeIndex, weather: pd.DatetimeIndex | None) -> dict[str, Any]:
    """The study's `[period]`. The later fires, which will be the test, have no say in the season."""
    earlier_half = fires.sort_values()[: len(fires) // 2 + 1]
    rough_months = _fire_season(earlier_half)
    first, last = _split(fires, weather, rough_months).train
    season = season_of(fires, rough_months.first)

    months = _fire_season(fires[(season >= first) & (season <= last)])
    split = _split(fires, weather, months)
    return {"season": months.as_setting(), "train": list(split.train), "test": list(split.test)}


def season_in(fires: pd.DatetimeIndex, train: tuple[int, int]) -> dict[str, Any]:
    """The `season` of the fires in these years, if there are any."""
    first, last = train
    training = fires[(fires.year >= first) & (fires.year <= last)]
    return {"season": _fire_season(training).as_setting()} if len(training) else {}


def season_of(dates: pd.DatetimeIndex, first_month: int) -> np.ndarray:
    """A season bears its first year."""
    return np.where(dates.month < first_month, dates.year - 1, dates.year)


def span(what: str, dates: pd.Series | pd.DatetimeIndex) -> str:
    return f"The {what} run from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"


def _fire_season(fires: pd.DatetimeIndex) -> Months:
    """The fewest months that hold nearly all these fires."""
    shares = np.bincount(fires.month - 1, minlength=12) / len(fires)
    for count in range(2, LONGEST_MONTHS + 1):
        share_by_start = [np.roll(shares, -start)[:count].sum() for start in range(12)]
        if max(share_by_start) >= SHARE_IN_SEASON:
            return Months(int(np.argmax(share_by_start)) + 1, count)
    # A year that turns at the height of the fires would cut each season in two, so it starts in July instead.
    in_december_to_february = shares[[11, 0, 1]].sum()
    return Months(7 if in_december_to_february > MOST_IN_DECEMBER_TO_FEBRUARY else 1, 12)


def _split(fires: pd.DatetimeIndex, weather: pd.DatetimeIndex | None, months: Months) -> Split:
    seasons = _seasons_on_record(fires, weather, months)
    if len(seasons) < 2:
        spans = span("fires", fires)
        if weather is not None:
            spans += f", and the weather from {weather.min():%Y-%m-%d} to {weather.max():%Y-%m-%d}"
        raise InputError(f"A study needs two seasons with records: one to learn from, and one to test on. {spans}.")
    test_count = int(np.clip(round(TEST_SHARE * len(seasons)), 1, MOST_TEST_SEASONS))
    train = _latest_needed(seasons[:-test_count], _count_by_season(fires, months))
    test = seasons[-test_count:]
    return Split((train[0], train[-1]), (test[0], test[-1]))


def _latest_needed(seasons: list[int], fire_counts: pd.Series) -> list[int]:
    """A build's time grows with the fires, so where they are very many, the oldest seasons are left out."""
    while len(seasons) > FEWEST_SEASONS_KEPT and fire_counts[seasons].sum() > MOST_TRAINING_FIRES:
        seasons = seasons[1:]
    return seasons


def _seasons_on_record(fires: pd.DatetimeIndex, weather: pd.DatetimeIndex | None, months: Months) -> list[int]:
    fire_counts = _count_by_season(fires, months)
    typical_count = np.median(fire_counts.repeat(fire_counts))  # of the season that a typical fire is in
    seasons = fire_counts.index[fire_counts >= STRAY_SHARE * typical_count]
    if weather is not None:
        weather_days = _count_by_season(weather.unique(), months).reindex(seasons, fill_value=0)
        days_needed = np.where(
            seasons == seasons.max(), FEWEST_WEATHER_DAYS_OF_LAST_SEASON, FEWEST_WEATHER_DAYS_A_MONTH * months.count
        )
        seasons = seasons[weather_days >= days_needed]
    # Seasons that lie years before or after the rest would only add empty ones.
    runs = np.split(seasons.to_numpy(), np.flatnonzero(np.diff(seasons) > LONGEST_GAP_YEARS) + 1)
    return max(runs, key=lambda run: fire_counts[run].sum()).tolist()


def _count_by_season(dates: pd.DatetimeIndex, months: Months) -> pd.Series:
    return pd.Series(season_of(dates[months.hold(dates)], months.first)).value_counts().sort_index()
