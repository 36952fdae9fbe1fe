"""The additive part of the continuation-ratio model, by penalised maximum likelihood.

Each variable has one curve at the lowest size threshold and one at the highest, and the thresholds between mix the
two. A variable with a direction is fitted as steps from knot to knot, none of which may go the wrong way. Both its
curves are then monotone, and so is every mixture of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special

from firemap.analyses.fire_size.distribution import GAP_CLASSES, Coefficients, Term, Values, gap_class, tilt_weights
from firemap.analyses.fire_size.level import is_at_risk
from firemap.analyses.fire_size.variables import INITIAL_SIZE

INTERCEPT_PENALTY = 0.1
KNOT_RIDGE = 0.02  # on a curve's height, beside 1 on each of its steps
INITIAL_SIZE_PENALTY_SHARE = 0.05  # it is known to matter, so it is hardly held back whatever the others need
TYPICAL_VARIANCE = 0.1  # of passing a threshold. It only scales the search
RELATIVE_TOLERANCE = 1e-7  # of the loss
SMALLEST_CHANCE = 1e-300


class _Parts(NamedTuple):
    """Of the vector that is searched over."""

    intercepts: np.ndarray
    gap_effects: np.ndarray
    lowest: np.ndarray  # the curves at the lowest threshold, as steps
    highest: np.ndarray


def _roughness(term: Term) -> np.ndarray:
    """The matrix R of a term's penalty c'Rc on its coefficients c: their squared steps, and a ridge."""
    identity = np.eye(term.coefficient_count)
    if term.levels:
        return identity
    steps = np.diff(identity[:-1], axis=0)
    ridge = np.diag([*np.full(len(term.knots), KNOT_RIDGE), 1])  # the last is for a missing value
    roughness = steps.T @ steps + ridge
    return INITIAL_SIZE_PENALTY_SHARE * roughness if term.name == INITIAL_SIZE else roughness


def _steps_to_curve(term: Term) -> np.ndarray:
    """The matrix from what is fitted to the effects at the knots.

    With a direction, what is fitted is the effect at the middle knot, the steps between knots, and the effect of a
    missing value.
    """
    matrix = np.eye(term.coefficient_count)
    if term.direction:
        steps_up_to_knot = np.tri(len(term.knots))
        middle_knot = len(term.knots) // 2
        matrix[:-1, :-1] = term.direction * (steps_up_to_knot - steps_up_to_knot[middle_knot])
        matrix[:-1, 0] = 1
    return matrix


def _lower_bounds(term: Term) -> np.ndarray:
    bounds = np.full(term.coefficient_count, -np.inf)
    if term.direction:
        bounds[1:-1] = 0
    return bounds


def _curve_basis(terms: list[Term], values: Values) -> np.ndarray:
    """Coefficients x fires: the effect on each fire of one coefficient being 1, and the others 0."""
    rows = []
    for term in terms:
        rows += [term.effect(values[term.name], unit) for unit in np.eye(term.coefficient_count)]
    return np.array(rows)


class AdditiveFit:
    """A row of the likelihood is one fire at one threshold that it was at risk of passing."""

    def __init__(self, thresholds: np.ndarray, terms: list[Term], values: Values, hectares: np.ndarray) -> None:
        self.terms = terms
        self.threshold_count = len(thresholds)
        self.intercept_count = len(thresholds) + GAP_CLASSES
        self.steps_to_curves = linalg.block_diag(*map(_steps_to_curve, terms))
        self.basis = self.steps_to_curves.T @ _curve_basis(terms, values)
        roughness = linalg.block_diag(*map(_roughness, terms))
        self.roughness = self.steps_to_curves.T @ roughness @ self.steps_to_curves / 2  # half for each of two curves

        # The rest are by row.
        at_risk = is_at_risk(thresholds, hectares)
        self.threshold, self.fire = np.nonzero(at_risk)
        self.has_passed = hectares[self.fire] > thresholds[self.threshold]
        self.share_of_highest = (1 + tilt_weights(len(thresholds))[self.threshold]) / 2
        self.share_of_lowest = 1 - self.share_of_highest
        self.gap_class = np.broadcast_to(gap_class(thresholds[:, None], values), at_risk.shape)[at_risk]

    def path(self, penalties: Sequence[float]) -> list[Coefficients]:
        """A fit for each penalty, each starting from the last."""
        step_bounds = np.concatenate([_lower_bounds(term) for term in self.terms])
        bounds = optimize.Bounds(np.r_[np.full(self.intercept_count, -np.inf), step_bounds, step_bounds], np.inf)
        hessian_diagonal = self._sums_by_coefficient(np.full(len(self.fire), TYPICAL_VARIANCE), power=2)
        vector = np.zeros(len(hessian_diagonal))
        fits = []
        for penalty in penalties:
            # The search is quickest when every coefficient bends the loss about equally.
            of_curve = penalty * self.roughness.diagonal()
            penalty_diagonal = np.r_[np.full(self.intercept_count, INTERCEPT_PENALTY), of_curve, of_curve]
            scale = (hessian_diagonal + penalty_diagonal) ** -0.5
            found = optimize.minimize(
                self._loss_and_gradient,
                vector / scale,
                args=(penalty, scale),
                method="L-BFGS-B",
                jac=True,
                bounds=bounds,
                options={"ftol": RELATIVE_TOLERANCE},
            )
            vector = found.x * scale
            fits.append(self._coefficients(vector))
        return fits

    def _parts(self, vector: np.ndarray) -> _Parts:
        return _Parts(*np.split(vector, [self.threshold_count, self.intercept_count, -len(self.basis)]))

    def _sums_by_coefficient(self, weights: np.ndarray, power: int = 1) -> np.ndarray:
        """Σ over rows of weight x (the coefficient's predictor)^power."""
        basis = self.basis if power == 1 else self.basis**power
        fires = basis.shape[1]
        by_threshold = np.bincount(self.threshold, weights, self.threshold_count)
        by_gap = np.bincount(self.gap_class, weights, GAP_CLASSES)
        lowest = basis @ np.bincount(self.fire, weights * self.share_of_lowest**power, fires)
        highest = basis @ np.bincount(self.fire, weights * self.share_of_highest**power, fires)
        return np.r_[by_threshold, by_gap, lowest, highest]

    def _loss_and_gradient(self, scaled: np.ndarray, penalty: float, scale: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss is the penalised negative log likelihood."""
        vector = scaled * scale
        parts = self._parts(vector)
        logit = parts.intercepts[self.threshold] + parts.gap_effects[self.gap_class]
        logit += self.share_of_lowest * (parts.lowest @ self.basis)[self.fire]
        logit += self.share_of_highest * (parts.highest @ self.basis)[self.fire]
        chance = special.expit(logit)
        log_likelihood = np.log(np.where(self.has_passed, chance, 1 - chance) + SMALLEST_CHANCE).sum()

        penalty_gradient = np.r_[
            INTERCEPT_PENALTY * vector[: self.intercept_count],
            penalty * (self.roughness @ parts.lowest),
            penalty * (self.roughness @ parts.highest),
        ]
        loss = vector @ penalty_gradient / 2 - log_likelihood
        gradient = self._sums_by_coefficient(chance - self.has_passed) + penalty_gradient
        return loss, gradient * scale

    def _coefficients(self, vector: np.ndarray) -> Coefficients:
        parts = self._parts(vector)
        at_lowest = self.steps_to_curves @ parts.lowest
        at_highest = self.steps_to_curves @ parts.highest
        return Coefficients.from_ends(parts.intercepts, parts.gap_effects, at_lowest, at_highest)
