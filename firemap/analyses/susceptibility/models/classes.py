"""Sorting a factor's values into classes, and into the finer levels that are stored."""

from dataclasses import dataclass
from itertools import pairwise

import numba
import numpy as np

from firemap.geography.pixels import NO_DATA

LEVELS_BY_RANK, LEVELS_BY_VALUE = 120, 80  # with up to 50 breaks, they fit a byte
MOST_FOR_NATURAL_BREAKS = 2000


def _readable(breaks: np.ndarray, known: np.ndarray, classes: int) -> list[float]:
    low, high = known.min(), known.max()
    spread = np.ptp(np.quantile(known, [0.05, 0.95])) or high - low
    breaks = np.unique(breaks.astype(float))
    gaps = np.diff(np.r_[-np.inf, breaks, np.inf])
    # Where breaks crowd together, as on a skewed layer, they need more places to stay apart.
    needed = -np.floor(np.log10(np.minimum(np.minimum(gaps[:-1], gaps[1:]) / 2, spread))).astype(int)
    places = np.maximum(1 - int(np.floor(np.log10(spread))) + (classes > 5), needed)
    breaks = np.unique([round(value, own) for value, own in zip(breaks.tolist(), places.tolist(), strict=True)])
    return [float(value) for value in breaks if low <= value < high] or [float((low + high) / 2)]


def choose_breaks(values: np.ndarray, classes: int, method: str = "quantile") -> list[float]:
    """Readable breaks that give each class as many pixels, or else Jenks's natural ones. Each ends its class."""
    known = values[~np.isnan(values)]
    if known.min() == known.max():
        return []
    if method == "quantile":
        return _readable(np.quantile(known, np.arange(1, classes) / classes), known, classes)
    from mapclassify import FisherJenks

    spaced = np.quantile(known, np.linspace(0, 1, min(len(known), MOST_FOR_NATURAL_BREAKS)), method="nearest").astype(
        float
    )
    distinct = np.unique(spaced)
    tops = FisherJenks(spaced, classes).bins[:-1] if len(distinct) > classes else distinct[:-1]
    # Midway across each gap, so that rounding moves no value into another class.
    return _readable((tops + distinct[np.searchsorted(distinct, tops, side="right")]) / 2, known, classes)


def class_names(breaks: list[float], unit: str) -> list[str]:
    edges = [f"{value + 0:,.10g}" for value in breaks]
    middle = [f"{low} to {high}" for low, high in pairwise(edges)]
    names = [f"up to {edges[0]}", *middle, f"over {edges[-1]}"] if edges else ["any value"]
    return [with_unit(name, unit) for name in names]


def with_unit(words: str, unit: str) -> str:
    return words + unit if unit == "°" else f"{words} {unit}".strip()


@dataclass(frozen=True)
class Coding:
    """A value's level is the number of `edges` below it. No level straddles two classes."""

    edges: np.ndarray
    values: np.ndarray  # by level: its mean in the sample; NaN for a factor of classes
    classes: np.ndarray  # by level
    names: list[str]  # by class

    def encode(self, values: np.ndarray) -> np.ndarray:
        return _levels(self.edges, values.astype(np.float32).ravel()).reshape(values.shape)

    @classmethod
    def of_numbers(cls, sample: np.ndarray, breaks: list[float], unit: str) -> "Coding":
        known = sample[~np.isnan(sample)]
        finer = (
            np.quantile(known, np.linspace(0, 1, LEVELS_BY_RANK)),
            np.linspace(known.min(), known.max(), LEVELS_BY_VALUE),
        )
        limits = np.array(breaks, np.float32)
        edges = np.unique(np.concatenate([limits, *finer]).astype(np.float32))
        level = np.searchsorted(edges, known)
        counts, bounds = np.bincount(level, minlength=len(edges) + 1), np.r_[edges[0], edges, edges[-1]].astype(float)
        means = np.bincount(level, known, len(counts)) / np.maximum(counts, 1)
        values = np.where(counts > 0, means, (bounds[:-1] + bounds[1:]) / 2)
        return cls(edges, values, np.searchsorted(limits, np.append(edges, np.inf)), class_names(breaks, unit))

    @classmethod
    def of_classes(cls, codes: np.ndarray, labels: list[str]) -> "Coding":
        """`codes` rise. Those that share a label are one class."""
        names = list(dict.fromkeys(labels))
        return cls(
            codes[:-1].astype(np.float32), np.full(len(codes), np.nan), np.array(list(map(names.index, labels))), names
        )


@numba.njit(cache=True, nogil=True)
def _levels(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A search of fixed depth and no branches, several times as fast as NumPy's on values in no order."""
    padded, levels = np.full(256, np.inf, np.float32), np.empty(len(values), np.uint8)
    padded[: len(edges)] = edges
    for position, value in enumerate(values):
        level = 0
        for step in (128, 64, 32, 16, 8, 4, 2, 1):
            level += step * (padded[level + step - 1] < value)
        levels[position] = level if value == value else NO_DATA
    return levels
