"""The study's five classes of probability, from out-of-fold predictions for the training fires."""

import numpy as np

ROUND_NUMBERS = np.array([float(f"{digit}e{power}") for power in range(-7, 0) for digit in (1, 2, 5)])
# The aim: a tenth of past fires in the lowest class, and as many in the highest.
FIRE_SHARES = (0.1, 0.3, 0.6, 0.9)


def choose_breaks(at_fires: np.ndarray) -> list[float]:
    """Four round breaks, from the probability that each past fire's cell had on its day."""
    distance = np.abs(np.log(ROUND_NUMBERS / np.quantile(at_fires, FIRE_SHARES)[:, None]))
    steps = np.arange(len(FIRE_SHARES))
    nearest = np.maximum.accumulate(distance.argmin(axis=1) - steps)
    return ROUND_NUMBERS[nearest.clip(max=len(ROUND_NUMBERS) - len(steps)) + steps].tolist()


def fire_shares(at_fires: np.ndarray, breaks: list[float]) -> list[float]:
    classes = np.searchsorted(breaks, at_fires, side="right")
    return (np.bincount(classes, minlength=len(breaks) + 1) / len(at_fires)).round(4).tolist()
