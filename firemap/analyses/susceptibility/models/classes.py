"""Sorting a factor's values into classes, and into the finer levels that are stored."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numba
import numpy as np

from firemap.geography.pixels import LEVELS, NO_DATA

# With up to 50 breaks, these edges between levels fit a byte.
EDGES_BY_RANK = 120
EDGES_BY_VALUE = 80
MOST_FOR_NATURAL_BREAKS = 2000  # values
FEW_CLASSES = 5  # with more, breaks get one more digit


def choose_breaks(values: np.ndarray, classes: int, method: str = "quantile") -> list[float]:
    """Readable breaks that give each class as many pixels, or else Jenks's natural ones. Each ends its class.

    >>> choose_breaks(np.linspace(0, 1234, 1000), classes=4)
    [300.0, 600.0, 900.0]
    """
    known = values[~np.isnan(values)]
    if known.min() == known.max():
        return []
    if method == "quantile":
        breaks = np.quantile(known, np.arange(1, classes) / classes)
    else:
        breaks = _natural_breaks(known, classes)
    return _readable(breaks, known, classes)


def _natural_breaks(values: np.ndarray, classes: int) -> np.ndarray:
    from mapclassify import FisherJenks

    ranks = np.linspace(0, 1, min(len(values), MOST_FOR_NATURAL_BREAKS))
    thinned = np.quantile(values, ranks, method="nearest").astype(float)
    distinct = np.unique(thinned)
    tops = FisherJenks(thinned, classes).bins[:-1] if len(distinct) > classes else distinct[:-1]
    next_bottoms = distinct[np.searchsorted(distinct, tops, side="right")]
    # Midway across each gap, so that rounding moves no value into another class.
    return (tops + next_bottoms) / 2


def _readable(breaks: np.ndarray, values: np.ndarray, classes: int) -> list[float]:
    """Rounded to the second digit of the values' usual range."""
    lowest = values.min()
    highest = values.max()
    usual_range = np.ptp(np.quantile(values, [0.05, 0.95])) or highest - lowest
    usual_decimals = 1 - int(np.floor(np.log10(usual_range)))
    if classes > FEW_CLASSES:
        usual_decimals += 1

    # Where breaks crowd together, as on a skewed layer, they need more decimals to stay apart.
    breaks = np.unique(breaks.astype(float))
    gaps = np.diff(breaks, prepend=-np.inf, append=np.inf)
    nearest_gap = np.minimum(gaps[:-1], gaps[1:])
    needed_decimals = -np.floor(np.log10(np.minimum(nearest_gap / 2, usual_range))).astype(int)
    decimals = np.maximum(usual_decimals, needed_decimals)

    rounded = np.unique(list(map(round, breaks.tolist(), decimals.tolist())))
    within_range = [float(value) for value in rounded if lowest <= value < highest]
    return within_range or [float((lowest + highest) / 2)]


def class_names(breaks: list[float], unit: str) -> list[str]:
    """
    >>> class_names([5, 15], "°")
    ['up to 5°', '5 to 15°', 'over 15°']
    """
    limits = [f"{value + 0:,.10g}" for value in breaks]  # adding 0 turns -0 into 0
    if limits:
        middle = [f"{low} to {high}" for low, high in pairwise(limits)]
        names = [f"up to {limits[0]}", *middle, f"over {limits[-1]}"]
    else:
        names = ["any value"]
    space = "" if unit in ("", "°") else " "
    return [f"{name}{space}{unit}" for name in names]


@dataclass(frozen=True)
class Coding:
    """A value's level is the number of `edges` below it. No level straddles two classes."""

    edges: np.ndarray
    values: np.ndarray | None  # by level: its mean in the sample. None for a factor of classes
    classes: np.ndarray  # by level
    class_names: list[str]

    def encode(self, values: np.ndarray) -> np.ndarray:
        return _levels(self.edges, values.astype(np.float32).ravel()).reshape(values.shape)

    @classmethod
    def of_numbers(cls, sample: np.ndarray, breaks: list[float], unit: str) -> Self:
        known = sample[~np.isnan(sample)]
        class_edges = np.array(breaks, np.float32)
        by_rank = np.quantile(known, np.linspace(0, 1, EDGES_BY_RANK))
        by_value = np.linspace(known.min(), known.max(), EDGES_BY_VALUE)
        edges = np.unique(np.concatenate([class_edges, by_rank, by_value]).astype(np.float32))
        tops = np.append(edges, np.inf)
        return cls(edges, _level_means(edges, known), np.searchsorted(class_edges, tops), class_names(breaks, unit))

    @classmethod
    def of_classes(cls, codes: np.ndarray, labels: list[str]) -> Self:
        """`codes` rise. Those that share a label are one class."""
        names = list(dict.fromkeys(labels))
        classes = np.array([names.index(label) for label in labels])
        return cls(edges=codes[:-1].astype(np.float32), values=None, classes=classes, class_names=names)


def _level_means(edges: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """A level that has none of the sample gets its midpoint."""
    level = np.searchsorted(edges, sample)
    counts = np.bincount(level, minlength=len(edges) + 1)
    means = np.bincount(level, sample, len(counts)) / np.maximum(counts, 1)
    bounds = np.pad(edges, 1, mode="edge").astype(float)
    midpoints = (bounds[:-1] + bounds[1:]) / 2
    return np.where(counts > 0, means, midpoints)


@numba.njit(cache=True, nogil=True)
def _levels(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A binary search of fixed depth, several times as fast as NumPy's on values in no order."""
    padded = np.full(LEVELS, np.inf, np.float32)
    padded[: len(edges)] = edges
    levels = np.empty(len(values), np.uint8)
    for position, value in enumerate(values):
        level = 0
        for step in (128, 64, 32, 16, 8, 4, 2, 1):
            # A product, because a branch here would be mispredicted half of the time.
            level += step * int(padded[level + step - 1] < value)
        levels[position] = NO_DATA if np.isnan(value) else level
    return levels
