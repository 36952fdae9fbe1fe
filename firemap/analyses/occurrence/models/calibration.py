"""From a learner's output on balanced samples to a probability, in the three ways of Phelps and Woolford (2021)."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from scipy import optimize, special

from firemap.analyses.occurrence.models.base import Fit
from firemap.analyses.occurrence.models.levels import nearest_level
from firemap.numerics.design import FIRST_VARIABLE, Term
from firemap.numerics.outcomes import UNKNOWN, base_rate
from firemap.numerics.parameters import Parameters, StoredAs
from firemap.numerics.rows import LEVELS, Rows
from firemap.numerics.solver import solve
from firemap.numerics.splines import spline

Method = Literal["gam", "logistic", "formula", "none"]

SPLINES = 12
LEVELS_PER_UNIT = 25  # of a straight line's predictor, so that the solver's ridge hardly shrinks its slope
TILT = 1e-4  # on the logit, per level: keeps the order of cell-days where the curve is flat
FLAT = 0.1  # a curve that rises by less on the logit is all but constant
MARGIN = 0.001  # half a vote in 500: keeps the logit of a unanimous vote finite
WIDEST_LOGIT = float(special.logit((1 + MARGIN) / (1 + 2 * MARGIN)))


@dataclass(frozen=True)
class Calibration(Parameters):
    """It has an offset, or a curve, or neither and then changes nothing."""

    offset: np.ndarray | None = None  # ln π, where π is the share of no-fire rows in a sample
    curve: Annotated[np.ndarray | None, StoredAs("calibration")] = None  # the logit at each level of the output
    is_on_logit: Annotated[np.ndarray | None, StoredAs("bent")] = None  # whether levels are even on the output's logit

    def apply(self, output: np.ndarray) -> np.ndarray:
        """With an offset, p = πγ / (πγ + 1 − γ) for output γ (Dal Pozzolo et al. 2015).

        >>> Calibration(offset=np.log(0.1)).apply(np.array([0.5])).round(4)
        array([0.0909])
        """
        if self.offset is not None:
            share_kept = float(np.exp(self.offset))
            return share_kept * output / (share_kept * output + (1 - output))
        if self.curve is None:
            return output
        curve = self.curve.astype(np.float32)
        rise = np.diff(curve, append=curve[-1])
        position = _position(output, bool(self.is_on_logit))
        level = np.nan_to_num(position).astype(np.intp)
        return special.expit(curve[level] + rise[level] * (position - np.floor(position)))


def fit_calibration(method: Method, output: np.ndarray, fire: np.ndarray) -> Fit[Calibration]:
    """`output` is out of fold, as days x cells.

    formula:   logit p = logit output + ln(share of no-fire rows kept); not valid for trees
    logistic:  the scaling of Platt (1999), a logistic regression on the output
    gam:       the same with a smooth of the output's logit, made never to fall
    """
    if method == "none":
        return Fit(Calibration())
    if method == "formula":
        # A balanced sample keeps as many no-fire rows as there are fires, so π is the odds of fire.
        return Fit(Calibration(offset=np.array(min(special.logit(base_rate(fire)), 0))))
    return _fit_curve(output, fire, is_smooth=method == "gam")


def _fit_curve(output: np.ndarray, fire: np.ndarray, is_smooth: bool) -> Fit[Calibration]:
    bins = nearest_level(_position(output, is_on_logit=is_smooth))
    rows_by_level = np.bincount(bins[fire != UNKNOWN], minlength=LEVELS)
    lowest, highest = np.flatnonzero(rows_by_level)[[0, -1]]
    levels = np.arange(float(LEVELS)).clip(lowest, highest)
    if is_smooth and highest > lowest:
        basis, roughness = spline(levels, (lowest, highest), SPLINES)
        term = Term("output", FIRST_VARIABLE, basis[:, 1:], roughness[None, 1:])
    else:
        term = Term("output", FIRST_VARIABLE, (levels[:, None] - levels.mean()) / LEVELS_PER_UNIT, np.zeros((0, 1)))
    # Nothing varies by cell or day here, so the table's axes can stay as they are.
    solution = solve([term], Rows(fire.T, np.zeros(fire.shape[1]), 1, [bins.T[None]]))
    logit = solution.intercept + term.basis @ solution.coefficients[0]
    logit = optimize.isotonic_regression(logit, weights=rows_by_level * special.expit(logit) + 1e-9).x

    warnings = []
    if not solution.converged:
        warnings.append("The calibration did not converge.")
    if np.ptp(logit) < FLAT:
        warnings.append("Its output told nothing about held-out fires, so calibration has made it all but constant.")
    mean_level = np.average(levels, weights=rows_by_level * special.expit(logit))
    logit += TILT * (levels - mean_level)
    return Fit(Calibration(curve=logit, is_on_logit=np.array(is_smooth)), warnings)


def _position(output: np.ndarray, is_on_logit: bool) -> np.ndarray:
    """Among the levels, with fractions."""
    share = output
    if is_on_logit:
        share = 0.5 + np.log((output + MARGIN) / (1 + MARGIN - output)) / (2 * WIDEST_LOGIT)
    return (share * (LEVELS - 1)).clip(0, LEVELS - 1)
