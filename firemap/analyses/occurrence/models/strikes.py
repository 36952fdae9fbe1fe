"""Boosted trees that correct a model of lightning fires, given the strikes that have been observed.

A strike may smoulder for weeks before its fire is found, so old strikes count, and also when the latest days' are
not yet known. A row's `age` is the number of those days.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from firemap.numerics import boosting
from firemap.numerics.boosting import BoostedTrees

OLDEST_AGE = 3  # days
WEATHER = ("ffmc", "dmc", "temp", "rain", "recent_rain", "long_rain")
SHORT_HALF_LIFE_DAYS = 2
LONG_HALF_LIFE_DAYS = 10
QUIET_ROWS_A_FIRE = 30
MOST_ROWS = 200_000
TREES = 200
TREE_SETTINGS = {"learning_rate": 0.06, "num_leaves": 10, "min_sum_hessian_in_leaf": 5, "lambda_l2": 10}
BASE_LOGIT = 0  # its place among the predictors

# A row without fire is sampled more often after strikes, and sometimes wherever it is.
WEIGHT_OF_STRIKES = 3
SHARE_SAMPLED_EVENLY = 0.25


class StrikeMemory(NamedTuple):
    """Days x cells of strikes, as known at each day's end."""

    today: np.ndarray
    yesterday: np.ndarray
    short_run: np.ndarray  # fading sums
    long_run: np.ndarray


def _memory(strikes: np.ndarray) -> StrikeMemory:
    def fading_sum(half_life_days: float) -> np.ndarray:
        kept_a_day = 0.5 ** (1 / half_life_days)
        return signal.lfilter([1], [1, -kept_a_day], strikes, axis=0).astype(np.float32)

    yesterday = np.vstack([np.zeros_like(strikes[:1]), strikes[:-1]])
    return StrikeMemory(strikes, yesterday, fading_sum(SHORT_HALF_LIFE_DAYS), fading_sum(LONG_HALF_LIFE_DAYS))


def memories(strikes: np.ndarray, mask: np.ndarray) -> tuple[StrikeMemory, StrikeMemory]:
    """From days x cells of strikes: in each cell, and as the mean of it and its eight neighbours."""
    image = np.zeros((len(strikes), *mask.shape), np.float32)
    image[:, mask] = strikes
    around = ndimage.uniform_filter(image, (1, 3, 3), mode="constant")[:, mask].round(3)
    return _memory(strikes), _memory(around)


@dataclass(frozen=True)
class StrikeInputs:
    """One season's, each as days x cells."""

    base_probability: np.ndarray
    in_cell: StrikeMemory
    around: StrikeMemory
    weather: list[np.ndarray]

    def predictors(self, day: np.ndarray, cell: np.ndarray, age: np.ndarray) -> np.ndarray:
        """Predictors x rows. No strike is known from before the season."""
        probability = self.base_probability[day, cell]
        base_logit = np.log(probability / (1 - probability))
        last_known_day = day - age
        strikes = [np.where(day >= age, table[last_known_day, cell], 0) for table in (*self.in_cell, *self.around)]
        weather = [field[day, cell] for field in self.weather]
        return np.nan_to_num(np.array([base_logit, age, *strikes, *weather], np.float32))

    def sampling_weight(self) -> np.ndarray:
        """How much each row without fire is worth learning from."""
        after_strikes = 1 + WEIGHT_OF_STRIKES * np.sqrt(self.around.short_run)
        return self.base_probability * after_strikes + self.base_probability.mean() * SHARE_SAMPLED_EVENLY


def fit(predictors: np.ndarray, fire: np.ndarray, sampling_chance: np.ndarray, seed: int) -> BoostedTrees:
    """`sampling_chance` is the chance that each row had of being in the sample, had it been without fire."""
    start = predictors[BASE_LOGIT] - np.log(sampling_chance)
    booster = boosting.grow(predictors.T, fire, start, TREE_SETTINGS | {"seed": seed}, TREES)
    return BoostedTrees.from_booster(booster)


def predict(trees: BoostedTrees, predictors: np.ndarray) -> np.ndarray:
    logit = predictors[BASE_LOGIT] + trees.apply(predictors).logit
    return 1 / (1 + np.exp(-logit))
