"""From cells with fire to numbers of fires, and the spread of daily totals."""

import numpy as np
from scipy import optimize, special, stats

RANGE = (0.05, 0.95)


def fit_fires_per_cell(activity: np.ndarray, burning: np.ndarray, fires: np.ndarray) -> np.ndarray:
    """Fit fires per burning cell = 1 + scale · activity^power, with power from 0 to 1.

    One entry per zone and day: the mean predicted probability, the cells with fire, and the fires.
    """
    rows = burning > 0
    activity, burning, extra = activity[rows], burning[rows], (fires - burning)[rows]
    if not extra.any():
        return np.zeros(2)

    def scale(power: float) -> float:
        return extra.sum() / (burning @ activity**power)

    def poisson_loss(power: float) -> float:
        return -(extra @ np.log(scale(power) * activity**power))

    power = optimize.minimize_scalar(poisson_loss, bounds=(0, 1), method="bounded").x
    # Without evidence for a rise, as under the constant model, the number stays level.
    power = power if poisson_loss(0) - poisson_loss(power) > 1 else 0.0
    return np.array([scale(power), power])


def fires_per_cell(parameters: np.ndarray, activity: np.ndarray) -> np.ndarray:
    scale, power = parameters
    return 1 + scale * activity**power


def fit_dispersion(expected: np.ndarray, observed: np.ndarray) -> float:
    """The a of a negative binomial with variance μ + aμ², by maximum likelihood."""
    known = (expected > 0) & ~np.isnan(observed)
    mean, count = expected[known], observed[known]
    some = count[count > 0]

    def loss(log_a: float) -> float:
        size = np.exp(-log_a)
        ways = (special.gammaln(some + size) - special.gammaln(size) + some * log_a).sum()
        return ((size + count) * np.log1p(mean / size)).sum() - ways

    return float(np.exp(optimize.minimize_scalar(loss, bounds=(-8, 4), options={"xatol": 0.01}).x))


def count_range(expected: np.ndarray, dispersion: float) -> np.ndarray:
    """The 5th and 95th percentiles of each day's number of fires, as 2 x days."""
    size, most = 1 / dispersion, np.nanmax(expected, initial=0)
    counts = np.arange(stats.nbinom.ppf(RANGE[1], size, size / (size + most)) + 1)
    limits = np.full((2, len(expected)), np.nan)
    known = ~np.isnan(expected)
    for limit, level in zip(limits, RANGE, strict=True):
        # The mean at which each count stops being the percentile: one inversion per count, not per day.
        steps = size * (1 / special.betaincinv(size, counts + 1, level) - 1)
        limit[known] = np.searchsorted(steps, expected[known])
    return limits
