"""A fire season, and which seasons to train and test on."""

import calendar
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError

IN_SEASON, LONGEST_MONTHS = 0.98, 9  # a longer season is the whole year
STRAY_SHARE, TEST_SHARE, MOST_TEST_SEASONS = 0.05, 0.25, 5


def _months(dates: pd.DatetimeIndex) -> tuple[int, int]:
    """The first month, from 0, and the number of the fewest that hold nearly all these fires."""
    shares = np.bincount(dates.month - 1, minlength=12) / len(dates)
    for length in range(2, LONGEST_MONTHS + 1):
        held = [np.roll(shares, -first)[:length].sum() for first in range(12)]
        if max(held) >= IN_SEASON:
            return int(np.argmax(held)), length
    # A year that turns at the height of the fires would cut each season in two.
    return (6 if shares[[11, 0, 1]].sum() > 0.4 else 0), 12


def season_of(dates: pd.DatetimeIndex, first: int) -> np.ndarray:
    return (dates.year - (dates.month - 1 < first)).to_numpy()


def infer(fires: pd.DatetimeIndex, weather: pd.DatetimeIndex | None) -> dict[str, Any]:
    """The study's `[period]`. The later fires, which will be the test, have no say in the season."""
    period = _split(fires, weather, *_months(fires.sort_values()[: len(fires) // 2 + 1]))
    training = season_of(fires, int(period["season"][0][:2]) - 1)
    return _split(fires, weather, *_months(fires[(training >= period["train"][0]) & (training <= period["train"][1])]))


def season_in(fires: pd.DatetimeIndex, train: tuple[int, int]) -> dict[str, Any]:
    """The `season` of the fires in these years, if there are any."""
    training = fires[(fires.year >= train[0]) & (fires.year <= train[1])]
    return {"season": _ends(*_months(training))} if len(training) else {}


def span(what: str, dates: pd.Series | pd.DatetimeIndex) -> str:
    return f"The {what} run from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"


def _ends(first: int, length: int) -> list[str]:
    last = (first + length - 1) % 12 + 1
    return [f"{first + 1:02}-01", f"{last:02}-{calendar.monthrange(2001, last)[1]}"]


def _split(fires: pd.DatetimeIndex, weather: pd.DatetimeIndex | None, first: int, length: int) -> dict[str, Any]:
    def counts(dates: pd.DatetimeIndex) -> pd.Series:
        return pd.Series(season_of(dates[(dates.month - 1 - first) % 12 < length], first)).value_counts().sort_index()

    by_season = counts(fires)
    years = by_season.index[by_season >= STRAY_SHARE * np.median(by_season.repeat(by_season))]
    spans = span("fires", fires)
    if weather is not None:
        days = counts(weather.unique())
        years = years[days.reindex(years, fill_value=0) >= np.where(years == years.max(), 14, 15 * length)]
        spans += f", and the weather from {weather.min():%Y-%m-%d} to {weather.max():%Y-%m-%d}"
    # Seasons that lie years before or after the rest would only add empty ones.
    years = max(
        np.split(years.to_numpy(), np.flatnonzero(np.diff(years) > 3) + 1), key=lambda own: by_season[own].sum()
    )
    if len(years) < 2:
        raise InputError(f"A study needs two seasons with records: one to learn from, and one to test on. {spans}.")
    tested = int(np.clip(round(TEST_SHARE * len(years)), 1, MOST_TEST_SEASONS))
    return {
        "season": _ends(first, length),
        "train": [int(years[0]), int(years[-tested - 1])],
        "test": [int(years[-tested]), int(years[-1])],
    }
