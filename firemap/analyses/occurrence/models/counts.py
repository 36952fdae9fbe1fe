"""From cells with fire to numbers of fires, and the spread of daily totals."""

import numpy as np
from scipy import optimize, special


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


def fit_dispersion(expected: np.ndarray, observed: np.ndarray, shape: np.ndarray | float = 1) -> np.ndarray:
    """The a and b of a negative binomial with variance μ + a·shape·μ^(2+b), by maximum likelihood.

    b lies from -1 to 0: surprises are a smaller share of a busy day than of a quiet one, or else the same.
    """
    known = (expected > 0) & ~np.isnan(observed)
    mean, count = expected[known], observed[known]
    log_mean, log_shape = np.log(mean), np.log(np.broadcast_to(shape, known.shape)[known])
    some = count > 0

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        size = np.exp(-(parameters[0] + parameters[1] * log_mean + log_shape))
        excess, burning = np.log1p(mean / size), size[some]
        ways = special.gammaln(count[some] + burning) - special.gammaln(burning) - count[some] * np.log(burning)
        by_size = (count - mean) / (size + mean) + excess
        by_size[some] -= special.digamma(count[some] + burning) - special.digamma(burning)
        slopes = -size * by_size
        return ((size + count) * excess).sum() - ways.sum(), np.array([slopes.sum(), slopes @ log_mean])

    start, bounds = np.array([-1, -0.2]), [(-8, 4), (-1, 0)]
    log_a, power = optimize.minimize(loss, start, jac=True, bounds=bounds, tol=1e-7).x
    return np.array([np.exp(log_a), power])
