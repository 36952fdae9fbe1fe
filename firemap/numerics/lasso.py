"""The ensemble of lasso-logistic fits on balanced samples, each with its own λ by cross-validation.

The objective is glmnet's: the mean log loss, plus λ times the sum of the standardised coefficients' sizes. A sample's
folds and values of λ are solved together, as columns of one matrix product, starting from a pilot sample's path.
"""

from dataclasses import dataclass

import numba
import numpy as np
from scipy import stats

from firemap.threads import in_parallel

FOLDS = 10
PATH = np.geomspace(1, 1e-4, 100)[::3]  # every third of glmnet's values of λ, as shares of the largest
WINDOW = 5  # values of λ that are tried at once
MOST_OF_A_KIND = 20_000  # cases, or controls, in a sample
ROUGH, EXACT = 1e-5, 1e-11  # the fall in the mean loss at which a fit is done


@numba.njit(cache=True, nogil=True)
def _solve(curvature: np.ndarray, pull: np.ndarray, penalty: np.ndarray, x: np.ndarray) -> None:
    """Move x to the minimum of x·Hx/2 - pull·x + penalty·|x|. An active set, unlike one coordinate at a time, is not
    slowed by a predictor that stands beside its own square."""
    sign = np.sign(x)
    for _ in range(20 * len(x)):
        active = np.flatnonzero((sign != 0) | (penalty == 0))
        target = np.linalg.solve(curvature[active][:, active], (pull - penalty * sign)[active])
        step, leaving = 1.0, -1
        for at, own in enumerate(active):
            if penalty[own] > 0 and target[at] * sign[own] < 0 and x[own] / (x[own] - target[at]) < step:
                step, leaving = x[own] / (x[own] - target[at]), int(own)
        x[active] += step * (target - x[active])
        if leaving >= 0:
            x[leaving] = sign[leaving] = 0
            continue
        slope = pull - curvature @ x
        excess = np.abs(slope) - penalty * (1 + 1e-7)
        excess[active] = 0
        if excess.max() <= 0:
            return
        sign[excess.argmax()] = np.sign(slope[excess.argmax()])


@numba.njit(cache=True, nogil=True)
def _step(curvature: np.ndarray, slopes: np.ndarray, penalties: np.ndarray, fits: np.ndarray) -> float:
    """One proximal Newton step for each row of `fits`. Returns the largest fall in the loss that one promises."""
    largest = 0.0
    for at in range(len(fits)):
        before = fits[at].copy()
        _solve(curvature, curvature @ before + slopes[at], penalties[at], fits[at])
        change = fits[at] - before
        largest = max(largest, change @ curvature @ change / 2)
    return largest


class Sample:
    """Rows in a random order, so that a fold is a slice. The design's first column is 1."""

    def __init__(self, design: np.ndarray, outcome: np.ndarray) -> None:
        self.design, self.sign = design, np.where(outcome, 1, -1).astype(design.dtype)
        self.spread = design.std(axis=0).astype(float)
        self.spread[self.spread < 1e-5] = 0
        # A predictor that does not vary in this sample must stay out of its fits.
        self.weight = np.r_[0, np.where(self.spread > 0, self.spread, 1e9)[1:]]
        self.edges = np.linspace(0, len(outcome), FOLDS + 1).astype(int)

    @property
    def largest_penalty(self) -> float:
        """The λ from which every coefficient is 0."""
        return float(np.abs((self.sign - self.sign.mean()) @ self.design[:, 1:] / self.weight[1:]).max()) / (
            2 * len(self.sign)
        )

    def _misfit(self, fits: np.ndarray) -> np.ndarray:
        """Fits x rows: the chance of the outcome that did not happen."""
        odds = fits.astype(self.design.dtype) @ self.design.T
        odds *= self.sign
        np.exp(odds.clip(-15, 30, out=odds), out=odds)
        odds += 1
        return np.reciprocal(odds, out=odds)

    def _descend(self, fits: np.ndarray, penalties: np.ndarray, folds: bool, enough: float) -> np.ndarray:
        """With `folds`, fit number n leaves out fold n % FOLDS."""
        rows, unit = len(self.sign) * (1 - folds / FOLDS), np.eye(fits.shape[1])
        costs, sound, lowest = rows * penalties[:, None] * self.weight, fits.copy(), np.full(len(fits), np.inf)
        for number in range(200):
            misfit = self._misfit(fits)
            for fold in range(FOLDS * folds):
                misfit[fold::FOLDS, self.edges[fold] : self.edges[fold + 1]] = 0
            loss = (costs * np.abs(fits)).sum(axis=1) - np.log(1 - misfit).sum(axis=1)
            # Where a rare predictor nearly separates the outcomes, a whole step can overshoot.
            if (worse := loss > lowest + 1e-6 * rows).any():
                fits[worse] = (fits[worse] + sound[worse]) / 2
                continue
            sound, lowest = fits.copy(), loss
            if number % 3 == 0 or not folds:  # one curvature, at least as great as each fit's, serves them all
                scaled = self.design * np.sqrt(np.maximum((misfit * (1 - misfit)).max(axis=0), 1e-3))[:, None]
                curvature = scaled.T @ scaled + (1e-5 if folds else 1e-9) * rows * unit
            misfit *= self.sign
            if _step(curvature, (misfit @ self.design).astype(float), costs, fits) < enough * rows:
                return fits
        return sound

    def fit(self, penalty: float, start: np.ndarray | None = None, enough: float = EXACT) -> np.ndarray:
        first = np.zeros(self.design.shape[1]) if start is None else start
        return self._descend(np.array([first]), np.array([penalty]), False, enough)[0]

    def cross_validate(self, penalties: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each λ: the log loss of the rows when held out, and the mean of the folds' coefficients."""
        fits = self._descend(starts.repeat(FOLDS, axis=0), penalties.repeat(FOLDS), True, ROUGH)
        loss = np.zeros(len(penalties))
        for fold, rows in enumerate(map(slice, self.edges, self.edges[1:])):
            margin = fits[fold::FOLDS].astype(self.design.dtype) @ self.design[rows].T * self.sign[rows]
            loss += np.log1p(np.exp(-margin.clip(-11.5, 11.5))).sum(axis=1, dtype=float)
        return loss, fits.reshape(len(penalties), FOLDS, -1).mean(axis=1)


@dataclass(frozen=True)
class Ensemble:
    """Coefficients are per unit of each predictor, and the first is the intercept, with the offset."""

    coefficients: np.ndarray
    standardised: np.ndarray  # fits x predictors
    penalties: np.ndarray  # by fit

    @property
    def mean_rank(self) -> np.ndarray:
        """1 is the largest standardised coefficient. Those that a fit drops share its last ranks."""
        return stats.rankdata(-np.abs(self.standardised), axis=1).mean(axis=0)

    @property
    def drop_rate(self) -> np.ndarray:
        return (self.standardised == 0).mean(axis=0)


def balanced_rows(outcome: np.ndarray, random: np.random.Generator) -> np.ndarray:
    kinds = np.flatnonzero(outcome), np.flatnonzero(~outcome)
    size = min(*map(len, kinds), MOST_OF_A_KIND)
    return random.permutation(np.concatenate([random.choice(rows, size, replace=False) for rows in kinds]))


def _choose(sample: Sample, penalties: np.ndarray, path: np.ndarray, near: int) -> tuple[int, np.ndarray]:
    """The place on the path with the least held-out loss, and a start there. The search widens from `near` until
    the best has two worse values on either side."""
    loss, starts, best = np.full(len(path), np.inf), path.copy(), near
    while len(untried := [at for at in np.flatnonzero(np.isinf(loss)) if abs(at - best) <= WINDOW // 2]):
        loss[untried], starts[untried] = sample.cross_validate(penalties[untried], path[untried])
        best = int(loss.argmin())
    return best, starts[best]


def fit_ensemble(predictors: np.ndarray, outcome: np.ndarray, fits: int, seed: list[int]) -> Ensemble:
    """`predictors` is rows x predictors, and `outcome` is true for the cases."""
    centre, scale = predictors.mean(axis=0, dtype=float), predictors.std(axis=0, dtype=float)
    scale[scale == 0] = 1
    design = np.c_[np.ones(len(outcome)), (predictors - centre) / scale].astype(np.float32)

    def draw(number: int) -> Sample:
        rows = balanced_rows(outcome, np.random.default_rng([*seed, number]))
        return Sample(design[rows], outcome[rows])

    pilot, path = draw(0), np.zeros((len(PATH), design.shape[1]))
    penalties = PATH * max(pilot.largest_penalty, 1e-6)
    for at, penalty in enumerate(penalties):
        path[at] = pilot.fit(penalty, path[at - 1], ROUGH / 100)
    near = int(pilot.cross_validate(penalties, path)[0].argmin())

    def one(number: int) -> tuple[np.ndarray, np.ndarray, float]:
        at, start = _choose(sample := draw(number), penalties, path, near)
        fit = sample.fit(penalties[at], start, 1e-9)
        return fit, (fit * sample.spread)[1:], penalties[at]

    coefficients, standardised, chosen = map(np.array, zip(*in_parallel(one, range(fits)), strict=True))
    intercept, slopes = coefficients[:, 0].mean(), coefficients[:, 1:].mean(axis=0) / scale
    # A balanced sample raises the odds by controls over cases, whichever kind is thinned.
    offset = np.log(outcome.sum() / (~outcome).sum())
    return Ensemble(np.r_[intercept - slopes @ centre + offset, slopes], standardised, chosen)
