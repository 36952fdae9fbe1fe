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
    random = np.random.default_rng(weeks)
    equal_chances = np.full(weeks, 1 / weeks)
    return random.multinomial(weeks, equal_chances, RESAMPLES).astype(float)


def ratio(top: np.ndarray, bottom: np.ndarray) -> Estimate:
    """R = Σ top / Σ bottom for each column of `top` (weeks x columns), by the symmetric bootstrap-t.

    R's standard error is √Σ (top - R·bottom)² / Σ bottom. The margin is that times the 95th percentile of the
    resamples' |t|. A few busy weeks carry most of a score, and plain percentiles would then give too short an interval.

    >>> saved = np.tile([[1.0], [3.0]], (10, 1))
    >>> estimate = ratio(saved, np.full(20, 10.0))
    >>> estimate.value.round(2).tolist(), estimate.margin.round(2).tolist(), estimate.p_value.tolist()
    ([0.2], [0.06], [0.0])
    """
    top_shares = top / bottom.sum()
    bottom_shares = bottom[:, None] / bottom.sum()
    value = top_shares.sum(axis=0)
    residuals = top_shares - value * bottom_shares
    standard_error = np.sqrt((residuals**2).sum(axis=0))
    with np.errstate(invalid="ignore", divide="ignore"):
        resampled_t = np.sort(_resampled_t(residuals, bottom_shares), axis=0)
        observed_t = np.nan_to_num(np.abs(value) / standard_error)

    critical_t = resampled_t[round(LEVEL * RESAMPLES)]
    is_bounded = critical_t < LARGEST_T
    margin = np.where(is_bounded, critical_t, np.nan) * standard_error
    p_value = np.where(is_bounded, (resampled_t >= observed_t).mean(axis=0), np.nan)
    return Estimate(value, margin, p_value)


def _resampled_t(residuals: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Resamples x columns: how far each resample's ratio lies from R, in that resample's standard errors."""
    weights = week_weights(len(residuals))
    summed_residuals = weights @ residuals
    shift = summed_residuals / (weights @ bottom)
    # Σ (residual - shift·bottom)², multiplied out so that no array is resamples x weeks x columns.
    squares = weights @ residuals**2 - 2 * shift * (weights @ (residuals * bottom)) + shift**2 * (weights @ bottom**2)
    return np.nan_to_num(np.abs(summed_residuals) / np.sqrt(np.maximum(squares, 0)))
