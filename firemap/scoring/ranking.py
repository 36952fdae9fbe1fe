"""Scores of how well forecasts rank fires above other cell-days."""

import numpy as np
from numpy.typing import ArrayLike

from firemap.errors import InputError
from firemap.scoring.checks import outcomes_and_probabilities


def auc_pr(observed: ArrayLike, predicted: ArrayLike) -> float:
    """The area under the precision-recall curve, as PRROC integrates it. Higher is better.

    Between thresholds, false positives grow in proportion to true ones, so this is not average precision.

    >>> round(auc_pr([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.6]), 10)
    0.7972674459
    """
    fire, probability = outcomes_and_probabilities(observed, predicted)
    if not fire.any():
        raise InputError("observed must hold at least one fire: without one there is no recall.")
    # Only thresholds that catch a fire add area, so the many other rows are merely counted.
    thresholds, caught = (values[::-1] for values in np.unique(probability[fire], return_counts=True))
    others = np.sort(probability[~fire])
    false_before = others.size - np.searchsorted(others, thresholds, side="right")
    false_after = others.size - np.searchsorted(others, thresholds, side="left")
    return float(area_from_counts(caught, false_before, false_after - false_before))


def area_from_counts(caught: np.ndarray, false_before: np.ndarray, false_tied: np.ndarray) -> np.ndarray:
    """AUC-PR along the last axis, which runs through falling thresholds.

    At each: the fires that it adds, the no-fire rows above it, and those level with it.
    """
    true_before = np.cumsum(caught, axis=-1) - caught
    slope = false_tied / np.maximum(caught, 1)
    growth = np.log1p(caught * (1 + slope) / np.maximum(true_before + false_before, 1))
    area = (caught - (false_before - slope * true_before) / (1 + slope) * growth) / (1 + slope)
    with np.errstate(invalid="ignore"):
        return area.sum(axis=-1) / caught.sum(axis=-1)
