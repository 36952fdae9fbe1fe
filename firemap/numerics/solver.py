"""Penalised logistic regression on every row of a table of days and cells, by Newton's method.

Smoothing is chosen by REML, with the Fellner-Schall update of Wood and Fasiolo (2017).
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special
from threadpoolctl import ThreadpoolController

from firemap.numerics.design import Design, Term
from firemap.numerics.rows import Rows

RIDGE = 0.01  # a very weak prior, which keeps directions finite that are collinear or have no events
INTERCEPT_RIDGE = 1e-8
MOST_STEPS = 100

# The lengths of steps, in units of χ².
TOLERANCE = 0.01  # nothing beside the fit's uncertainty
NEAR_OPTIMUM = 100  # farther off, the quadratic model is too rough to be worth tuning on at length

FIRST_SMOOTHING = 3.0
SMOOTHING_UPDATES = 3  # in each step
SMOOTHING_LIMITS = (1e-3, 1e7)
UPDATE_LIMITS = (1e-2, 1e2)  # of the factor by which one update changes the smoothing
TINY = 1e-300

_threads = ThreadpoolController()


@dataclass(frozen=True)
class Solution:
    intercept: float
    coefficients: list[np.ndarray]  # by term
    covariances: list[np.ndarray]  # by term
    degrees_of_freedom: list[float]  # by term
    smoothing: np.ndarray  # λ, for each penalty
    penalty: np.ndarray  # the diagonal of S, by column of the design
    log_likelihood: float
    converged: bool


# At these sizes BLAS threads only get in each other's way, and one thread gives repeatable sums.
@_threads.wrap(limits=1)
def solve(
    terms: list[Term], rows: Rows, smoothing: np.ndarray | None = None, start: list[np.ndarray] | None = None
) -> Solution:
    """Fit the terms, with the given smoothing parameters or else by REML. `start` has coefficients by term."""
    design = Design(terms, rows)
    chooses_smoothing = smoothing is None and len(design.penalties) > 0
    if smoothing is None:
        smoothing = np.full(len(design.penalties), FIRST_SMOOTHING)
    coefficients = _first_coefficients(design, start)

    step_length = np.inf
    for _ in range(MOST_STEPS):
        log_likelihood, gradient, information = design.derivatives(coefficients)
        working = information @ coefficients + gradient  # XᵀWz, where z is the working response
        if chooses_smoothing:
            for _ in range(SMOOTHING_UPDATES if step_length < NEAR_OPTIMUM else 1):
                smoothing = _fellner_schall(design, smoothing, information, working)
        penalty = _penalty(design, smoothing)
        cholesky = linalg.cho_factor(information + np.diag(penalty), check_finite=False)
        step = linalg.cho_solve(cholesky, working, check_finite=False) - coefficients
        step_length = step @ information @ step
        coefficients += _damped(design, step)
        if step_length < TOLERANCE:
            break

    covariance = linalg.cho_solve(cholesky, np.eye(design.width), check_finite=False)
    freedom = _degrees_of_freedom(covariance, penalty)
    return Solution(
        intercept=float(coefficients[0]),
        coefficients=[coefficients[columns] for columns in design.term_columns],
        covariances=[covariance[columns, columns] for columns in design.term_columns],
        degrees_of_freedom=[float(freedom[columns].sum()) for columns in design.term_columns],
        smoothing=smoothing,
        penalty=penalty,
        log_likelihood=log_likelihood,
        converged=bool(step_length < TOLERANCE),
    )


def _first_coefficients(design: Design, start: list[np.ndarray] | None) -> np.ndarray:
    """Their mean odds are the base rate's, so that the first steps are not spent on the level."""
    coefficients = np.zeros(design.width)
    level = 0.0
    if start:
        for columns, values in zip(design.term_columns, start, strict=True):
            coefficients[columns] = values
        level = sum(np.log(np.exp(effect).mean()) for effect in design.effects(coefficients))
    coefficients[0] = special.logit(design.rows.base_rate) - level
    return coefficients


def _penalty(design: Design, smoothing: np.ndarray) -> np.ndarray:
    """The diagonal of S = Σ λⱼSⱼ + the ridge."""
    ridge = np.r_[INTERCEPT_RIDGE, np.full(design.width - 1, RIDGE)]
    return smoothing @ design.penalties + ridge


def _damped(design: Design, step: np.ndarray) -> np.ndarray:
    """With rare events Newton's method overshoots exponentially. A step of this length cannot."""
    largest_rise = max(sum(effect.max() for effect in design.effects(step)), 1e-9)
    return step * np.log1p(largest_rise) / largest_rise


def _degrees_of_freedom(covariance: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """The diagonal of 2F − F², where F = I − VS. It suits a test better than F's, as it allows for smoothing's bias."""
    influence = np.eye(len(penalty)) - covariance * penalty
    return 2 * np.diag(influence) - np.einsum("ij,ji->i", influence, influence)


def _fellner_schall(design: Design, smoothing: np.ndarray, information: np.ndarray, working: np.ndarray) -> np.ndarray:
    """λⱼ ← λⱼ (tr S⁻¹Sⱼ − tr VSⱼ) / βᵀSⱼβ, where V = (XᵀWX + S)⁻¹ and β has the coefficients.

    With diagonal penalties only V's diagonal is needed.
    """
    penalty = _penalty(design, smoothing)
    cholesky = linalg.cholesky(information + np.diag(penalty), overwrite_a=True, check_finite=False)
    inverse_cholesky, _ = linalg.lapack.dtrtri(cholesky, overwrite_c=True)
    coefficients = inverse_cholesky @ (working @ inverse_cholesky)
    variances = np.einsum("ij,ij->i", inverse_cholesky, inverse_cholesky)
    traces = design.penalties @ (1 / penalty - variances)
    roughness = design.penalties @ coefficients**2
    factor = np.maximum(traces, TINY) / np.maximum(roughness, TINY)
    return (smoothing * factor.clip(*UPDATE_LIMITS)).clip(*SMOOTHING_LIMITS)
