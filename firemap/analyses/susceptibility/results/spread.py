"""How far belief moves from one resample of the fires to another, and what follows from that."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.susceptibility.results.belief import Masses
from firemap.analyses.susceptibility.results.resampling import DEGREES_OF_FREEDOM
from firemap.threads import in_parallel

LEVEL = 0.9  # of the interval
MOST_ROWS_A_TABLE = 2000
COMBINATIONS_AT_ONCE = 512  # so that the work stays in the processor's cache
COMBINATIONS_A_TASK = 64 * COMBINATIONS_AT_ONCE


def distinct(classes: Sequence[np.ndarray], sizes: Sequence[int]) -> tuple[list[np.ndarray], np.ndarray]:
    """The combinations of classes that some pixels have, by factor; and each pixel's position among them."""
    key = np.zeros(classes[0].size, np.int64)
    possible = 1
    for numbers, size in zip(classes, sizes, strict=True):
        if possible * size >= 2**63:
            key, seen = pd.factorize(key)
            possible = len(seen)
        key *= size
        key += numbers.ravel()
        possible *= size
    position, seen = pd.factorize(key)
    example = np.empty(len(seen), np.int64)
    example[position] = np.arange(len(position))
    return [numbers.ravel()[example] for numbers in classes], position.reshape(classes[0].shape)


class Spread:
    """The standard deviation of combined belief, given each factor's masses as classes x resamples.

    As in `Combiner`, the factors' parts multiply or add, so several factors make one table by their joint classes.
    """

    def __init__(self, factors: Sequence[Masses], combination: str) -> None:
        self.is_dempster = combination == "dempster"
        self.join = np.multiply if self.is_dempster else np.add
        self.sizes = [len(masses.belief) for masses in factors]
        self.tables: list[np.ndarray] = []  # each is parts x joint classes x resamples
        self.members: list[list[int]] = []  # the factors of each table
        for number, masses in enumerate(factors):
            if self.is_dempster:
                parts = np.array([1 - masses.disbelief, 1 - masses.belief, masses.uncertainty], np.float32)
            else:
                parts = np.array([masses.belief / len(factors)], np.float32)
            if self.tables and self.tables[-1].shape[1] * self.sizes[number] <= MOST_ROWS_A_TABLE:
                joint = self.join(self.tables[-1][:, :, None], parts[:, None])
                self.tables[-1] = joint.reshape(len(parts), -1, parts.shape[-1])
                self.members[-1].append(number)
            else:
                self.tables.append(parts)
                self.members.append([number])

    def __call__(self, classes: Sequence[np.ndarray]) -> np.ndarray:
        """`classes` has a flat array for each factor."""
        keys = [
            np.ravel_multi_index([classes[number] for number in members], [self.sizes[number] for number in members])
            for members in self.members
        ]
        spread = np.empty(len(classes[0]))

        def fill(first: int) -> None:
            for start in range(first, min(first + COMBINATIONS_A_TASK, len(spread)), COMBINATIONS_AT_ONCE):
                some = slice(start, start + COMBINATIONS_AT_ONCE)
                beliefs = self._beliefs([key[some] for key in keys])
                beliefs -= beliefs.mean(axis=1, keepdims=True)
                spread[some] = np.sqrt(np.einsum("pr,pr->p", beliefs, beliefs) / beliefs.shape[1])

        in_parallel(fill, range(0, len(spread), COMBINATIONS_A_TASK))
        return spread

    def _beliefs(self, keys: list[np.ndarray]) -> np.ndarray:
        """Combinations x resamples."""
        total = self.tables[0].take(keys[0], axis=1)
        for table, key in zip(self.tables[1:], keys[1:], strict=True):
            self.join(total, table.take(key, axis=1), out=total)
        if not self.is_dempster:
            return total[0]
        for_fire, against, neither = total
        for_fire -= neither
        against += for_fire
        return np.divide(for_fire, against, out=for_fire)


def relative_spread(belief: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """spread / √(belief · (1 - belief)), from 0 to 1: the spread as a share of the most that such a belief allows.

    A value between 0 and 1 has little room to move near either end, however thin its evidence. This takes that out.

    >>> relative_spread(np.array([0.5, 0.1, 0.0]), np.array([0.05, 0.03, 0.0])).round(3).tolist()
    [0.1, 0.1, 0.0]
    """
    room = np.sqrt(belief * (1 - belief))
    return np.minimum(spread / np.maximum(room, 1e-6), 1)


def interval(belief: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where belief would fall, nine times in ten, if it were learned again from as many fresh seasons.

    Both this belief and that one stray, so they differ by √2 spreads. The interval is even on the scale of
    arcsin √belief, on which a spread is half the relative spread, so it stays between 0 and 1.
    """
    student_t = special.stdtrit(DEGREES_OF_FREEDOM, (1 + LEVEL) / 2)
    margin = student_t * np.sqrt(2) * relative_spread(belief, spread) / 2
    angle = np.arcsin(np.sqrt(belief))
    low = np.sin(np.maximum(angle - margin, 0)) ** 2
    high = np.sin(np.minimum(angle + margin, np.pi / 2)) ** 2
    return np.minimum(low, belief), np.maximum(high, belief)
