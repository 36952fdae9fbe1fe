"""From cells with fire to numbers of fires, and the spread of daily totals."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

LEAST_GAIN = 1  # in log likelihood, that counts as evidence of a rise with activity

# For the dispersion's ln(scale) and power.
DISPERSION_START = (-1, -0.2)
DISPERSION_BOUNDS = ((-8, 4), (-1, 0))


class PowerLaw(NamedTuple):
    """scale · x^power"""

    scale: float
    power: float


def fires_per_cell(scale: np.ndarray, power: np.ndarray, activity: np.ndarray) -> np.ndarray:
    """Fires per burning cell, where `activity` is a zone's mean probability of fire that day."""
    return 1 + scale * activity**power


def fit_fires_per_cell(activity: np.ndarray, burning_cells: np.ndarray, fires: np.ndarray) -> PowerLaw:
    """The fires beyond each cell's first are Poisson, and the power lies from 0 to 1. An entry is a zone's day."""
    has_fire = burning_cells > 0
    further_fires = (fires - burning_cells)[has_fire]
    activity = activity[has_fire]
    burning_cells = burning_cells[has_fire]
    if not further_fires.any():
        return PowerLaw(0.0, 0.0)

    def best_scale(power: float) -> float:
        return further_fires.sum() / (burning_cells @ activity**power)

    def negative_log_likelihood(power: float) -> float:
        return -(further_fires @ np.log(best_scale(power) * activity**power))

    power = optimize.minimize_scalar(negative_log_likelihood, bounds=(0, 1), method="bounded").x
    has_evidence = negative_log_likelihood(0) - negative_log_likelihood(power) > LEAST_GAIN
    if not has_evidence:  # as under the constant model
        power = 0.0
    return PowerLaw(best_scale(power), power)


def fit_dispersion(expected: np.ndarray, observed: np.ndarray, factor: np.ndarray | float = 1) -> PowerLaw:
    """A negative binomial with mean μ and variance μ + scale · factor · μ^(2 + power), by maximum likelihood.

    The power lies from -1 to 0: surprises are a smaller share of a busy day than of a quiet one, or else the same.
    """
    is_known = (expected > 0) & ~np.isnan(observed)
    mean = expected[is_known]
    count = observed[is_known]
    log_mean = np.log(mean)
    log_factor = np.log(np.broadcast_to(factor, is_known.shape)[is_known])
    has_fire = count > 0
    positive_count = count[has_fire]

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """With count y and size k: Σ (k + y) ln(1 + μ/k) − ln[Γ(y + k) / (Γ(k) kʸ)]. The last is 0 where y is."""
        log_scale, power = parameters
        size = np.exp(-(log_scale + power * log_mean + log_factor))
        log_ratio = np.log1p(mean / size)
        positive_size = size[has_fire]
        log_gammas = special.gammaln(positive_count + positive_size) - special.gammaln(positive_size)
        log_coefficients = log_gammas - positive_count * np.log(positive_size)
        loss = ((size + count) * log_ratio).sum() - log_coefficients.sum()

        by_size = (count - mean) / (size + mean) + log_ratio
        by_size[has_fire] -= special.digamma(positive_count + positive_size) - special.digamma(positive_size)
        by_log_scale = -size * by_size
        return loss, np.array([by_log_scale.sum(), by_log_scale @ log_mean])

    best = optimize.minimize(
        loss_and_gradient, np.array(DISPERSION_START), jac=True, bounds=DISPERSION_BOUNDS, tol=1e-7
    )
    log_scale, power = best.x
    return PowerLaw(np.exp(log_scale), power)
