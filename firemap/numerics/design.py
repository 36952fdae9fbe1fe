"""The design matrix X of an additive logit, which is never formed.

A term varies by cell, by day of the season, or by the bin of one daily variable. So XᵀWX needs only the weights
summed over pairs of those indices.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from firemap.numerics.rows import LEVELS, Rows
from firemap.numerics.tally import Tally, tally
from firemap.threads import in_parallel

# What a term can vary by. The other daily variables follow the first.
CELL = 0
DAY = 1
FIRST_VARIABLE = 2

LARGEST_EFFECT = 60  # on the logit, so that products of odds stay finite


@dataclass(frozen=True)
class Term:
    name: str
    index: int  # what it varies by
    basis: np.ndarray  # a row for each value of the index
    penalties: np.ndarray  # a row for each smoothing parameter: the diagonal of its penalty


class Derivatives(NamedTuple):
    log_likelihood: float
    gradient: np.ndarray  # Xᵀ(y − p)
    information: np.ndarray  # XᵀWX, which is minus the Hessian


class Design:
    """The terms side by side, after the intercept, with those of one index together."""

    def __init__(self, terms: list[Term], rows: Rows) -> None:
        self.rows = rows
        self.bases: list[np.ndarray] = []  # by index: its values x its columns
        self.index_columns: list[slice] = []
        self.term_columns = [slice(0)] * len(terms)
        self.width = 0
        for index, size in enumerate(rows.sizes):
            self._add_index(index, size, terms)

        self.penalties = np.zeros((sum(len(term.penalties) for term in terms), self.width))
        first_row = 0
        for term, columns in zip(terms, self.term_columns, strict=True):
            self.penalties[first_row : first_row + len(term.penalties), columns] = term.penalties
            first_row += len(term.penalties)

    def _add_index(self, index: int, size: int, terms: list[Term]) -> None:
        first_column = self.width
        intercept = np.ones((size, 1 if index == CELL else 0))
        bases = [intercept]
        self.width += intercept.shape[1]
        for number, term in enumerate(terms):
            if term.index == index:
                bases.append(term.basis)
                self.term_columns[number] = slice(self.width, self.width + term.basis.shape[1])
                self.width += term.basis.shape[1]
        self.bases.append(np.hstack(bases))
        self.index_columns.append(slice(first_column, self.width))

    def effects(self, coefficients: np.ndarray) -> list[np.ndarray]:
        """By index: what each of its values adds to the logit."""
        return [basis @ coefficients[columns] for basis, columns in zip(self.bases, self.index_columns, strict=True)]

    def largest_rise(self, step: np.ndarray) -> float:
        """The most that a change of the coefficients can add to a row's logit."""
        return sum(effect.max() for effect in self.effects(step))

    def derivatives(self, coefficients: np.ndarray) -> Derivatives:
        odds = self._odds(coefficients)
        blocks = in_parallel(partial(self._block_derivatives, odds), range(len(self.rows.blocks)))
        return Derivatives(
            np.sum([block.log_likelihood for block in blocks]),
            np.sum([block.gradient for block in blocks], axis=0),
            np.sum([block.information for block in blocks], axis=0),
        )

    def derivatives_by_part(
        self, coefficients: np.ndarray, periods: list[np.ndarray], areas: list[np.ndarray]
    ) -> list[Derivatives]:
        """Of the rows of each period in each area. A period lists its dates, and an area its cells."""
        odds = self._odds(coefficients)
        parts = list(product(periods, areas))
        sums = [Derivatives(0.0, np.zeros(self.width), np.zeros((self.width, self.width))) for _ in parts]
        for number, block in enumerate(self.rows.blocks):
            outcomes, bins = self.rows.block(number)
            for part, (dates, all_cells) in enumerate(parts):
                cells = all_cells[(all_cells >= block.start) & (all_cells < block.stop)]
                if len(cells):
                    part_outcomes = _part_of(outcomes, cells - block.start, dates)
                    part_bins = _part_of(bins, cells - block.start, dates)
                    added = self._derivatives_of(odds, part_outcomes, part_bins, cells, self.rows.day[dates])
                    sums[part] = Derivatives(
                        sums[part].log_likelihood + added.log_likelihood,
                        sums[part].gradient + added.gradient,
                        sums[part].information + added.information,
                    )
        return sums

    def _odds(self, coefficients: np.ndarray) -> list[np.ndarray]:
        return [np.exp(effect.clip(-LARGEST_EFFECT, LARGEST_EFFECT)) for effect in self.effects(coefficients)]

    def _block_derivatives(self, odds: list[np.ndarray], number: int) -> Derivatives:
        outcomes, bins = self.rows.block(number)
        return self._derivatives_of(odds, outcomes, bins, self.rows.blocks[number], self.rows.day)

    def _derivatives_of(
        self, odds: list[np.ndarray], outcomes: np.ndarray, bins: np.ndarray, cells: slice | np.ndarray, day: np.ndarray
    ) -> Derivatives:
        bin_odds = np.reshape(odds[FIRST_VARIABLE:], (-1, LEVELS))
        sums = tally(outcomes, day, bins, odds[CELL][cells], odds[DAY], bin_odds)

        bases = [self.bases[CELL][cells], *self.bases[DAY:]]
        residuals = [sums.residual_by_cell, sums.residual_by_day, *sums.residual_by_bin]
        gradient = np.concatenate([residual @ basis for residual, basis in zip(residuals, bases, strict=True)])
        return Derivatives(sums.log_likelihood, gradient, self._information(sums, bases))

    def _information(self, sums: Tally, bases: list[np.ndarray]) -> np.ndarray:
        information = np.empty((self.width, self.width))
        columns = self.index_columns
        for index, weights in enumerate(_weights_by_index(sums)):
            scaled = bases[index] * np.sqrt(weights)[:, None]
            information[columns[index], columns[index]] = scaled.T @ scaled
        for (first, second), weights in _weights_by_pair(sums).items():
            cross = bases[first].T @ (weights @ bases[second])
            information[columns[first], columns[second]] = cross
            information[columns[second], columns[first]] = cross.T
        return information


def _part_of(table: np.ndarray, cells: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Of a table whose last axes are cells x dates. Both lists rise."""
    if len(cells) < table.shape[-2]:
        table = table.take(cells, axis=-2)
    if len(dates) < table.shape[-1]:
        table = table.take(dates, axis=-1)
    return table


def _weights_by_index(sums: Tally) -> list[np.ndarray]:
    by_cell = sums.weight_by_cell_and_day.sum(axis=1)
    by_day = sums.weight_by_cell_and_day.sum(axis=0)
    return [by_cell, by_day, *sums.weight_by_day_and_bin.sum(axis=1)]


def _weights_by_pair(sums: Tally) -> dict[tuple[int, int], np.ndarray]:
    pairs = {(CELL, DAY): sums.weight_by_cell_and_day}
    for variable in range(len(sums.residual_by_bin)):
        index = FIRST_VARIABLE + variable
        pairs[CELL, index] = sums.weight_by_cell_and_bin[variable]
        pairs[DAY, index] = sums.weight_by_day_and_bin[variable]
        for earlier in range(variable):
            pairs[FIRST_VARIABLE + earlier, index] = sums.weight_by_two_bins[earlier, variable]
    return pairs
