"""Logistic regression on a few named groups of columns, each with a normal prior."""

from typing import NamedTuple

import numpy as np
from scipy import special

FLAT = 1e-3  # a precision that only keeps a coefficient finite
MOST_STEPS = 100
LONGEST_STEP = 3.0  # on the logit of any row. With rare events Newton's method overshoots
TOLERANCE = 1e-6


class Term(NamedTuple):
    columns: np.ndarray  # rows x columns, or just rows
    precision: float  # of each coefficient's prior: 1 / its variance
    prior: float | np.ndarray = 0.0  # the mean of that prior


def fit_logistic(terms: dict[str, Term], outcome: np.ndarray) -> dict[str, np.ndarray]:
    """The most probable coefficients, by term. An outcome between 0 and 1 is the chance that it was 1.

    >>> fitted = fit_logistic({"level": Term(np.ones(4), FLAT)}, np.array([1, 0, 0, 0]))
    >>> special.expit(fitted["level"]).round(2).tolist()
    [0.25]
    """
    blocks = [np.column_stack([term.columns]) for term in terms.values()]
    widths = [block.shape[1] for block in blocks]
    design = np.hstack(blocks, dtype=float)
    precision = np.repeat([term.precision for term in terms.values()], widths)
    prior = np.concatenate(
        [np.broadcast_to(term.prior, width) for term, width in zip(terms.values(), widths, strict=True)], dtype=float
    )

    coefficients = np.zeros(len(prior))
    for _ in range(MOST_STEPS):
        chance = special.expit(design @ coefficients)
        gradient = design.T @ (outcome - chance) - precision * (coefficients - prior)
        information = (design.T * (chance * (1 - chance))) @ design + np.diag(precision)
        step = np.linalg.solve(information, gradient)
        length = np.abs(design @ step).max(initial=0)
        coefficients += step * LONGEST_STEP / max(length, LONGEST_STEP)
        if length < TOLERANCE:
            break
    return dict(zip(terms, np.split(coefficients, np.cumsum(widths)[:-1]), strict=True))
