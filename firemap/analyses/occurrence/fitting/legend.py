"""The study's five classes of probability, from out-of-fold predictions for the training fires."""

import numpy as np

ROUND_NUMBERS = np.array([float(f"{digit}e{power}") for power in range(-7, 0) for digit in (1, 2, 5)])
# The aim: a tenth of past fires in the lowest class, and as many in the highest.
SHARES_OF_FIRES_BELOW = (0.1, 0.3, 0.6, 0.9)


def choose_breaks(at_fires: np.ndarray) -> list[float]:
    """Four different round breaks, from the probability that each past fire's cell had on its day.

    >>> choose_breaks(np.full(10, 0.01))
    [0.01, 0.02, 0.05, 0.1]
    """
    quantiles = np.quantile(at_fires, SHARES_OF_FIRES_BELOW)
    nearest = np.abs(np.log(ROUND_NUMBERS / quantiles[:, None])).argmin(axis=1)
    # Places rise by at least one at each break where, less the break's rank, they never fall.
    rank = np.arange(len(quantiles))
    places_less_rank = np.maximum.accumulate(nearest - rank).clip(max=len(ROUND_NUMBERS) - len(rank))
    return ROUND_NUMBERS[places_less_rank + rank].tolist()


def fire_shares(at_fires: np.ndarray, breaks: list[float]) -> list[float]:
    """The share of past fires in each class."""
    classes = np.searchsorted(breaks, at_fires, side="right")
    return (np.bincount(classes, minlength=len(breaks) + 1) / len(at_fires)).round(4).tolist()
