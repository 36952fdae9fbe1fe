"""How sure an additive logit is, when events cluster in time and in space.

The fit's posterior covariance takes rows as independent. Two jackknives, one that leaves out each period and one each
area, say how much more the coefficients really vary, and that excess is added to it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, stats
from threadpoolctl import ThreadpoolController

from firemap.numerics.design import Design, Term
from firemap.numerics.rows import Rows
from firemap.numerics.solver import TINY, Solution

LEVEL = 0.95
FEWEST_CLUSTERS = 3  # for a jackknife
SHAPES_TESTED = 6  # a curve's smoothest: a line, a bow, an S...
FREEDOM_OF_AN_S = 3  # and a line has 1
FREEDOM_LIMITS = (2, 1e6)
SMALLEST_NOISE = 1e-100
SMALLEST_SHARE_KEPT = 1e-9  # the rows say nothing of a shape of which the fit keeps less

_threads = ThreadpoolController()


class TermTest(NamedTuple):
    p_value: float
    design_effect: float  # the variance, over what it would be with independent rows


class Uncertainty:
    """Bands and tests for one fit. `periods` numbers each date's cluster, and `areas` each cell's."""

    @_threads.wrap(limits=1)
    def __init__(self, terms: list[Term], rows: Rows, fit: Solution, periods: np.ndarray, areas: np.ndarray) -> None:
        design = Design(terms, rows)
        self._term_columns = [np.arange(design.width)[columns] for columns in design.term_columns]
        self._penalty = fit.penalty
        self._term_freedom = fit.degrees_of_freedom
        self._is_straight = design.penalties.sum(axis=0) == 0
        coefficients = np.zeros(design.width)
        coefficients[0] = fit.intercept
        for columns, of_term in zip(self._term_columns, fit.coefficients, strict=True):
            coefficients[columns] = of_term

        _, gradient, information = design.derivatives(coefficients)
        precision = information + np.diag(fit.penalty)
        self._posterior = linalg.inv(precision)
        self._sampling = self._posterior @ information @ self._posterior  # without the allowance for smoothing's bias
        self._coefficients = self._posterior @ (information @ coefficients + gradient)
        self._variance_of_level = 1 / precision[0, 0]

        one_period = [np.arange(len(periods))]
        one_area = [np.arange(len(areas))]
        self._by_period = _jackknife(design, coefficients, precision, _members(periods), one_area)
        self._by_area = _jackknife(design, coefficients, precision, one_period, _members(areas))

    def margin(self, term: int, basis: np.ndarray) -> np.ndarray:
        """Half the width of a 95% band, at the points whose rows of the term's basis are given."""
        columns = self._term_columns[term]
        block = np.ix_(columns, columns)
        posterior = np.einsum("ij,ij->i", basis @ self._posterior[block], basis)
        sampling = np.einsum("ij,ij->i", basis @ self._sampling[block], basis)
        excess = np.zeros(len(basis))
        noise = np.zeros(len(basis))
        for shifts in (self._by_period, self._by_area):
            if len(shifts):
                jackknife = np.square(shifts[:, columns] @ basis.T).sum(axis=0)
                excess += jackknife - sampling
                noise += jackknife**2 / (len(shifts) - 1)
        # A centred curve's band pinches where it crosses 0. Smoothing's bias does not, once the curve bends.
        bend = np.clip((self._term_freedom[term] - 1) / (FREEDOM_OF_AN_S - 1), 0, 1)
        posterior += bend * self._variance_of_level
        excess = excess.clip(min=0)
        return stats.t.ppf((1 + LEVEL) / 2, _freedom(posterior, excess, noise)) * np.sqrt(posterior + excess)

    @_threads.wrap(limits=1)
    def test(self, terms: Sequence[int], is_of_place: bool = False, has_peaks: bool = False) -> TermTest:
        """Whether some terms have any effect. For one that `is_of_place`, areas that differ are the effect itself.

        The statistic is a weighted sum of squares of the terms' smoothest shapes, each in its standard errors. Neither
        the weights nor those ratios depend on how much the terms were smoothed, so choosing that from the same data
        cannot flatter the test. Over its mean under no effect, it is taken as F with matching moments.

        Most effects simply rise or fall, so the kth shape weighs 1 / k². For one that `has_peaks`, all weigh the same.
        """
        columns = np.concatenate([self._term_columns[term] for term in terms])
        shapes = self._weighted_shapes(columns, has_peaks)
        if not len(shapes):
            return TermTest(1.0, 1.0)
        block = np.ix_(columns, columns)
        posterior = self._posterior[block]
        # With no effect these terms have no bias from smoothing, but the others still do.
        independent = shapes @ (posterior - posterior * self._penalty[columns] @ posterior) @ shapes.T
        sampling = shapes @ self._sampling[block] @ shapes.T

        excess = np.zeros_like(independent)
        noise = 0.0
        for shifts in [self._by_period] if is_of_place else [self._by_period, self._by_area]:
            if len(shifts):
                shape_shifts = shifts[:, columns] @ shapes.T
                jackknife = shape_shifts.T @ shape_shifts
                excess += jackknife - sampling
                noise += np.square(jackknife).sum() / (len(shifts) - 1)
        covariance = independent + excess if excess.trace() > 0 else independent

        mean = covariance.trace()
        statistic = np.square(shapes @ self._coefficients[columns]).sum() / mean
        freedom = max(mean**2 / np.square(covariance).sum(), 1)
        p_value = stats.f.sf(statistic, freedom, _freedom(independent.trace(), mean - independent.trace(), noise))
        return TermTest(float(p_value), float(mean / independent.trace()))

    def _weighted_shapes(self, columns: np.ndarray, has_peaks: bool) -> np.ndarray:
        """Shapes x columns: from coefficients to the shapes' sizes in standard errors, times their weights' roots."""
        precision = linalg.inv(self._posterior[np.ix_(columns, columns)])
        information = precision - np.diag(self._penalty[columns])  # that the other terms leave
        rising_share_kept, directions = linalg.eigh(information, precision)
        share_kept = rising_share_kept[::-1]
        shapes = directions.T[::-1] @ precision

        straight = max(int(self._is_straight[columns].sum()), 1)  # these count as the first shape together
        rank = 1 + np.arange(len(columns)) // straight
        is_tested = (rank <= SHAPES_TESTED) & (share_kept > SMALLEST_SHARE_KEPT)
        weight = 1 if has_peaks else 1 / rank[is_tested] ** 2
        return shapes[is_tested] * np.sqrt(weight / share_kept[is_tested])[:, None]


def _members(cluster: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(cluster == number) for number in np.unique(cluster)]


def _jackknife(
    design: Design, coefficients: np.ndarray, precision: np.ndarray, periods: list[np.ndarray], areas: list[np.ndarray]
) -> np.ndarray:
    """Clusters x coefficients, scaled so that its cross product is the jackknife's covariance.

    Leaving a cluster out moves the coefficients by (XᵀWX + S − its part of XᵀWX)⁻¹ times its gradient, to one step
    of Newton's method. Unlike the plain sandwich, this allows for how far the fit has bent towards the cluster.
    """
    shifts = []
    for _, gradient, information in design.derivatives_by_part(coefficients, periods, areas):
        if information.any():
            cholesky = linalg.cho_factor(precision - information, overwrite_a=True, check_finite=False)
            shifts.append(linalg.cho_solve(cholesky, gradient, check_finite=False))
    clusters = len(shifts)
    if clusters < FEWEST_CLUSTERS:
        return np.empty((0, design.width))
    return (shifts - np.mean(shifts, axis=0)) * np.sqrt((clusters - 1) / clusters)


def _freedom(independent: np.ndarray, excess: np.ndarray, noise: np.ndarray | float) -> np.ndarray:
    """Satterthwaite's degrees of freedom of the variance `independent + excess`. `noise` is half its own variance.

    With no excess the jackknives play no part. Their noise counts in full once they double the variance.
    """
    share_counted = np.minimum(excess / np.maximum(independent, TINY), 1)
    freedom = np.square(independent + excess) / np.maximum(share_counted * noise, SMALLEST_NOISE)
    return np.clip(freedom, *FREEDOM_LIMITS)
