"""Penalised logistic regression on every cell-day, solved on the table's structure.

A term varies by cell, by day of the season, or by the bin of one daily variable. So XᵀWX needs only
weights summed over pairs of those indices, and X itself is never formed. Smoothing is chosen by REML,
with the Fellner-Schall update of Wood and Fasiolo (2017).
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import linalg, special
from threadpoolctl import ThreadpoolController

from firemap.numerics.rows import LEVELS, Rows
from firemap.numerics.tally import tally
from firemap.threads import in_parallel

CELL, DAY = 0, 1  # a term's index; the daily variables follow, from 2
RIDGE = 0.01  # a very weak prior, which keeps collinear or fire-free directions finite
MOST_STEPS = 100
SMOOTHING_UPDATES = 3
TOLERANCE = 0.01  # in units of χ²: a step this small is nothing beside the fit's own uncertainty

_threads = ThreadpoolController()


@dataclass(frozen=True)
class Term:
    name: str
    index: int
    basis: np.ndarray  # a row for each value of the index
    penalties: np.ndarray  # a row for each smoothing parameter: the diagonal of its penalty


@dataclass(frozen=True)
class Solution:
    intercept: float
    coefficients: list[np.ndarray]  # by term
    covariances: list[np.ndarray]
    degrees_of_freedom: list[float]
    smoothing: np.ndarray
    log_likelihood: float
    converged: bool


class _Design:
    """The terms side by side in one block of columns per index, after the intercept."""

    def __init__(self, terms: list[Term], rows: Rows) -> None:
        self.rows = rows
        self.blocks: list[np.ndarray] = []
        self.block_columns: list[slice] = []
        self.term_columns = [slice(0)] * len(terms)
        self.width = 0
        for index, size in enumerate(rows.sizes):
            first = self.width
            bases = [np.ones((size, int(index == CELL)))]
            self.width += bases[0].shape[1]
            for number, term in enumerate(terms):
                if term.index == index:
                    bases.append(term.basis)
                    self.term_columns[number] = slice(self.width, self.width + term.basis.shape[1])
                    self.width += term.basis.shape[1]
            self.blocks.append(np.hstack(bases))
            self.block_columns.append(slice(first, self.width))
        self.penalties = np.zeros((sum(len(term.penalties) for term in terms), self.width))
        row = 0
        for term, columns in zip(terms, self.term_columns, strict=True):
            self.penalties[row : row + len(term.penalties), columns] = term.penalties
            row += len(term.penalties)
        self.ridge = np.r_[1e-8, np.full(self.width - 1, RIDGE)]

    def effects(self, coefficients: np.ndarray) -> list[np.ndarray]:
        return [block @ coefficients[at] for block, at in zip(self.blocks, self.block_columns, strict=True)]

    def derivatives(self, coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log likelihood, its gradient, and XᵀWX."""
        odds = [np.exp(effect.clip(-60, 60)) for effect in self.effects(coefficients)]
        parts = in_parallel(partial(self._of_block, odds), range(len(self.rows.blocks)))
        likelihood, gradient, information = (np.sum(own, axis=0) for own in zip(*parts, strict=True))
        return likelihood, gradient, information

    def _of_block(self, odds: list[np.ndarray], number: int) -> tuple[float, np.ndarray, np.ndarray]:
        (fire, bins), cells = self.rows.block(number), self.rows.blocks[number]
        likelihood, cell_residual, day_residual, bin_residual, cell_day, cell_bin, day_bin, bin_bin = tally(
            fire, self.rows.day, bins, odds[CELL][cells], odds[DAY], np.reshape(odds[2:], (-1, LEVELS))
        )
        blocks = [self.blocks[CELL][cells], *self.blocks[1:]]
        residuals = [cell_residual, day_residual, *bin_residual]
        weights = [cell_day.sum(axis=1), cell_day.sum(axis=0), *day_bin.sum(axis=1)]
        pairs = {(CELL, DAY): cell_day}
        for k in range(len(cell_bin)):
            pairs |= {(CELL, k + 2): cell_bin[k], (DAY, k + 2): day_bin[k]}
            pairs |= {(j + 2, k + 2): bin_bin[j, k] for j in range(k)}

        information, at = np.empty((self.width, self.width)), self.block_columns
        for index, block in enumerate(blocks):
            scaled = block * np.sqrt(weights[index])[:, None]
            information[at[index], at[index]] = scaled.T @ scaled
        for (first, second), table in pairs.items():
            cross = blocks[first].T @ (table @ blocks[second])
            information[at[first], at[second]], information[at[second], at[first]] = cross, cross.T
        gradient = np.concatenate([residual @ block for residual, block in zip(residuals, blocks, strict=True)])
        return likelihood, gradient, information


# At these sizes BLAS threads only get in each other's way, and one thread gives repeatable sums.
@_threads.wrap(limits=1)
def solve(
    terms: list[Term], rows: Rows, smoothing: np.ndarray | None = None, start: list[np.ndarray] | None = None
) -> Solution:
    """Fit the terms, with the given smoothing parameters or else by REML. `start` has coefficients by term."""
    design = _Design(terms, rows)
    updates = SMOOTHING_UPDATES if smoothing is None and len(design.penalties) else 0
    smoothing = np.full(len(design.penalties), 3.0) if smoothing is None else smoothing
    coefficients = np.zeros(design.width)
    coefficients[0] = special.logit(rows.rate)
    if start:
        for columns, values in zip(design.term_columns, start, strict=True):
            coefficients[columns] = values
        # Keep the mean odds at the base rate's, so that the first steps are not spent on the level.
        coefficients[0] -= sum(np.log(np.exp(effect).mean()) for effect in design.effects(np.r_[0, coefficients[1:]]))

    converged, distance = False, np.inf
    for _ in range(MOST_STEPS):
        likelihood, gradient, information = design.derivatives(coefficients)
        working = information @ coefficients + gradient
        # Far from the optimum the quadratic model is too rough to be worth tuning on at length.
        for _ in range(updates if distance < 100 else min(updates, 1)):
            smoothing = _fellner_schall(design, smoothing, information, working)
        penalty = smoothing @ design.penalties + design.ridge
        factor = linalg.cho_factor(information + np.diag(penalty), check_finite=False)
        step = linalg.cho_solve(factor, working, check_finite=False) - coefficients
        distance = step @ information @ step
        # With rare events Newton's method overshoots exponentially. This length cannot.
        rise = max(sum(effect.max() for effect in design.effects(step)), 1e-9)
        coefficients += step * np.log1p(rise) / rise
        if converged := bool(distance < TOLERANCE):
            break

    covariance = linalg.cho_solve(factor, np.eye(design.width), check_finite=False)
    influence = np.eye(design.width) - covariance * penalty
    # tr(2F - F²), which suits a test better than tr F does, as it allows for the smoothing's bias.
    freedom = 2 * np.diag(influence) - np.einsum("ij,ji->i", influence, influence)
    return Solution(
        float(coefficients[0]),
        [coefficients[at] for at in design.term_columns],
        [covariance[at, at] for at in design.term_columns],
        [float(freedom[at].sum()) for at in design.term_columns],
        smoothing,
        likelihood,
        converged,
    )


def _fellner_schall(design: _Design, smoothing: np.ndarray, information: np.ndarray, working: np.ndarray) -> np.ndarray:
    """λ times (tr S⁻¹Sⱼ - tr VSⱼ) / βᵀSⱼβ. With diagonal penalties only V's diagonal is needed."""
    penalty = smoothing @ design.penalties + design.ridge
    factor = linalg.cholesky(information + np.diag(penalty), overwrite_a=True, check_finite=False)
    inverse = linalg.lapack.dtrtri(factor, overwrite_c=True)[0]
    coefficients = inverse @ (working @ inverse)
    explained = design.penalties @ (1 / penalty - np.einsum("ij,ij->i", inverse, inverse))
    ratio = np.maximum(explained, 1e-300) / np.maximum(design.penalties @ coefficients**2, 1e-300)
    return (smoothing * ratio.clip(1e-2, 1e2)).clip(1e-3, 1e7)
