"""The Beta family of proper scores (Buja, Stuetzle and Shen 2005), unnormalised. Lower is better.

Phelps and Woolford (2021) take the family from Merkle and Steyvers (2013), and use α = 1 with β = 9, 99 and 999.
"""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, overload

import numpy as np
from numpy.typing import ArrayLike

from firemap.errors import InputError
from firemap.scoring.incomplete_beta import incomplete_beta
from firemap.scoring.pairing import Dimensions, score_pairs

if TYPE_CHECKING:
    import xarray as xr


@overload
def beta_score(
    observed: ArrayLike, predicted: ArrayLike, *, alpha: float, beta: float, keep: None = None, skipna: bool = False
) -> float: ...
@overload
def beta_score(
    observed: xr.DataArray,
    predicted: xr.DataArray,
    *,
    alpha: float,
    beta: float,
    keep: Dimensions,
    skipna: bool = False,
) -> xr.DataArray: ...
def beta_score(
    observed: ArrayLike,
    predicted: ArrayLike,
    *,
    alpha: float,
    beta: float,
    keep: Dimensions | None = None,
    skipna: bool = False,
) -> float | xr.DataArray:
    """The mean Beta-family score of probabilities `predicted` for the 0 or 1 outcomes `observed`.

    A probability p scores (Buja, Stuetzle and Shen 2005)

        fire:     ∫ from p to 1 of t^(α-1) (1-t)^β dt
        no fire:  ∫ from 0 to p of t^α (1-t)^(β-1) dt

    α and β must be above -1. Where both are positive, a missed fire costs as much as β/α false alarms.

    Args:
        observed: 1 or True where there was fire, and 0 or False where there was none.
        predicted: The probabilities. Two pandas or xarray objects are paired by their labels.
        alpha: α. Raising it weighs false alarms more.
        beta: β. Raising it weighs missed fires more.
        keep: Dimensions of xarray objects along which to give a score each, and not one for all.
        skipna: Leave out each pair with a missing value. Without this, a missing value is an error.

    Examples:
        >>> round(beta_score([1, 0], [0.8, 0.4], alpha=1, beta=1), 12)  # half the Brier score
        0.05
    """
    score = partial(_mean_loss, alpha=alpha, beta=beta)
    return score_pairs(score, observed, predicted, keep, skipna, name="beta_score")


def _mean_loss(fire: np.ndarray, probability: np.ndarray, alpha: float, beta: float) -> float:
    at_fires = loss(True, probability[fire], alpha, beta).sum()
    elsewhere = loss(False, probability[~fire], alpha, beta).sum()
    return float((at_fires + elsewhere) / fire.size)


@overload
def log_score(observed: ArrayLike, predicted: ArrayLike, *, keep: None = None, skipna: bool = False) -> float: ...
@overload
def log_score(
    observed: xr.DataArray, predicted: xr.DataArray, *, keep: Dimensions, skipna: bool = False
) -> xr.DataArray: ...
def log_score(
    observed: ArrayLike, predicted: ArrayLike, *, keep: Dimensions | None = None, skipna: bool = False
) -> float | xr.DataArray:
    """The mean of -ln p where there was fire and -ln(1 - p) where there was none. Lower is better.

    This is the negative logarithmic score of Phelps and Woolford (2021), and the Beta score with α = β = 0.

    Args:
        observed: 1 or True where there was fire, and 0 or False where there was none.
        predicted: The probabilities. Two pandas or xarray objects are paired by their labels.
        keep: Dimensions of xarray objects along which to give a score each, and not one for all.
        skipna: Leave out each pair with a missing value. Without this, a missing value is an error.

    Examples:
        >>> round(log_score([1, 0], [0.5, 0.5]), 6)  # ln 2
        0.693147
    """
    score = partial(_mean_loss, alpha=0, beta=0)
    return score_pairs(score, observed, predicted, keep, skipna, name="log_score")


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
