"""From a learner's output on balanced samples to a probability."""

import numpy as np
from scipy import optimize, special

from firemap.analyses.occurrence.models.base import Arrays, Fit
from firemap.numerics.outcomes import base_rate
from firemap.numerics.rows import LEVELS, Rows
from firemap.numerics.solver import Term, solve
from firemap.numerics.splines import spline

SPLINES = 12
TILT = 1e-4  # a level: keeps the order of cell-days where the curve is flat
MARGIN = 0.001  # half a vote in 500: keeps the logit of a unanimous vote finite
WIDEST = float(special.logit((1 + MARGIN) / (1 + 2 * MARGIN)))


def fit_calibration(method: str, output: np.ndarray, fire: np.ndarray) -> Fit:
    """`output` is out of fold, as days x cells.

    formula:   logit p = logit output + ln(share of no-fire rows kept); not valid for trees
    logistic:  Platt's scaling, a logistic regression on the output
    gam:       the same with a smooth of the output's logit, made never to fall
    """
    if method == "none":
        return Fit({})
    if method == "formula":
        return Fit({"offset": np.array(min(special.logit(base_rate(fire)), 0))})
    bent = method == "gam"
    bins = (np.nan_to_num(_position(output, bent)) + 0.5).astype(np.uint8)
    rows = np.bincount(bins[fire >= 0], minlength=LEVELS)
    low, high = np.flatnonzero(rows)[[0, -1]]
    levels = np.arange(float(LEVELS)).clip(low, high)
    if bent and high > low:
        basis, roughness = spline(levels, (low, high), SPLINES)
        term = Term("output", 2, basis[:, 1:], roughness[None, 1:])
    else:
        term = Term("output", 2, (levels[:, None] - levels.mean()) / 25, np.zeros((0, 1)))
    # Nothing varies by cell or day here, so the table's axes can stay as they are.
    solution = solve([term], Rows(fire.T, np.zeros(fire.shape[1]), 1, [bins.T[None]]))
    logit = solution.intercept + term.basis @ solution.coefficients[0]
    logit = optimize.isotonic_regression(logit, weights=rows * special.expit(logit) + 1e-9).x
    warnings = [] if solution.converged else ["The calibration did not converge."]
    if np.ptp(logit) < 0.1:
        warnings.append("Its output told nothing about held-out fires, so calibration has made it all but constant.")
    logit += TILT * (levels - np.average(levels, weights=rows * special.expit(logit)))
    return Fit({"calibration": logit, "bent": np.array(bent)}, warnings)


def calibrate(arrays: Arrays, output: np.ndarray) -> np.ndarray:
    if "offset" in arrays:
        kept = float(np.exp(arrays["offset"]))
        return kept * output / (kept * output + (1 - output))
    if "calibration" not in arrays:
        return output
    position, curve = _position(output, bool(arrays["bent"])), arrays["calibration"].astype(np.float32)
    level = np.nan_to_num(position).astype(np.intp)
    return special.expit(curve[level] + np.diff(curve, append=curve[-1])[level] * (position - np.floor(position)))


def _position(output: np.ndarray, bent: bool) -> np.ndarray:
    share = 0.5 + np.log((output + MARGIN) / (1 + MARGIN - output)) / (2 * WIDEST) if bent else output
    return (share * (LEVELS - 1)).clip(0, LEVELS - 1)
