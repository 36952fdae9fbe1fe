"""Combinations of classes that training hardly saw.

Belief takes the factors to be independent, so it is as sure of a swamp on a cliff as of swamps and of cliffs, and
resampling cannot tell. Classes are judged two at a time: with many factors, nearly every whole combination is rare.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from firemap.analyses.susceptibility.results.stored import Stored

FEW_FIRES = 3
LITTLE_LAND = 0.002  # as a share of the land that is learned from


@lru_cache(maxsize=2048)
def _rare_pairs(stored: Stored, cause: str, one: str, other: str) -> np.ndarray:
    """Classes of one factor x those of the other: whether their land expected few fires, and had few."""
    shape = tuple(len(stored.factors[name].names) for name in (one, other))

    def shares(rows: np.ndarray) -> np.ndarray:
        first, second = (stored.classes(name)[rows] for name in (one, other))
        known = (first >= 0) & (second >= 0)
        counts = np.bincount(np.ravel_multi_index((first[known], second[known]), shape), minlength=np.prod(shape))
        return counts.reshape(shape) / max(rows.sum(), 1)

    land = shares(stored.area("train"))
    burnt = shares(stored.drawn(cause))
    fire_pixels = stored.fire_pixels(cause)
    has_few_fires = (np.maximum(land, burnt) * fire_pixels).round(6) < FEW_FIRES
    # With few fires in all, most pairs have few, though each of their classes is well enough known.
    return has_few_fires if one == other else has_few_fires & (land < LITTLE_LAND)


def findings(
    stored: Stored, cause: str, names: Sequence[str], classes: Sequence[np.ndarray]
) -> Iterator[tuple[list[str], np.ndarray]]:
    """One factor or two, and the pixels at which their classes were hardly seen. No data follows the last class."""
    by_name = dict(zip(names, classes, strict=True))
    for one, other in combinations_with_replacement(names, 2):
        rare = np.pad(_rare_pairs(stored, cause, one, other), (0, 1))
        if one == other:
            alone = rare.diagonal().copy()
            alone[-1] = True  # a factor with no data adds no belief, which must not pass for safe land
            yield [one], alone[by_name[one]]
        elif rare.any():
            yield [one, other], rare.take(by_name[one].astype(np.uint16) * rare.shape[1] + by_name[other])


def hardly_seen(stored: Stored, cause: str, names: Sequence[str], classes: Sequence[np.ndarray]) -> np.ndarray:
    marked = np.zeros(classes[0].shape, bool)
    for _, where in findings(stored, cause, names, classes):
        marked |= where
    return marked
