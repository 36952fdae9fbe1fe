"""Uncertainty from resampling whole weeks, since cell-days within a week move together."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
LEVEL = 0.95
# A difference that lies in one or two weeks is missing from many resamples. Their t is infinite, but for rounding.
LARGEST_T = 1e4


class Estimate(NamedTuple):
    value: np.ndarray
    margin: np.ndarray  # the 95% interval is value ± margin
    p_value: np.ndarray  # against a true value of 0


@lru_cache(maxsize=16)
def week_weights(weeks: int) -> np.ndarray:
    """Resamples x weeks: how often each week is drawn. The same every time, so that pages and exports agree."""
    return np.random.default_rng(weeks).multinomial(weeks, np.full(weeks, 1 / weeks), RESAMPLES).astype(float)


def ratio(top: np.ndarray, bottom: np.ndarray) -> Estimate:
    """Σ top / Σ bottom for each column of weeks x columns, by the symmetric bootstrap-t.

    A few busy weeks carry most of a score, and plain percentiles would then give too short an interval.
    """
    weights, top, bottom = week_weights(len(top)), top / bottom.sum(), bottom[:, None] / bottom.sum()
    value = top.sum(axis=0)
    residual = top - value * bottom
    error = np.sqrt((residual**2).sum(axis=0))
    with np.errstate(invalid="ignore", divide="ignore"):
        shift = weights @ residual / (weights @ bottom)
        squares = weights @ residual**2 - 2 * shift * (weights @ (residual * bottom)) + shift**2 * (weights @ bottom**2)
        t = np.sort(np.nan_to_num(np.abs(weights @ residual) / np.sqrt(np.maximum(squares, 0))), axis=0)
        observed = np.nan_to_num(np.abs(value) / error)
    critical_t = t[round(LEVEL * RESAMPLES)]
    is_bounded = critical_t < LARGEST_T
    margin = np.where(is_bounded, critical_t, np.nan) * error
    return Estimate(value, margin, np.where(is_bounded, (t >= observed).mean(axis=0), np.nan))
