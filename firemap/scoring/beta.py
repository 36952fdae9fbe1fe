"""The Beta family of proper scores (Buja, Stuetzle and Shen 2005), unnormalised. Lower is better."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from firemap.errors import InputError
from firemap.scoring.checks import outcomes_and_probabilities


def beta_score(observed: ArrayLike, predicted: ArrayLike, *, alpha: float, beta: float) -> float:
    """The mean Beta-family score of probabilities `predicted` for the 0 or 1 outcomes `observed`.

    fire:     ∫ from p to 1 of t^(α-1) (1-t)^β dt
    no fire:  ∫ from 0 to p of t^α (1-t)^(β-1) dt

    >>> round(beta_score([1, 0], [0.8, 0.4], alpha=1, beta=1), 12)  # half the Brier score
    0.05
    """
    fire, probability = outcomes_and_probabilities(observed, predicted)
    total = loss(True, probability[fire], alpha, beta).sum() + loss(False, probability[~fire], alpha, beta).sum()
    return float(total / fire.size)


def log_score(observed: ArrayLike, predicted: ArrayLike) -> float:
    """The mean of -ln p where there was fire and -ln(1 - p) where there was none."""
    return beta_score(observed, predicted, alpha=0, beta=0)


def check_shape(alpha: float, beta: float) -> None:
    for name, value in (("alpha", alpha), ("beta", beta)):
        if not (math.isfinite(value) and value > -1):
            raise InputError(f"{name} must be a number above -1, but is {value}.")


def loss(fire: bool, probability: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """The score of each probability for one outcome."""
    check_shape(alpha, beta)
    p = probability.astype(float, copy=False)
    with np.errstate(divide="ignore"):
        if alpha == 0 and beta == 0:
            return -np.log(p) if fire else -np.log1p(-p)
        if fire:
            return _integral(beta + 1, alpha, 1 - p, p)
        return _integral(alpha + 1, beta, p, 1 - p)


def _integral(a: float, b: float, x: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """∫ from 0 to x of t^(a-1) (1-t)^(b-1) dt. `rest` is 1 - x, which keeps digits that x loses near 1."""
    result = np.empty_like(x)
    low = x <= 0.5
    if b > 1e-9:  # the complete integral grows without limit as b nears 0
        result[low] = special.betainc(a, b, x[low])
        result[~low] = special.betaincc(b, a, rest[~low])
        return result * special.beta(a, b)
    b = b if abs(b) > 1e-100 else 0  # dividing by less than this loses digits
    edge = min(0.5, 1 / a)
    near_one = rest < edge
    result[~near_one] = _away_from_one(a, b, x[~near_one], rest[~near_one])
    up_to_edge = _away_from_one(a, b, np.array([1 - edge]), np.array([edge]))
    result[near_one] = up_to_edge + _near_one(a, b, rest[near_one], edge)
    return result


def _away_from_one(a: float, b: float, x: np.ndarray, rest: np.ndarray) -> np.ndarray:
    result = np.empty_like(x)
    low = x <= 0.5
    result[low] = x[low] ** a * special.hyp2f1(a, 1 - b, a + 1, x[low])
    # hyp2f1 is unreliable for a large a near 1. With t = x·exp(-v/a) this is a Gauss-Laguerre integral.
    log_x = np.log1p(-rest[~low])
    integral = sum(weight * (-np.expm1(log_x - node / a)) ** (b - 1) for node, weight in _laguerre())
    result[~low] = np.exp(a * log_x) * integral
    return result / a


@cache
def _laguerre() -> list[tuple[float, float]]:
    return [(node, weight) for node, weight in zip(*special.roots_laguerre(100), strict=True) if node < 45]


def _near_one(a: float, b: float, rest: np.ndarray, edge: float) -> np.ndarray:
    """∫ from rest to edge of s^(b-1) (1-s)^(a-1) ds, by the binomial series; a·edge ≤ 1 keeps it short."""
    total = np.zeros_like(rest)
    log_ratio = np.log(rest / edge)
    coefficient = edge**b
    for k in range(60):
        power = b + k
        total -= coefficient * (np.expm1(power * log_ratio) / power if power else log_ratio)
        coefficient *= -(a - 1 - k) * edge / (k + 1)
        if abs(coefficient) < 1e-18:
            break
    return total
