"""Sorting a layer's pixels into classes."""

from itertools import pairwise

import numpy as np

NO_CLASS = 255


def quantile_breaks(values: np.ndarray, classes: int) -> list[float]:
    """Readable breaks that give each class about as many pixels. Each break ends its class."""
    known = values[~np.isnan(values)]
    low, high = known.min(), known.max()
    if low == high:
        return []
    breaks = np.quantile(known, np.arange(1, classes) / classes)
    spread = np.ptp(np.quantile(known, [0.05, 0.95])) or high - low
    breaks = np.unique(breaks.round(1 - int(np.floor(np.log10(spread))) + (classes > 5)))
    return [float(value) for value in breaks if low <= value < high] or [float((low + high) / 2)]


def classify(values: np.ndarray, breaks: list[float], unit: str) -> tuple[np.ndarray, list[str]]:
    """Each pixel's class, and the classes' names."""
    edges = [f"{value + 0:,.10g}" for value in breaks]
    middle = [f"{low} to {high}" for low, high in pairwise(edges)]
    names = [f"up to {edges[0]}", *middle, f"over {edges[-1]}"] if edges else ["any value"]
    number = np.where(np.isnan(values), np.nan, np.searchsorted(breaks, values))
    return as_classes(number), [f"{name} {unit}".strip() for name in names]


def as_classes(numbers: np.ndarray) -> np.ndarray:
    return np.nan_to_num(numbers, nan=NO_CLASS).astype(np.uint8)
