"""An ensemble of lasso-logistic fits on balanced samples, each with λ by cross-validation (Taylor and Nadeem 2022).

The objective is glmnet's (Friedman, Hastie and Tibshirani 2010): the mean log loss, plus the penalty λ times the sum of
the standardised coefficients' sizes. A sample's folds and values of λ are solved together, as rows of one matrix
product, starting from a pilot sample's path.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numba
import numpy as np
from scipy import stats

from firemap.threads import in_parallel

FOLDS = 10
PATH = np.geomspace(1, 1e-4, 100)[::3]  # every third of glmnet's values of λ, as shares of the largest
LEAST_LARGEST_PENALTY = 1e-6
SEARCH_REACH = 2  # the values of λ on either side of the best that must have been tried
MOST_OF_AN_OUTCOME = 20_000  # cases, or controls, in a sample

# The fall in the mean loss at which a fit is done.
FOLD_TOLERANCE = 1e-5
PILOT_TOLERANCE = FOLD_TOLERANCE / 100
MEMBER_TOLERANCE = 1e-9
EXACT_TOLERANCE = 1e-11

MOST_NEWTON_STEPS = 200
STEPS_WITH_ONE_HESSIAN = 3  # in cross-validation, where the Hessian is most of the work
LEAST_VARIANCE = 1e-3  # of a row's outcome, in the Hessian
FOLD_RIDGE = 1e-5  # per row. A ridge keeps the Hessian invertible, and does not move the minimum
WHOLE_RIDGE = 1e-9
TOLERATED_RISE = 1e-6  # in the mean loss, from rounding
MARGIN_LIMITS = (-15, 30)  # logits, within which single precision holds
LARGEST_HELD_OUT_MARGIN = 11.5  # logits: keeps held-out chances 1e-5 from 0 and 1
LEAST_SPREAD = 1e-5  # below which a predictor is constant
PROHIBITIVE_WEIGHT = 1e9


@numba.njit(cache=True, nogil=True)
def _minimise_quadratic(hessian: np.ndarray, linear: np.ndarray, penalty: np.ndarray, x: np.ndarray) -> None:
    """Move x to the minimum of x·Hx/2 - linear·x + penalty·|x|.

    An active set, unlike one coordinate at a time, is not slowed by a predictor that stands beside its square.
    """
    sign = np.sign(x)
    for _ in range(20 * len(x)):
        active = np.flatnonzero((sign != 0) | (penalty == 0))
        goal = np.linalg.solve(hessian[active][:, active], (linear - penalty * sign)[active])

        # Go towards the goal, but only until a coefficient reaches 0. That one leaves the active set.
        step = 1.0
        leaving = -1
        for place, term in enumerate(active):
            if penalty[term] > 0 and goal[place] * sign[term] < 0:
                step_to_zero = x[term] / (x[term] - goal[place])
                if step_to_zero < step:
                    step = step_to_zero
                    leaving = int(term)
        x[active] += step * (goal - x[active])
        if leaving >= 0:
            x[leaving] = 0
            sign[leaving] = 0
            continue

        # The term whose gradient most exceeds its penalty enters. If none does, this is the minimum.
        downhill = linear - hessian @ x
        excess = np.abs(downhill) - penalty * (1 + 1e-7)
        excess[active] = 0
        entering = excess.argmax()
        if excess[entering] <= 0:
            return
        sign[entering] = np.sign(downhill[entering])


@numba.njit(cache=True, nogil=True)
def _newton_step(hessian: np.ndarray, downhill: np.ndarray, penalties: np.ndarray, fits: np.ndarray) -> float:
    """One proximal Newton step for each row of `fits`. Returns the largest fall in the loss that one promises."""
    largest_fall = 0.0
    for row in range(len(fits)):
        before = fits[row].copy()
        _minimise_quadratic(hessian, hessian @ before + downhill[row], penalties[row], fits[row])
        change = fits[row] - before
        largest_fall = max(largest_fall, change @ hessian @ change / 2)
    return largest_fall


class CrossValidation(NamedTuple):
    """By λ."""

    loss: np.ndarray  # the summed log loss of the rows when held out
    coefficients: np.ndarray  # the mean of the folds'


class Sample:
    """Rows in a random order, so that a fold is a slice. The design's first column is 1."""

    def __init__(self, design: np.ndarray, outcome: np.ndarray) -> None:
        self.design = design
        self.sign = np.where(outcome, 1, -1).astype(design.dtype)
        self.spread = design.std(axis=0).astype(float)
        self.spread[self.spread < LEAST_SPREAD] = 0
        # A predictor that does not vary in this sample must stay out of its fits.
        self.penalty_weights = np.where(self.spread > 0, self.spread, PROHIBITIVE_WEIGHT)
        self.penalty_weights[0] = 0  # the intercept's
        fold_edges = np.linspace(0, len(outcome), FOLDS + 1).astype(int)
        self.folds = [slice(start, stop) for start, stop in pairwise(fold_edges)]

    @property
    def largest_penalty(self) -> float:
        """The λ from which every coefficient is 0."""
        covariances = (self.sign - self.sign.mean()) @ self.design[:, 1:]
        return float(np.abs(covariances / self.penalty_weights[1:]).max()) / (2 * len(self.sign))

    def fit(self, penalty: float, start: np.ndarray | None = None, tolerance: float = EXACT_TOLERANCE) -> np.ndarray:
        """The coefficients on all rows, at one λ."""
        if start is None:
            start = np.zeros(self.design.shape[1])
        return self._descend(np.array([start]), np.array([penalty]), tolerance, holds_out=False)[0]

    def cross_validate(self, penalties: np.ndarray, starts: np.ndarray) -> CrossValidation:
        fits = self._descend(starts.repeat(FOLDS, axis=0), penalties.repeat(FOLDS), FOLD_TOLERANCE, holds_out=True)
        loss = np.zeros(len(penalties))
        for fold, rows in enumerate(self.folds):
            logits = fits[fold::FOLDS].astype(self.design.dtype) @ self.design[rows].T
            margins = (logits * self.sign[rows]).clip(-LARGEST_HELD_OUT_MARGIN, LARGEST_HELD_OUT_MARGIN)
            loss += np.log1p(np.exp(-margins)).sum(axis=1, dtype=float)
        return CrossValidation(loss, fits.reshape(len(penalties), FOLDS, -1).mean(axis=1))

    def _misfit(self, fits: np.ndarray) -> np.ndarray:
        """Fits x rows: the chance of the outcome that did not happen, 1 / (1 + exp(sign·logit)). In one buffer."""
        buffer = fits.astype(self.design.dtype) @ self.design.T
        buffer *= self.sign
        buffer.clip(*MARGIN_LIMITS, out=buffer)
        np.exp(buffer, out=buffer)
        buffer += 1
        return np.reciprocal(buffer, out=buffer)

    def _shared_hessian(self, misfit: np.ndarray, ridge: float) -> np.ndarray:
        """One Hessian, at least as great as each fit's, serves them all."""
        variance = np.maximum((misfit * (1 - misfit)).max(axis=0), LEAST_VARIANCE)
        weighted_design = self.design * np.sqrt(variance)[:, None]
        return weighted_design.T @ weighted_design + ridge * np.eye(self.design.shape[1])

    def _descend(self, fits: np.ndarray, penalties: np.ndarray, tolerance: float, holds_out: bool) -> np.ndarray:
        """Improve `fits` (fits x terms) until they settle. With `holds_out`, fit n leaves out fold n % FOLDS."""
        row_count = len(self.sign) * (1 - 1 / FOLDS) if holds_out else len(self.sign)
        ridge = (FOLD_RIDGE if holds_out else WHOLE_RIDGE) * row_count
        term_penalties = row_count * penalties[:, None] * self.penalty_weights
        accepted = fits.copy()
        accepted_loss = np.full(len(fits), np.inf)
        for step in range(MOST_NEWTON_STEPS):
            misfit = self._misfit(fits)
            if holds_out:
                for fold, rows in enumerate(self.folds):
                    misfit[fold::FOLDS, rows] = 0
            loss = (term_penalties * np.abs(fits)).sum(axis=1) - np.log(1 - misfit).sum(axis=1)

            # Where a rare predictor nearly separates the outcomes, a whole step can overshoot.
            is_worse = loss > accepted_loss + TOLERATED_RISE * row_count
            if is_worse.any():
                fits[is_worse] = (fits[is_worse] + accepted[is_worse]) / 2
                continue
            accepted = fits.copy()
            accepted_loss = loss

            if step % STEPS_WITH_ONE_HESSIAN == 0 or not holds_out:
                hessian = self._shared_hessian(misfit, ridge)
            misfit *= self.sign  # which makes it the outcome less its chance
            downhill = (misfit @ self.design).astype(float)
            if _newton_step(hessian, downhill, term_penalties, fits) < tolerance * row_count:
                return fits
        return accepted


@dataclass(frozen=True)
class Ensemble:
    coefficients: np.ndarray  # the mean of the fits', per unit of each predictor. The intercept is first
    standardised: np.ndarray  # fits x predictors: coefficients per standard deviation
    penalties: np.ndarray  # each fit's λ

    @property
    def mean_rank(self) -> np.ndarray:
        """1 is the largest standardised coefficient. Those that a fit drops share its last ranks."""
        return stats.rankdata(-np.abs(self.standardised), axis=1).mean(axis=0)

    @property
    def drop_rate(self) -> np.ndarray:
        """The share of fits that dropped each predictor: the p_Drop of Taylor and Nadeem (2022)."""
        return (self.standardised == 0).mean(axis=0)


class _Path(NamedTuple):
    """The pilot sample's fits, from the largest λ down."""

    penalties: np.ndarray
    coefficients: np.ndarray
    best: int  # the place of the least held-out loss


class _Member(NamedTuple):
    coefficients: np.ndarray
    standardised: np.ndarray
    penalty: float


def balanced_rows(outcome: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """All of the rarer outcome, up to a limit, and as many of the other, in a random order."""
    cases = np.flatnonzero(outcome)
    controls = np.flatnonzero(~outcome)
    size = min(len(cases), len(controls), MOST_OF_AN_OUTCOME)
    drawn_cases = random.choice(cases, size, replace=False)
    drawn_controls = random.choice(controls, size, replace=False)
    return random.permutation(np.concatenate([drawn_cases, drawn_controls]))


def _follow_path(pilot: Sample) -> _Path:
    penalties = PATH * max(pilot.largest_penalty, LEAST_LARGEST_PENALTY)
    coefficients = np.zeros((len(penalties), pilot.design.shape[1]))
    start = None
    for place, penalty in enumerate(penalties):
        coefficients[place] = pilot.fit(penalty, start, PILOT_TOLERANCE)
        start = coefficients[place]
    best = int(pilot.cross_validate(penalties, coefficients).loss.argmin())
    return _Path(penalties, coefficients, best)


def _fit_member(sample: Sample, path: _Path) -> _Member:
    """At the λ with the least held-out loss. The search widens from the pilot's best until worse values surround it."""
    places = np.arange(len(path.penalties))
    loss = np.full(len(places), np.inf)
    starts = path.coefficients.copy()
    best = path.best
    while True:
        untried = places[np.isinf(loss) & (np.abs(places - best) <= SEARCH_REACH)]
        if not len(untried):
            break
        tried = sample.cross_validate(path.penalties[untried], path.coefficients[untried])
        loss[untried] = tried.loss
        starts[untried] = tried.coefficients
        best = int(loss.argmin())
    coefficients = sample.fit(path.penalties[best], starts[best], MEMBER_TOLERANCE)
    return _Member(coefficients, (coefficients * sample.spread)[1:], path.penalties[best])


def fit_ensemble(predictors: np.ndarray, outcome: np.ndarray, fits: int, seed: list[int]) -> Ensemble:
    """`predictors` is rows x predictors, and `outcome` is true for the cases."""
    centre = predictors.mean(axis=0, dtype=float)
    scale = predictors.std(axis=0, dtype=float)
    scale[scale == 0] = 1
    design = np.column_stack([np.ones(len(outcome)), (predictors - centre) / scale]).astype(np.float32)

    def draw_sample(number: int) -> Sample:
        rows = balanced_rows(outcome, np.random.default_rng([*seed, number]))
        return Sample(design[rows], outcome[rows])

    path = _follow_path(draw_sample(0))
    members = in_parallel(lambda number: _fit_member(draw_sample(number), path), range(fits))

    coefficients = np.array([member.coefficients for member in members])
    slopes = coefficients[:, 1:].mean(axis=0) / scale
    # A balanced sample raises the odds by controls over cases, whichever outcome is thinned.
    sampling_offset = np.log(outcome.sum() / (~outcome).sum())
    intercept = coefficients[:, 0].mean() - slopes @ centre + sampling_offset
    return Ensemble(
        coefficients=np.r_[intercept, slopes],
        standardised=np.array([member.standardised for member in members]),
        penalties=np.array([member.penalty for member in members]),
    )
