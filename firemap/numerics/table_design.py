"""The design matrix of an additive logit on loose rows, which have no cells or days in common.

Each column of the table is a variable, held as levels. As on a grid, XᵀWX needs only the weights summed over pairs
of levels.
"""

from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import special

from firemap.numerics.design import CELL, FIRST_VARIABLE, Derivatives, Design, Term
from firemap.numerics.rows import LEVELS, Rows
from firemap.numerics.trees import compiled

MOST_ROWS_TO_FORM = 2000  # with so few, forming X is quicker than a table for each pair of variables


class TableDesign(Design):
    def __init__(self, terms: list[Term], levels: np.ndarray, is_event: np.ndarray) -> None:
        """`levels` is variables x rows, in bytes. The terms must be one for each variable, in the same order."""
        # The rows are the dates of one cell, whose only column is the intercept.
        outcomes = is_event.astype(np.int8)[:, None]
        super().__init__(terms, Rows(outcomes, np.zeros(len(is_event)), 1, [levels[:, :, None]]))
        self._levels = np.ascontiguousarray(levels)
        self._is_event = is_event

    def _logit(self, coefficients: np.ndarray) -> np.ndarray:
        effects = self.effects(coefficients)
        return _summed_effects(effects[CELL].item(), np.reshape(effects[FIRST_VARIABLE:], (-1, LEVELS)), self._levels)

    def largest_rise(self, step: np.ndarray) -> float:
        """Among the rows that there are. With many variables, none has the highest effect of each."""
        return self._logit(step).max()

    def derivatives(self, coefficients: np.ndarray) -> Derivatives:
        logit = self._logit(coefficients)
        probability = special.expit(logit)
        residual = self._is_event - probability
        weight = probability * (1 - probability)
        chance_of_outcome = np.maximum(1 - np.abs(residual), np.finfo(float).tiny)
        log_likelihood = float(np.log(chance_of_outcome).sum())
        if len(logit) <= MOST_ROWS_TO_FORM:
            scaled = self._matrix * np.sqrt(weight)[:, None]
            return Derivatives(log_likelihood, residual @ self._matrix, scaled.T @ scaled)
        return Derivatives(log_likelihood, self._column_sums(residual), self._information_by_pairs(weight))

    @cached_property
    def _matrix(self) -> np.ndarray:
        at_rows = [basis[level] for basis, level in zip(self.bases[FIRST_VARIABLE:], self._levels, strict=True)]
        return np.column_stack([np.ones(len(self._is_event)), *at_rows])

    def _column_sums(self, values: np.ndarray) -> np.ndarray:
        """Xᵀv."""
        by_level = _sums_by_level(self._levels, values)
        by_variable = map(np.matmul, by_level, self.bases[FIRST_VARIABLE:])
        return np.concatenate([[values.sum()], *by_variable])

    def _information_by_pairs(self, weight: np.ndarray) -> np.ndarray:
        bases = self.bases[FIRST_VARIABLE:]
        columns = self.index_columns[FIRST_VARIABLE:]
        information = np.empty((self.width, self.width))
        information[0] = information[:, 0] = self._column_sums(weight)
        for variable, by_level in enumerate(_sums_by_level(self._levels, weight)):
            information[columns[variable], columns[variable]] = (bases[variable].T * by_level) @ bases[variable]

        by_pair = np.empty((LEVELS, LEVELS))  # one table for every pair in turn, which stays in the processor's cache
        for first, second in combinations(range(len(bases)), 2):
            _sum_by_pair(self._levels[first], self._levels[second], weight, by_pair)
            cross = bases[first].T @ (by_pair @ bases[second])
            information[columns[first], columns[second]] = cross
            information[columns[second], columns[first]] = cross.T
        return information


@compiled
def _summed_effects(intercept: float, effects: np.ndarray, levels: np.ndarray) -> np.ndarray:
    total = np.full(levels.shape[1], intercept)
    for variable in range(len(levels)):
        for row in range(len(total)):
            total[row] += effects[variable, levels[variable, row]]
    return total


@compiled
def _sums_by_level(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(levels), LEVELS))
    for variable in range(len(levels)):
        for row in range(len(values)):
            sums[variable, levels[variable, row]] += values[row]
    return sums


@compiled
def _sum_by_pair(first: np.ndarray, second: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    sums[:] = 0
    for row in range(len(values)):
        sums[first[row], second[row]] += values[row]
