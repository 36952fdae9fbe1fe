"""What the machine-learning models share: their predictors as a table, and balanced samples of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.base import Arrays, Fit, Job, Settings
from firemap.analyses.occurrence.models.history import HISTORICAL_RATE, historical_rates
from firemap.names import DAY_OF_SEASON


@dataclass(frozen=True)
class Features:
    """Predictors that vary by day, then those that vary only by cell. A row is day x cells + cell."""

    daily: np.ndarray  # predictors x days x cells
    static: np.ndarray  # predictors x cells

    @property
    def shape(self) -> tuple[int, int]:
        return self.daily.shape[1], self.daily.shape[2]

    @property
    def width(self) -> int:
        return len(self.daily) + len(self.static)

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Predictors x rows."""
        return np.concatenate(
            [self.daily.reshape(len(self.daily), -1).take(rows, 1), self.static.take(rows % self.shape[1], 1)]
        )

    @classmethod
    def of_rows(cls, table: np.ndarray) -> "Features":
        """Loose rows, as the days of one cell."""
        return cls(table[:, :, None], np.empty((0, 1), table.dtype))


@dataclass(frozen=True)
class Training:
    features: Features
    fire: np.ndarray

    @cached_property
    def fires(self) -> np.ndarray:
        return np.flatnonzero(self.fire == 1)

    @cached_property
    def others(self) -> np.ndarray:
        return np.flatnonzero(self.fire == 0)

    def draw_others(self, random: np.random.Generator, replace: bool) -> np.ndarray:
        """As many no-fire rows as there are fire rows."""
        count = len(self.fires)
        return random.choice(self.others, count, replace=replace or count > len(self.others), shuffle=False)


def features_of(cube: xr.Dataset, rate: np.ndarray | None) -> Features:
    """`rate` is the historical rate: by day and cell in training, and by cell afterwards."""
    shape = (cube.sizes["date"], cube.sizes["cell"])
    daily = [*cube["weather"].values, np.broadcast_to(cube["day_of_season"].values[:, None], shape)]
    static = [*cube["static"].values, cube["column"].values, -cube["row"].values]
    if rate is not None and rate.ndim == 2:
        daily.append(rate)
    elif rate is not None:
        static.insert(0, rate)  # the same place among the predictors either way
    return Features(np.array(daily, np.float32), np.array(static, np.float32))


def feature_groups(cube: xr.Dataset, with_rate: bool) -> list[str]:
    """What each predictor measures. A layer's classes share a name, as do the two coordinates."""
    rate = [HISTORICAL_RATE] * with_rate
    return [
        *map(str, cube["variable"].values),
        DAY_OF_SEASON,
        *rate,
        *map(str, cube["layer"].values),
        *["position"] * 2,
    ]


@dataclass
class Learner:
    """A model that learns from balanced samples, and so must be calibrated afterwards."""

    train: Callable[[Training, Job], Arrays]
    score: Callable[[Arrays, Features], np.ndarray]
    DEFAULTS: Settings
    storable: bool = True

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit:
        if not ((fire == 1).any() and (fire == 0).any()):
            return Fit({}, ["There were not both kinds of cell-day to learn from."])
        if not job.settings["historical_rate"]:
            return Fit(self.train(Training(features_of(cube, None), fire), job))
        in_training, afterwards = historical_rates(cube, fire)
        return Fit(self.train(Training(features_of(cube, in_training), fire), job) | {"historical_rate": afterwards})

    def predict(self, arrays: Arrays, cube: xr.Dataset) -> np.ndarray:
        return self.score_features(arrays, features_of(cube, arrays.get("historical_rate")))

    def score_features(self, arrays: Arrays, features: Features) -> np.ndarray:
        # On a balanced sample, knowing nothing is a half.
        return self.score(arrays, features) if arrays else np.full(features.shape, 0.5, np.float32)
