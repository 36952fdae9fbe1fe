"""The days of a study, season by season."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firemap.study import Period

DAY = np.timedelta64(1, "D")


def _month_day(text: str) -> tuple[int, int]:
    month, day = text.split("-")
    return int(month), int(day)


@dataclass(frozen=True)
class Calendar:
    """Every in-season day from the study's first season to its last. A season bears its first year."""

    period: Period
    following: tuple[int, int] | None = None  # for forecasts: these seasons instead, none of them for training

    def days_of(self, season: int) -> np.ndarray:
        start, end = map(_month_day, self.period.season)
        end_year = season + (end < start)
        first = np.datetime64(dt.date(season, start[0], 1)) + (start[1] - 1) * DAY
        # A season that ends with February ends with it in every year.
        if end >= (2, 28) and end[0] == 2 and start != (2, 29):
            return np.arange(first, np.datetime64(dt.date(end_year, 3, 1)))
        return np.arange(first, np.datetime64(dt.date(end_year, *end)) + DAY)

    @cached_property
    def seasons(self) -> list[int]:
        years = self.following or (*self.period.train, *self.period.test)
        return list(range(min(years), max(years) + 1))

    @cached_property
    def train(self) -> list[int]:
        return [] if self.following else list(range(self.period.train[0], self.period.train[1] + 1))

    @cached_property
    def test(self) -> list[int]:
        return self.seasons if self.following else list(range(self.period.test[0], self.period.test[1] + 1))

    @cached_property
    def year_round(self) -> bool:
        return bool(self.days_of(2001)[-1] + DAY == self.days_of(2002)[0])

    @cached_property
    def used(self) -> list[int]:
        return sorted(self.train + self.test)

    @cached_property
    def dates(self) -> np.ndarray:
        """The days of the training and test seasons."""
        return np.concatenate([self.days_of(season) for season in self.used])

    @cached_property
    def season(self) -> np.ndarray:
        """The season of each of `dates`."""
        return np.concatenate([np.full(len(self.days_of(season)), season) for season in self.used])

    @cached_property
    def day_of_season(self) -> np.ndarray:
        return np.concatenate([np.arange(len(self.days_of(season))) for season in self.used])

    @cached_property
    def is_train(self) -> np.ndarray:
        return np.isin(self.season, self.train)

    @cached_property
    def longest_season(self) -> int:
        return max(len(self.days_of(year)) for year in (2003, 2004))

    def season_from(self, date: np.datetime64) -> int:
        """The season that a date lies in, or else the next one."""
        year = int(str(date)[:4])
        return next(season for season in range(year - 1, year + 2) if self.days_of(season)[-1] >= date)

    def span(self, season: int) -> slice:
        """Where a season lies in `dates`."""
        return slice(*(int(at) for at in np.searchsorted(self.season, [season, season + 1])))

    def locate(self, dates: np.ndarray) -> np.ndarray:
        """Each date's position in `dates`, or -1."""
        dates = dates.astype("datetime64[D]")
        before, positions = self.dates[0] - DAY, np.full((self.dates[-1] - self.dates[0]) // DAY + 3, -1)
        positions[(self.dates - before) // DAY] = np.arange(len(self.dates))
        return positions.take((dates - before).view(np.int64), mode="clip")
