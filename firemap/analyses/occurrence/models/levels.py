"""A predictor's range as LEVELS evenly spaced values, so that any curve of it is a short look-up table."""

import numpy as np

from firemap.numerics.rows import LEVELS


def position_among_levels(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """From 0 at or below `low` to the last level at or above `high`, with fractions.

    >>> position_among_levels(np.array([-1, 5, 99]), 0, 10)
    array([  0. , 127.5, 255. ])
    """
    width = high - low if high != low else 1
    return ((values - float(low)) * float((LEVELS - 1) / width)).clip(0, LEVELS - 1)


def nearest_level(position: np.ndarray) -> np.ndarray:
    """As bytes. A NaN gets level 0, and is also set to 0 in `position`."""
    return (np.nan_to_num(position, copy=False) + 0.5).astype(np.uint8)
