"""Combinations of classes that training hardly saw.

Belief takes the factors to be independent, so it is as sure of a swamp on a cliff as of swamps and of cliffs, and
resampling cannot tell. Classes are judged two at a time: with many factors, nearly every whole combination is rare.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from firemap.analyses.susceptibility.results.stored import NO_CLASS, StoredSusceptibility

FEW_FIRES = 3
LITTLE_LAND = 0.002  # as a share of the land that is learned from


class Finding(NamedTuple):
    factors: list[str]  # one or two
    is_rare: np.ndarray  # by pixel: whether its class, or pair of classes, was hardly seen


def hardly_seen(
    stored: StoredSusceptibility, cause: str, names: Sequence[str], classes: Sequence[np.ndarray]
) -> np.ndarray:
    is_marked = np.zeros(classes[0].shape, bool)
    for finding in findings(stored, cause, names, classes):
        is_marked |= finding.is_rare
    return is_marked


def findings(
    stored: StoredSusceptibility, cause: str, names: Sequence[str], classes: Sequence[np.ndarray]
) -> Iterator[Finding]:
    """`classes` has the pixels' class numbers for each of the named factors. No data follows the last class."""
    classes_of = dict(zip(names, classes, strict=True))
    for one, other in combinations_with_replacement(names, 2):
        is_rare_pair = np.pad(_rare_pairs(stored, cause, one, other), (0, 1))
        if one == other:
            is_rare_class = is_rare_pair.diagonal().copy()
            is_rare_class[-1] = True  # a factor with no data adds no belief, which must not pass for safe land
            yield Finding([one], is_rare_class[classes_of[one]])
        elif is_rare_pair.any():
            pair = classes_of[one].astype(np.uint16) * is_rare_pair.shape[1] + classes_of[other]
            yield Finding([one, other], is_rare_pair.take(pair))


@lru_cache(maxsize=2048)
def _rare_pairs(stored: StoredSusceptibility, cause: str, one: str, other: str) -> np.ndarray:
    """Classes of one factor x those of the other: whether their land expected few fires, and had few."""
    share_of_land = _pair_shares(stored, one, other, stored.is_random_land("train"))
    share_of_fires = _pair_shares(stored, one, other, stored.is_drawn_fire(cause))
    fires = np.maximum(share_of_land, share_of_fires) * stored.fire_pixels(cause)
    has_few_fires = fires.round(6) < FEW_FIRES
    if one == other:
        return has_few_fires
    # With few fires in all, most pairs have few, though each of their classes is well enough known.
    return has_few_fires & (share_of_land < LITTLE_LAND)


def _pair_shares(stored: StoredSusceptibility, one: str, other: str, is_counted: np.ndarray) -> np.ndarray:
    """Classes of one factor x those of the other: their share of some of the sample's pixels."""
    shape = (len(stored.factors[one].class_names), len(stored.factors[other].class_names))
    first = stored.sample_classes(one)[is_counted]
    second = stored.sample_classes(other)[is_counted]
    has_both = (first != NO_CLASS) & (second != NO_CLASS)
    pair = np.ravel_multi_index((first[has_both], second[has_both]), shape)
    counts = np.bincount(pair, minlength=np.prod(shape)).reshape(shape)
    return counts / max(is_counted.sum(), 1)
