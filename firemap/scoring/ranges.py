"""A day's number of fires as a negative binomial, with variance μ + dispersion·μ²."""

import numpy as np
from scipy import special

RANGE = (0.05, 0.95)


def chance_of_more(count: np.ndarray | int, expected: np.ndarray, dispersion: np.ndarray) -> np.ndarray:
    """The chance of more than `count` fires."""
    excess = np.asarray(expected, float) * dispersion
    return special.betainc(np.add(count, 1), 1 / np.asarray(dispersion, float), excess / (1 + excess))


def count_range(expected: np.ndarray, dispersion: np.ndarray) -> np.ndarray:
    """The 5th and 95th percentiles, along a new first axis. Quick where the dispersion takes few values."""
    limits, known = np.full((2, *expected.shape), np.nan), ~np.isnan(expected + dispersion)
    means, (values, group) = expected[known], np.unique(dispersion[known], return_inverse=True)
    found, order = np.empty((2, len(means))), np.argsort(group, kind="stable")
    for value, rows in zip(values.tolist(), np.split(order, np.cumsum(np.bincount(group))), strict=False):
        most = means[rows].max()
        # By Cantelli's inequality the 95th percentile lies within 4.4 deviations of the mean.
        counts = np.arange(most + 4.4 * np.sqrt(most + value * most**2) + 1)
        for own, level in zip(found, RANGE, strict=True):
            # The mean at which each count stops being the percentile: one inversion per count, not per day.
            steps = (1 / np.maximum(special.betaincinv(1 / value, counts + 1, level), 1e-200) - 1) / value
            own[rows] = np.searchsorted(steps, means[rows])
    limits[:, known] = found
    return limits


def interval_score(observed: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A range's width, plus 20 for each fire by which it missed (Gneiting and Raftery 2007). Lower is better.

    >>> interval_score(np.array([3, 7]), np.array([1, 1]), np.array([5, 5])).tolist()
    [4.0, 44.0]
    """
    return high - low + (np.maximum(low - observed, 0) + np.maximum(observed - high, 0)) / RANGE[0]


def stepped(dispersion: np.ndarray) -> np.ndarray:
    """Rounded to within 6%, which hardly moves a range, so that there are few values to work out and to store."""
    digits, power = np.frexp(dispersion.clip(2.0**-12, 2.0**12))
    return np.ldexp((digits * 16).round() / 16, power)
