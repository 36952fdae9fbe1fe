"""A few thousand numbers that stand in for millions of rows, for any α and β.

Rows are grouped by outcome and into narrow bins of logit p. A bin keeps its count and the mean and
spread of its logits, and is scored at the mean plus and minus the spread. That is exact for a bin of
one or two distinct equally frequent values, and elsewhere errs only in the third moment.
"""

import numpy as np
from scipy import special

from firemap.scoring.beta import loss

BIN_WIDTH = 1 / 64
LOGIT_LIMIT = 36.0  # the largest logit that is still below 1 in double precision
BINS = int(2 * LOGIT_LIMIT / BIN_WIDTH) + 1


def logit_and_bin(probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    p = probability.astype(float)
    with np.errstate(divide="ignore"):
        logit = np.log(p / (1 - p)).clip(-LOGIT_LIMIT, LOGIT_LIMIT)
    return logit, ((logit + LOGIT_LIMIT) / BIN_WIDTH).astype(np.int64)


def moments(
    group: np.ndarray, logit: np.ndarray, rows: np.ndarray | None = None, spread: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """(group, rows, mean, spread) of each group that occurs. With `rows` and `spread`, pools finer bins."""
    count = np.bincount(group, rows)
    used = np.flatnonzero(count)
    mean = np.bincount(group, logit if rows is None else logit * rows) / np.maximum(count, 1)
    squares = (logit - mean[group]) ** 2
    if rows is not None and spread is not None:
        squares = (squares + spread**2) * rows
    return used, count[used], mean[used], np.sqrt(np.bincount(group, squares)[used] / count[used])


def bin_losses(fire: np.ndarray, logit: np.ndarray, spread: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """The mean score of the rows in each bin."""
    losses = np.empty(len(logit))
    for outcome in (True, False):
        chosen = fire == outcome
        points = logit[chosen] + np.array([[-1.0], [1.0]]) * spread[chosen]
        losses[chosen] = loss(outcome, special.expit(points), alpha, beta).mean(axis=0)
    return losses
