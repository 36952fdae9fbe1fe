"""The Beta family of proper scores (Buja, Stuetzle and Shen 2005), unnormalised. Lower is better.

Phelps and Woolford (2021) take the family from Merkle and Steyvers (2013), and use α = 1 with β = 9, 99 and 999.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from firemap.errors import InputError
from firemap.scoring.checks import outcomes_and_probabilities
from firemap.scoring.incomplete_beta import incomplete_beta


def beta_score(observed: ArrayLike, predicted: ArrayLike, *, alpha: float, beta: float) -> float:
    """The mean Beta-family score of probabilities `predicted` for the 0 or 1 outcomes `observed`.

    A probability p scores (Buja, Stuetzle and Shen 2005)

        fire:     ∫ from p to 1 of t^(α-1) (1-t)^β dt
        no fire:  ∫ from 0 to p of t^α (1-t)^(β-1) dt

    α and β must be above -1. Where both are positive, a missed fire costs as much as β/α false alarms.

    >>> round(beta_score([1, 0], [0.8, 0.4], alpha=1, beta=1), 12)  # half the Brier score
    0.05
    """
    fire, probability = outcomes_and_probabilities(observed, predicted)
    at_fires = loss(True, probability[fire], alpha, beta).sum()
    elsewhere = loss(False, probability[~fire], alpha, beta).sum()
    return float((at_fires + elsewhere) / fire.size)


def log_score(observed: ArrayLike, predicted: ArrayLike) -> float:
    """The mean of -ln p where there was fire and -ln(1 - p) where there was none. Lower is better.

    This is the negative logarithmic score of Phelps and Woolford (2021), and the Beta score with α = β = 0.

    >>> round(log_score([1, 0], [0.5, 0.5]), 6)  # ln 2
    0.693147
    """
    return beta_score(observed, predicted, alpha=0, beta=0)


def check_shape(alpha: float, beta: float) -> None:
    """Refuse an α or β for which even a perfect forecast has no finite score."""
    for name, value in (("alpha", alpha), ("beta", beta)):
        if not (math.isfinite(value) and value > -1):
            raise InputError(f"{name} must be a number above -1, but is {value}.")


def loss(fire: bool, probability: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """The score of each probability for one outcome, by the formula of `beta_score`.

    >>> loss(True, np.array([0.2, 0.9]), alpha=1, beta=1).round(6).tolist()  # (1 - p)² / 2
    [0.32, 0.005]
    """
    check_shape(alpha, beta)
    p = probability.astype(float, copy=False)
    with np.errstate(divide="ignore"):
        if alpha == 0 and beta == 0:
            return -np.log(p) if fire else -np.log1p(-p)
        if fire:
            return incomplete_beta(beta + 1, alpha, x=1 - p, complement=p)
        return incomplete_beta(alpha + 1, beta, x=p, complement=1 - p)
