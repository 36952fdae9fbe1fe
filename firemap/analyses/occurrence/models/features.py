"""The learners' predictors as a table, and balanced samples of its rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.dataset import POSITION
from firemap.analyses.occurrence.models.history import HISTORICAL_RATE
from firemap.names import DAY_OF_SEASON


@dataclass(frozen=True)
class Features:
    """Predictors that vary by day, then those that vary only by cell. A row's number is day x cells + cell."""

    daily: np.ndarray  # predictors x days x cells
    static: np.ndarray  # predictors x cells

    @classmethod
    def of_rows(cls, table: np.ndarray) -> Self:
        """Predictors x loose rows, as the days of one cell."""
        return cls(table[:, :, None], np.empty((0, 1), table.dtype))

    @property
    def shape(self) -> tuple[int, int]:
        _, days, cells = self.daily.shape
        return days, cells

    @property
    def row_count(self) -> int:
        days, cells = self.shape
        return days * cells

    @property
    def predictor_count(self) -> int:
        return len(self.daily) + len(self.static)

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Predictors x rows."""
        _, cells = self.shape
        daily = self.daily.reshape(len(self.daily), -1).take(rows, axis=1)
        return np.concatenate([daily, self.static.take(rows % cells, axis=1)])


@dataclass(frozen=True)
class LabelledRows:
    features: Features
    fire: np.ndarray  # days x cells

    @cached_property
    def fire_rows(self) -> np.ndarray:
        return np.flatnonzero(self.fire == 1)

    @cached_property
    def quiet_rows(self) -> np.ndarray:
        """Those known to have had no fire."""
        return np.flatnonzero(self.fire == 0)

    def draw_quiet_rows(self, random: np.random.Generator, replace: bool) -> np.ndarray:
        """As many as there are fire rows."""
        count = len(self.fire_rows)
        return random.choice(self.quiet_rows, count, replace=replace or count > len(self.quiet_rows), shuffle=False)

    def balanced_sample(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """All fire rows and as many quiet ones, shuffled: predictors x rows, and whether each row had fire."""
        order = random.permutation(2 * len(self.fire_rows))
        rows = np.r_[self.fire_rows, self.draw_quiet_rows(random, replace=False)]
        return self.features.take(rows[order]), order < len(self.fire_rows)


def features_of(cube: xr.Dataset, historical_rate: np.ndarray | None) -> Features:
    """The historical rate is by day and cell in training, and by cell afterwards."""
    shape = (cube.sizes["date"], cube.sizes["cell"])
    daily = [*cube["weather"].values, np.broadcast_to(cube["day_of_season"].values[:, None], shape)]
    east, north = cube["column"].values, -cube["row"].values
    static = [*cube["static"].values, east, north]
    if historical_rate is not None and historical_rate.ndim == 2:
        daily.append(historical_rate)
    elif historical_rate is not None:
        static.insert(0, historical_rate[cube["cell"].values])  # the same place among the predictors either way
    return Features(np.array(daily, np.float32), np.array(static, np.float32))


def feature_groups(cube: xr.Dataset, with_historical_rate: bool) -> list[str]:
    """What each predictor measures. A layer's classes share a name, as do the two coordinates."""
    groups = [*map(str, cube["variable"].values), DAY_OF_SEASON]
    if with_historical_rate:
        groups.append(HISTORICAL_RATE)
    return [*groups, *map(str, cube["layer"].values), POSITION, POSITION]
