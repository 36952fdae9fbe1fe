"""How far belief moves from one resample of the fires to another, and what follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.susceptibility.results.belief import Masses
from firemap.analyses.susceptibility.results.resampling import DEGREES_OF_FREEDOM
from firemap.threads import in_parallel

CONFIDENCE = 0.9  # of the interval
LEAST_ROOM = 1e-6  # keeps the relative spread finite at a belief of 0 or 1
MOST_ROWS_A_TABLE = 2000
COMBINATIONS_AT_ONCE = 512  # so that the work stays in the processor's cache
COMBINATIONS_A_TASK = 64 * COMBINATIONS_AT_ONCE


def distinct_combinations(
    classes: Sequence[np.ndarray], class_counts: Sequence[int]
) -> tuple[list[np.ndarray], np.ndarray]:
    """The combinations of classes that some pixels have, by factor; and each pixel's position among them."""
    key = np.zeros(classes[0].size, np.int64)  # a number with a digit for each factor
    possible_keys = 1
    for class_of_pixel, class_count in zip(classes, class_counts, strict=True):
        if possible_keys * class_count > np.iinfo(np.int64).max:
            key, seen = pd.factorize(key)
            possible_keys = len(seen)
        key *= class_count
        key += class_of_pixel.ravel()
        possible_keys *= class_count
    position, seen = pd.factorize(key)
    example_pixel = np.empty(len(seen), np.int64)
    example_pixel[position] = np.arange(len(position))
    combinations = [class_of_pixel.ravel()[example_pixel] for class_of_pixel in classes]
    return combinations, position.reshape(classes[0].shape)


@dataclass
class _JointTable:
    factors: list[int]  # their positions
    terms: np.ndarray  # terms x the factors' joint classes x resamples


class Spread:
    """The standard deviation of combined belief, given each factor's masses as classes x resamples.

    As in `Combiner`, the factors' terms multiply or add, so several factors make one table by their joint classes.
    """

    def __init__(self, factors: Sequence[Masses], combination: str) -> None:
        self.is_dempster = combination == "dempster"
        self.join = np.multiply if self.is_dempster else np.add
        self.class_counts = [len(masses.belief) for masses in factors]
        self.tables: list[_JointTable] = []
        for number, masses in enumerate(factors):
            terms = masses.commonalities if self.is_dempster else [masses.belief / len(factors)]
            self._add_factor(number, np.array(terms, np.float32))

    def _add_factor(self, number: int, terms: np.ndarray) -> None:
        """Join it to the last table if that stays small, or else start another."""
        term_count, classes, resamples = terms.shape
        if self.tables and self.tables[-1].terms.shape[1] * classes <= MOST_ROWS_A_TABLE:
            table = self.tables[-1]
            table.terms = self.join(table.terms[:, :, None], terms[:, None]).reshape(term_count, -1, resamples)
            table.factors.append(number)
        else:
            self.tables.append(_JointTable([number], terms))

    def __call__(self, classes: Sequence[np.ndarray]) -> np.ndarray:
        """`classes` has a flat array for each factor."""
        rows_by_table = [self._rows_in(table, classes) for table in self.tables]
        spread = np.empty(len(classes[0]))

        def fill(first: int) -> None:
            for start in range(first, min(first + COMBINATIONS_A_TASK, len(spread)), COMBINATIONS_AT_ONCE):
                batch = slice(start, start + COMBINATIONS_AT_ONCE)
                beliefs = self._beliefs([rows[batch] for rows in rows_by_table])
                beliefs -= beliefs.mean(axis=1, keepdims=True)
                sums_of_squares = np.einsum("cr,cr->c", beliefs, beliefs)
                spread[batch] = np.sqrt(sums_of_squares / beliefs.shape[1])

        in_parallel(fill, range(0, len(spread), COMBINATIONS_A_TASK))
        return spread

    def _rows_in(self, table: _JointTable, classes: Sequence[np.ndarray]) -> np.ndarray:
        shape = [self.class_counts[number] for number in table.factors]
        return np.ravel_multi_index([classes[number] for number in table.factors], shape)

    def _beliefs(self, rows_by_table: list[np.ndarray]) -> np.ndarray:
        """Combinations x resamples."""
        total = self.tables[0].terms.take(rows_by_table[0], axis=1)
        for table, rows in zip(self.tables[1:], rows_by_table[1:], strict=True):
            self.join(total, table.terms.take(rows, axis=1), out=total)
        if not self.is_dempster:
            [mean_belief] = total
            return mean_belief
        # Dempster's rule as `Combiner` states it, in place for speed.
        fire, no_fire, either = total
        fire_alone = np.subtract(fire, either, out=fire)
        agreement = np.add(no_fire, fire_alone, out=no_fire)
        return np.divide(fire_alone, agreement, out=fire_alone)


def relative_spread(belief: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """spread / √(belief · (1 - belief)), from 0 to 1: the spread as a share of the most that such a belief allows.

    A value between 0 and 1 has little room to move near either end, however thin its evidence. This takes that out.

    >>> relative_spread(np.array([0.5, 0.1, 0.0]), np.array([0.05, 0.03, 0.0])).round(3).tolist()
    [0.1, 0.1, 0.0]
    """
    room = np.sqrt(belief * (1 - belief))
    return np.minimum(spread / np.maximum(room, LEAST_ROOM), 1)


class Interval(NamedTuple):
    low: np.ndarray
    high: np.ndarray


def interval(belief: np.ndarray, spread: np.ndarray) -> Interval:
    """Where belief would fall, nine times in ten, if it were learned again from as many fresh seasons.

    Both this belief and that one stray, so they differ by √2 spreads. The interval is even on the scale of
    arcsin √belief, on which a spread is half the relative spread, so it stays between 0 and 1.
    """
    student_t = special.stdtrit(DEGREES_OF_FREEDOM, (1 + CONFIDENCE) / 2)
    margin = student_t * np.sqrt(2) * relative_spread(belief, spread) / 2
    angle = np.arcsin(np.sqrt(belief))
    low = np.sin(np.maximum(angle - margin, 0)) ** 2
    high = np.sin(np.minimum(angle + margin, np.pi / 2)) ** 2
    return Interval(np.minimum(low, belief), np.maximum(high, belief))
