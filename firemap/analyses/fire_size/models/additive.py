"""The additive part of the size distribution, by penalised maximum likelihood.

Each variable has one curve at the lowest size threshold and one at the highest, and the thresholds between mix the
two. A variable with a direction is fitted as steps from knot to knot, none of which may go the wrong way. Both its
curves are then monotone, and so is every mixture of them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special

from firemap.analyses.fire_size.results.distribution import (
    GAPS,
    INITIAL,
    Distribution,
    Term,
    Values,
    gap,
    gap_class,
    tilts,
)

INTERCEPT_PENALTY = 0.1
TYPICAL_VARIANCE = 0.1  # of passing a threshold. It only scales the search


class Coefficients(NamedTuple):
    rungs: np.ndarray
    gaps: np.ndarray
    lowest: np.ndarray  # the curves at the lowest threshold, as steps
    highest: np.ndarray


def at_risk(rungs: np.ndarray, hectares: np.ndarray) -> np.ndarray:
    """Rungs x fires: whether the rung below was passed."""
    return hectares > np.r_[-1, rungs[:-1]][:, None]


def _roughness(term: Term) -> np.ndarray:
    if term.levels:
        return np.eye(term.size)
    steps = np.diff(np.eye(term.size)[:-1], axis=0)
    # The size at assessment is known to matter, so it is hardly held back whatever the others need.
    return (steps.T @ steps + np.diag([0.02] * (term.size - 1) + [1])) * (0.05 if term.name == INITIAL else 1)


def _steps_to_curve(term: Term) -> np.ndarray:
    """The matrix from what is fitted to the effects at the knots.

    With a direction, what is fitted is the effect at the middle knot, the steps between knots, and the effect of a
    missing value.
    """
    matrix = np.eye(term.size)
    if term.direction:
        knot = np.arange(len(term.knots))
        climbed = np.tri(len(knot))
        matrix[:-1, :-1] = term.direction * (climbed - climbed[len(knot) // 2])
        matrix[:-1, 0] = 1
    return matrix


def _lower_bounds(term: Term) -> np.ndarray:
    bounds = np.full(term.size, -np.inf)
    if term.direction:
        bounds[1:-1] = 0
    return bounds


class AdditiveFit:
    """A row of the likelihood is one fire at one threshold that it had the chance to pass."""

    def __init__(self, blank: Distribution, values: Values, hectares: np.ndarray) -> None:
        self.blank = blank
        self.to_curves = linalg.block_diag(*map(_steps_to_curve, blank.terms))
        at_knots = [term.effect(values[term.name], unit) for term in blank.terms for unit in np.eye(term.size)]
        self.basis = self.to_curves.T @ np.array(at_knots)
        # Half for each of the two curves
        self.roughness = self.to_curves.T @ linalg.block_diag(*map(_roughness, blank.terms)) @ self.to_curves / 2
        self.rung, self.fire = np.nonzero(at_risk(blank.rungs, hectares))
        self.passed = hectares[self.fire] > blank.rungs[self.rung]
        self.high_share = (1 + tilts(len(blank.rungs))[self.rung]) / 2
        self.low_share = 1 - self.high_share
        classes = gap_class(gap(blank.rungs[:, None], values))
        self.gap_class = np.broadcast_to(classes, (len(blank.rungs), len(hectares)))[self.rung, self.fire]
        self.intercepts = len(blank.rungs) + len(GAPS) + 2

    def path(self, penalties: list[float]) -> list[Distribution]:
        """A fit for each penalty, each starting from the last."""
        step_bounds = np.concatenate([_lower_bounds(term) for term in self.blank.terms])
        bounds = optimize.Bounds(np.r_[np.full(self.intercepts, -np.inf), step_bounds, step_bounds], np.inf)
        variance = np.full(len(self.fire), TYPICAL_VARIANCE)
        curvature = self._by_coefficient(variance, power=2)
        flat = np.zeros(len(curvature))
        fits = []
        for penalty in penalties:
            of_curve = penalty * self.roughness.diagonal()
            scale = (curvature + np.r_[np.full(self.intercepts, INTERCEPT_PENALTY), of_curve, of_curve]) ** -0.5
            found = optimize.minimize(
                self._loss, flat / scale, (penalty, scale), "L-BFGS-B", jac=True, bounds=bounds, options={"ftol": 1e-7}
            )
            flat = found.x * scale
            fits.append(self._distribution(self._split(flat)))
        return fits

    def _split(self, flat: np.ndarray) -> Coefficients:
        return Coefficients(*np.split(flat, [len(self.blank.rungs), self.intercepts, -len(self.basis)]))

    def _by_coefficient(self, weights: np.ndarray, power: int = 1) -> np.ndarray:
        """Σ over rows of weight x (the coefficient's predictor)^power."""
        basis = self.basis if power == 1 else self.basis**power
        by_rung = np.bincount(self.rung, weights, len(self.blank.rungs))
        by_gap = np.bincount(self.gap_class, weights, len(GAPS) + 2)
        lowest = basis @ np.bincount(self.fire, weights * self.low_share**power, basis.shape[1])
        highest = basis @ np.bincount(self.fire, weights * self.high_share**power, basis.shape[1])
        return np.r_[by_rung, by_gap, lowest, highest]

    def _loss(self, scaled: np.ndarray, penalty: float, scale: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised negative log likelihood, and its gradient."""
        flat = scaled * scale
        coefficients = self._split(flat)
        logit = coefficients.rungs[self.rung] + coefficients.gaps[self.gap_class]
        logit += self.low_share * (coefficients.lowest @ self.basis)[self.fire]
        logit += self.high_share * (coefficients.highest @ self.basis)[self.fire]
        chance = special.expit(logit)
        penalty_gradient = np.r_[
            INTERCEPT_PENALTY * flat[: self.intercepts],
            penalty * (self.roughness @ coefficients.lowest),
            penalty * (self.roughness @ coefficients.highest),
        ]
        log_likelihood = np.log(np.where(self.passed, chance, 1 - chance) + 1e-300).sum()
        gradient = self._by_coefficient(chance - self.passed) + penalty_gradient
        return flat @ penalty_gradient / 2 - log_likelihood, gradient * scale

    def _distribution(self, coefficients: Coefficients) -> Distribution:
        lowest = self.to_curves @ coefficients.lowest
        highest = self.to_curves @ coefficients.highest
        curves = {"levels": (highest + lowest) / 2, "slopes": (highest - lowest) / 2}
        return replace(self.blank, arrays={"rungs": coefficients.rungs, "gaps": coefficients.gaps, **curves})
