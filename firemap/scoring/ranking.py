"""Scores of how well forecasts rank fires above other cell-days."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, overload

import numpy as np
from numpy.typing import ArrayLike

from firemap.errors import InputError
from firemap.scoring.pairing import Dimensions, score_pairs

if TYPE_CHECKING:
    import xarray as xr


@overload
def auc_pr(observed: ArrayLike, predicted: ArrayLike, *, keep: None = None, skipna: bool = False) -> float: ...
@overload
def auc_pr(
    observed: xr.DataArray, predicted: xr.DataArray, *, keep: Dimensions, skipna: bool = False
) -> xr.DataArray: ...
def auc_pr(
    observed: ArrayLike, predicted: ArrayLike, *, keep: Dimensions | None = None, skipna: bool = False
) -> float | xr.DataArray:
    """The area under the precision-recall curve: ∫ precision d(recall). Higher is better.

    It is the integral of Keilwagen, Grosse and Grau (2014), as in R's PRROC. Between thresholds, false positives grow
    in proportion to true ones, so this is not average precision. `area_from_counts` has the formula.
    With `keep`, it is NaN wherever there was no fire.

    Args:
        observed: 1 or True where there was fire, and 0 or False where there was none.
        predicted: The probabilities. Two pandas or xarray objects are paired by their labels.
        keep: Dimensions of xarray objects along which to give a score each, and not one for all.
        skipna: Leave out each pair with a missing value. Without this, a missing value is an error.

    Examples:
        >>> round(auc_pr([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.6]), 10)
        0.7972674459
    """
    area = score_pairs(_area, observed, predicted, keep, skipna, name="auc_pr")
    if isinstance(area, float) and math.isnan(area):
        raise InputError("observed must hold at least one fire: without one there is no recall.")
    return area


def _area(fire: np.ndarray, probability: np.ndarray) -> float:
    if not fire.any():
        return math.nan

    # Only thresholds that catch a fire add area, so the many other rows are merely counted.
    rising_thresholds, fires_at_threshold = np.unique(probability[fire], return_counts=True)
    thresholds = rising_thresholds[::-1]
    caught = fires_at_threshold[::-1]
    without_fire = np.sort(probability[~fire])
    false_before = without_fire.size - np.searchsorted(without_fire, thresholds, side="right")
    false_after = without_fire.size - np.searchsorted(without_fire, thresholds, side="left")
    return float(area_from_counts(caught, false_before, false_after - false_before))


def area_from_counts(caught: np.ndarray, false_before: np.ndarray, false_tied: np.ndarray) -> np.ndarray:
    """AUC-PR along the last axis, which runs through falling thresholds.

    At each threshold, `caught` counts the fires that it adds, `false_before` the no-fire rows above it, and
    `false_tied` those level with it. A step of d fires from (TP₀, FP₀) to (TP₁, FP₁), with P fires in all, adds

        [d - c / (1 + h) · ln((TP₁ + FP₁) / (TP₀ + FP₀))] / ((1 + h) P),    h = (FP₁ - FP₀) / d,    c = FP₀ - h·TP₀

    >>> float(area_from_counts(np.array([1]), np.array([0]), np.array([3])))  # one fire, tied with three others
    0.25
    """
    true_before = np.cumsum(caught, axis=-1) - caught
    slope = false_tied / np.maximum(caught, 1)  # h
    intercept = false_before - slope * true_before  # c
    # Where no row lies above the threshold, c is 0 and the logarithm drops out.
    log_growth = np.log1p(caught * (1 + slope) / np.maximum(true_before + false_before, 1))
    step_areas = (caught - intercept / (1 + slope) * log_growth) / (1 + slope)
    with np.errstate(invalid="ignore"):
        return step_areas.sum(axis=-1) / caught.sum(axis=-1)
