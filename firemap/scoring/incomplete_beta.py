"""The incomplete beta function B(x; a, b), also for b from -1 to 0, where SciPy has none.

Every function here takes `complement`, which is 1 - x and keeps the digits that x loses near 1.
"""

from functools import cache

import numpy as np
from scipy import special

SMALLEST_REGULAR_B = 1e-9  # the complete integral grows without limit as b nears 0
SMALLEST_DIVISOR = 1e-100  # dividing by less loses digits
LAGUERRE_NODES = 100
LARGEST_NODE = 45  # those beyond have no weight in double precision
MOST_SERIES_TERMS = 60
NEGLIGIBLE_TERM = 1e-18


def incomplete_beta(a: float, b: float, x: np.ndarray, complement: np.ndarray) -> np.ndarray:
    """∫ from 0 to x of t^(a-1) (1-t)^(b-1) dt, for a above 0 and b above -1.

    >>> x = np.array([0.5])
    >>> incomplete_beta(1, 0, x, 1 - x).round(6).tolist()  # -ln(1 - x)
    [0.693147]
    """
    if b > SMALLEST_REGULAR_B:
        return _regularised(a, b, x, complement) * special.beta(a, b)
    if abs(b) <= SMALLEST_DIVISOR:
        b = 0

    # The integrand has a pole at 1, so the last stretch, of this width, is integrated apart.
    width = min(0.5, 1 / a)
    is_near_one = complement < width
    integral = np.empty_like(x)
    integral[~is_near_one] = _away_from_one(a, b, x[~is_near_one], complement[~is_near_one])
    up_to_last_stretch = _away_from_one(a, b, np.array([1 - width]), np.array([width]))
    integral[is_near_one] = up_to_last_stretch + _near_one(a, b, complement[is_near_one], width)
    return integral


def _regularised(a: float, b: float, x: np.ndarray, complement: np.ndarray) -> np.ndarray:
    """The integral as a share of the complete one."""
    share = np.empty_like(x)
    is_low = x <= 0.5
    share[is_low] = special.betainc(a, b, x[is_low])
    share[~is_low] = special.betaincc(b, a, complement[~is_low])
    return share


def _away_from_one(a: float, b: float, x: np.ndarray, complement: np.ndarray) -> np.ndarray:
    """x^a / a · ₂F₁(a, 1 - b; a + 1; x)."""
    numerator = np.empty_like(x)
    is_low = x <= 0.5
    numerator[is_low] = x[is_low] ** a * special.hyp2f1(a, 1 - b, a + 1, x[is_low])

    # hyp2f1 is unreliable for a large a near 1. With t = x·exp(-v/a) this is a Gauss-Laguerre integral over v.
    log_x = np.log1p(-complement[~is_low])
    quadrature = np.zeros_like(log_x)
    for node, weight in _laguerre_rule():
        one_minus_t = -np.expm1(log_x - node / a)
        quadrature += weight * one_minus_t ** (b - 1)
    numerator[~is_low] = np.exp(a * log_x) * quadrature
    return numerator / a


@cache
def _laguerre_rule() -> list[tuple[float, float]]:
    nodes, weights = special.roots_laguerre(LAGUERRE_NODES)
    return [(node, weight) for node, weight in zip(nodes, weights, strict=True) if node < LARGEST_NODE]


def _near_one(a: float, b: float, complement: np.ndarray, width: float) -> np.ndarray:
    """∫ from complement to width of s^(b-1) (1-s)^(a-1) ds, by the binomial series. a·width ≤ 1 keeps it short."""
    integral = np.zeros_like(complement)
    log_ratio = np.log(complement / width)
    coefficient = width**b
    for term in range(MOST_SERIES_TERMS):
        power = b + term
        if power == 0:
            integral -= coefficient * log_ratio
        else:
            integral -= coefficient * (np.expm1(power * log_ratio) / power)
        coefficient *= -(a - 1 - term) * width / (term + 1)
        if abs(coefficient) < NEGLIGIBLE_TERM:
            break
    return integral
