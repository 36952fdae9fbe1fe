"""A day's number of fires N as a negative binomial, with mean μ, dispersion φ and variance μ + φμ²."""

import numpy as np
from scipy import special

LOW_LEVEL = 0.05
HIGH_LEVEL = 0.95
# By Cantelli's inequality, a 95th percentile lies within √19 standard deviations of the mean.
MOST_DEVIATIONS = 4.4
SMALLEST_DIVISOR = 1e-200
DISPERSION_LIMITS = (2.0**-12, 2.0**12)
MANTISSA_STEPS = 16


def chance_of_more(count: np.ndarray | int, expected: np.ndarray, dispersion: np.ndarray) -> np.ndarray:
    """P(N > count) = I_q(count + 1, 1/φ), where q = φμ / (1 + φμ) and I is the regularised incomplete beta function.

    >>> float(chance_of_more(0, np.array(3.0), np.array(1.0)))  # with φ = 1 this is μ / (1 + μ)
    0.75
    """
    excess_variance = np.asarray(expected, float) * dispersion  # as a share of the mean
    shape = 1 / np.asarray(dispersion, float)
    return special.betainc(np.add(count, 1), shape, excess_variance / (1 + excess_variance))


def count_range(expected: np.ndarray, dispersion: np.ndarray) -> np.ndarray:
    """The 5th and 95th percentiles of N, along a new first axis. Quick where the dispersion takes few values.

    >>> low, high = count_range(np.array([3.0, 20.0]), np.array([1.0, 0.125]))
    >>> low.tolist(), high.tolist()
    ([0.0, 8.0], [10.0, 35.0])
    """
    is_known = ~np.isnan(expected + dispersion)
    means = expected[is_known]
    distinct_dispersions, group = np.unique(dispersion[is_known], return_inverse=True)
    rows_by_group = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group)))

    known_limits = np.empty((2, len(means)))
    for shared_dispersion, rows in zip(distinct_dispersions.tolist(), rows_by_group, strict=False):
        known_limits[:, rows] = [
            _percentile(means[rows], shared_dispersion, level) for level in (LOW_LEVEL, HIGH_LEVEL)
        ]

    limits = np.full((2, *expected.shape), np.nan)
    limits[:, is_known] = known_limits
    return limits


def _percentile(means: np.ndarray, dispersion: float, level: float) -> np.ndarray:
    """This finds the mean at which each count stops being the percentile: one inversion a count, and not a day."""
    largest_mean = means.max()
    largest_deviation = np.sqrt(largest_mean + dispersion * largest_mean**2)
    counts = np.arange(largest_mean + MOST_DEVIATIONS * largest_deviation + 1)
    # P(N ≤ count) = I_p(1/φ, count + 1), where p = 1 / (1 + φμ).
    p = np.maximum(special.betaincinv(1 / dispersion, counts + 1, level), SMALLEST_DIVISOR)
    last_means = (1 / p - 1) / dispersion
    return np.searchsorted(last_means, means)


def interval_score(observed: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The score of a 90% range, in fires (Gneiting and Raftery 2007, eq. 43, with α = 0.1). Lower is better.

        (high - low) + 2/α · max(low - observed, 0) + 2/α · max(observed - high, 0)

    >>> interval_score(np.array([3, 7]), np.array([1, 1]), np.array([5, 5])).tolist()
    [4.0, 44.0]
    """
    missed_by = np.maximum(low - observed, 0) + np.maximum(observed - high, 0)
    return high - low + missed_by / LOW_LEVEL


def stepped(dispersion: np.ndarray) -> np.ndarray:
    """Rounded to within 6%, which hardly moves a range, so that there are few values to work out and to store.

    >>> stepped(np.array([0.49, 0.51, 3.1])).tolist()
    [0.5, 0.5, 3.0]
    """
    mantissa, exponent = np.frexp(dispersion.clip(*DISPERSION_LIMITS))
    return np.ldexp((mantissa * MANTISSA_STEPS).round() / MANTISSA_STEPS, exponent)
