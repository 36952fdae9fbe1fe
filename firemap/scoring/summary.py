"""A few thousand numbers that stand in for millions of rows, for any α and β.

Rows are grouped by outcome and into narrow bins of logit p. A bin keeps its count and the mean and
spread of its logits, and is scored at the mean plus and minus the spread. That is exact for a bin of
one or two distinct equally frequent values, and elsewhere errs only in the third moment.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from firemap.scoring.beta import loss

BIN_WIDTH = 1 / 64
LOGIT_LIMIT = 36.0  # the largest logit that is still below 1 in double precision
BINS = int(2 * LOGIT_LIMIT / BIN_WIDTH) + 1


class Moments(NamedTuple):
    """Of the logits in each group that occurs."""

    group: np.ndarray
    rows: np.ndarray
    mean: np.ndarray
    spread: np.ndarray  # the standard deviation


def logit_and_bin(probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ln(p / (1 - p)), and the number of its bin.

    >>> logit, bin_number = logit_and_bin(np.array([0, 0.5]))
    >>> logit.tolist(), bin_number.tolist()
    ([-36.0, 0.0], [0, 2304])
    """
    p = probability.astype(float)
    with np.errstate(divide="ignore"):
        logit = np.log(p / (1 - p)).clip(-LOGIT_LIMIT, LOGIT_LIMIT)
    bin_number = ((logit + LOGIT_LIMIT) / BIN_WIDTH).astype(np.int64)
    return logit, bin_number


def moments(
    group: np.ndarray, logit: np.ndarray, rows: np.ndarray | None = None, spread: np.ndarray | None = None
) -> Moments:
    """With `rows` and `spread`, each logit is itself the mean of a finer bin, and those bins are pooled.

    >>> pooled = moments(np.array([2, 2]), np.array([1.0, 5.0]))
    >>> pooled.mean.tolist(), pooled.spread.tolist()
    ([3.0], [2.0])
    """
    count = np.bincount(group, rows)
    summed_logits = logit if rows is None else logit * rows
    mean = np.bincount(group, summed_logits) / np.maximum(count, 1)
    squares = (logit - mean[group]) ** 2
    if rows is not None and spread is not None:
        squares = (squares + spread**2) * rows
    occurring = np.flatnonzero(count)
    variance = np.bincount(group, squares)[occurring] / count[occurring]
    return Moments(occurring, count[occurring], mean[occurring], np.sqrt(variance))


def bin_losses(fire: np.ndarray, logit: np.ndarray, spread: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """The mean Beta score of the rows in each bin: the mean of the scores at logit - spread and logit + spread.

    >>> bin_losses(np.array([True]), np.array([0.0]), np.array([0.0]), alpha=1, beta=1).round(6).tolist()
    [0.125]
    """
    either_side = np.array([[-1.0], [1.0]])
    losses = np.empty(len(logit))
    for outcome in (True, False):
        has_outcome = fire == outcome
        logits = logit[has_outcome] + either_side * spread[has_outcome]
        losses[has_outcome] = loss(outcome, special.expit(logits), alpha, beta).mean(axis=0)
    return losses
