"""The days of a study, season by season."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firemap.study import Period

DAY = np.timedelta64(1, "D")


class MonthDay(NamedTuple):
    month: int
    day: int

    @classmethod
    def read(cls, written: str) -> "MonthDay":
        month, day = written.split("-")
        return cls(int(month), int(day))


LEAP_DAY = MonthDay(2, 29)
ENDS_OF_FEBRUARY = (MonthDay(2, 28), LEAP_DAY)


def _years(first: int, last: int) -> list[int]:
    return list(range(first, last + 1))


@dataclass(frozen=True)
class Calendar:
    """Every in-season day from the study's first season to its last. A season bears its first year."""

    period: Period
    following: tuple[int, int] | None = None  # for forecasts: these seasons instead, none of them for training

    def days_of(self, season: int) -> np.ndarray:
        start, end = map(MonthDay.read, self.period.season)
        end_year = season + 1 if end < start else season
        # Counted from the first of the month, a start on 29 February is 1 March in other years.
        first = np.datetime64(dt.date(season, start.month, 1)) + (start.day - 1) * DAY
        # A season that ends with February ends with it in every year.
        if end in ENDS_OF_FEBRUARY and start != LEAP_DAY:
            return np.arange(first, np.datetime64(dt.date(end_year, 3, 1)))
        last = np.datetime64(dt.date(end_year, end.month, end.day))
        return np.arange(first, last + DAY)

    @cached_property
    def seasons(self) -> list[int]:
        """With any that lie between the training and the test seasons."""
        ends = self.following or (*self.period.train, *self.period.test)
        return _years(min(ends), max(ends))

    @cached_property
    def train(self) -> list[int]:
        return [] if self.following else _years(*self.period.train)

    @cached_property
    def test(self) -> list[int]:
        return self.seasons if self.following else _years(*self.period.test)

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
        """In days. A season of 2003 or of 2004 has the leap day, if any can."""
        return max(len(self.days_of(year)) for year in (2003, 2004))

    def season_from(self, date: np.datetime64) -> int:
        """The season that a date lies in, or else the next one."""
        year = int(str(date)[:4])
        return next(season for season in range(year - 1, year + 2) if self.days_of(season)[-1] >= date)

    def span(self, season: int) -> slice:
        """Where a season lies in `dates`."""
        start, stop = np.searchsorted(self.season, [season, season + 1])
        return slice(int(start), int(stop))

    def locate(self, dates: np.ndarray) -> np.ndarray:
        """Each date's position in `dates`, or -1."""
        dates = dates.astype("datetime64[D]")
        # The lookup table has a spare day at each end, to which all earlier and all later dates are clipped.
        day_before = self.dates[0] - DAY
        day_after = self.dates[-1] + DAY
        positions = np.full((day_after - day_before) // DAY + 1, -1)
        positions[(self.dates - day_before) // DAY] = np.arange(len(self.dates))
        return positions.take((dates - day_before).view(np.int64), mode="clip")
