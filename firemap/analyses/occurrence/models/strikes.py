"""Boosted trees that correct a model of lightning fires, given the strikes that have been observed.

A strike may smoulder for weeks before its fire is found, so old strikes count, and also when the latest days' are
not yet known. `age` is the number of those days.
"""

import numpy as np
from scipy import ndimage, signal

from firemap.numerics import boosting

Arrays = dict[str, np.ndarray]

OLDEST = 3
WEATHER = ("ffmc", "dmc", "temp", "rain", "recent_rain", "long_rain")
HALF_LIVES = (2, 10)
ROWS_PER_FIRE, MOST_ROWS = 30, 200_000
TREES = 200
SETTINGS = {"learning_rate": 0.06, "num_leaves": 10, "min_sum_hessian_in_leaf": 5, "lambda_l2": 10}


def memories(strikes: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """From days x cells of strikes, what is known at each day's end: in the cell, and then around it."""
    image = np.zeros((len(strikes), *mask.shape), np.float32)
    image[:, mask] = strikes
    found = []
    for own in (strikes, ndimage.uniform_filter(image, (1, 3, 3), mode="constant")[:, mask].round(3)):
        before = np.vstack([0 * own[:1], own[:-1]])
        found += [own, before, *(signal.lfilter([1], [1, -(0.5 ** (1 / days))], own, axis=0) for days in HALF_LIVES)]
    return np.array(found, np.float32)


def inputs(
    base: np.ndarray, memory: np.ndarray, weather: list[np.ndarray], day: np.ndarray, cell: np.ndarray, age: np.ndarray
) -> np.ndarray:
    """Predictors x rows. The first is the logit of the `base` model."""
    chance, seen = base[day, cell], memory[:, day - age, cell] * (day >= age)
    rows = [np.log(chance / (1 - chance)), age, *seen, *(own[day, cell] for own in weather)]
    return np.nan_to_num(np.array(rows, np.float32))


def sampling(base: np.ndarray, memory: np.ndarray) -> np.ndarray:
    """How much each row without fire is worth learning from."""
    return base * (1 + 3 * np.sqrt(memory[-2])) + base.mean() / 4


def fit(predictors: np.ndarray, fire: np.ndarray, kept: np.ndarray, seed: int) -> Arrays:
    """`kept` is the chance that each row had of being in the sample, had it been without fire."""
    booster = boosting.grow(predictors.T, fire, predictors[0] - np.log(kept), SETTINGS | {"seed": seed}, TREES)
    return boosting.as_arrays(booster, np.zeros(len(predictors), int))


def predict(arrays: Arrays, predictors: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-(predictors[0] + boosting.logit(arrays, predictors, False)[0])))
