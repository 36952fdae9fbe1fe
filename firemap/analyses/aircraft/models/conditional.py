"""The four models of P(aircraft | fire), from one table of predictors x rows.

The lasso is the conditional model of Taylor and Nadeem (2022). The first predictor is the base rate's logit.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from firemap.numerics import boosting
from firemap.numerics.lasso import Ensemble, fit_ensemble
from firemap.threads import in_parallel

Arrays = dict[str, np.ndarray]

TREE_COUNTS = (0, 50, 100, 200, 400)  # of which the best on held-out seasons is chosen
TREE_SETTINGS = {
    "learning_rate": 0.03,
    "num_leaves": 10,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 20,
    "feature_fraction": 0.5,
    "extra_trees": True,
}
FITS_IN_A_FOLD = 10
FEWEST_OF_AN_OUTCOME = 2  # that holding out a fold must leave


@dataclass(frozen=True)
class Expansion:
    """How predictors become the lasso's terms. Each field is by predictor."""

    low: np.ndarray  # the least value in training
    usual: np.ndarray  # the median, which stands in for a missing value
    high: np.ndarray
    is_curved: np.ndarray

    def terms(self, predictors: np.ndarray) -> np.ndarray:
        """The predictors, kept within their training range, and then the squares and roots of those that are curved."""
        low = self.low[:, None]
        filled = np.where(np.isnan(predictors), self.usual[:, None], predictors)
        plain = filled.clip(low, self.high[:, None])
        above_low = (plain - low)[self.is_curved]
        return np.concatenate([plain, above_low**2, np.sqrt(above_low)], dtype=np.float32)

    def term_names(self, predictor_names: list[str]) -> list[str]:
        curved = [name for name, is_curved in zip(predictor_names, self.is_curved, strict=True) if is_curved]
        squares = [f"{name}, squared" for name in curved]
        roots = [f"{name}, square root" for name in curved]
        return predictor_names + squares + roots


@dataclass(frozen=True)
class ConditionalModels:
    expansion: Expansion
    constant_logit: float  # of the share of training rows that were targets
    coefficients: np.ndarray  # the lasso's: the intercept, and then one for each term
    trees: boosting.BoostedTrees | None  # that correct the lasso's logit. None if none helped

    def predict(self, predictors: np.ndarray) -> Arrays:
        """Each model's chances."""
        return {model: special.expit(logit) for model, logit in self.logits(predictors).items()}

    def logits(self, predictors: np.ndarray) -> Arrays:
        terms = self.expansion.terms(predictors)
        lasso = _lasso_logit(self.coefficients, terms)
        boosted = lasso
        if self.trees:
            correction, _ = self.trees.apply(terms[: len(predictors)])
            boosted = lasso + correction
        return {
            "constant": np.full_like(lasso, self.constant_logit),
            "base_rate": predictors[0],
            "lasso": lasso,
            "boosted": boosted,
        }

    def lasso_effect(self, number: int, values: np.ndarray) -> np.ndarray:
        """What one predictor adds to the lasso's logit, with its square and root. `values` may have any shape."""
        expansion = self.expansion
        slopes = self.coefficients[1:].astype(np.float32)
        low = expansion.low[number]
        plain = np.where(np.isnan(values), expansion.usual[number], values).clip(low, expansion.high[number])
        if not expansion.is_curved[number]:
            return slopes[number] * plain
        of_squares, of_roots = slopes[len(expansion.low) :].reshape(2, -1)
        among_curved = expansion.is_curved[:number].sum()
        above_low = plain - low
        return (
            slopes[number] * plain
            + of_squares[among_curved] * above_low**2
            + of_roots[among_curved] * np.sqrt(above_low)
        )

    def as_arrays(self) -> Arrays:
        return {
            "low": self.expansion.low,
            "usual": self.expansion.usual,
            "high": self.expansion.high,
            "curved": self.expansion.is_curved,
            "constant": np.array(self.constant_logit),
            "coefficients": self.coefficients,
            **(self.trees.as_arrays() if self.trees else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            expansion=Expansion(arrays["low"], arrays["usual"], arrays["high"], arrays["curved"]),
            constant_logit=float(arrays["constant"]),
            coefficients=arrays["coefficients"],
            trees=boosting.BoostedTrees.from_arrays(arrays) if "splits" in arrays else None,
        )


class Fitted(NamedTuple):
    models: ConditionalModels
    ensemble: Ensemble
    log_scores: dict[str, float]  # by model, on held-out training rows


class _Losses(NamedTuple):
    """One fold's part of each model's mean log loss."""

    constant: float
    base_rate: float
    boosted: list[float]  # for each of TREE_COUNTS. With no trees, it is the lasso's


@dataclass(frozen=True)
class _Training:
    base_rate_logit: np.ndarray
    terms: np.ndarray  # terms x rows, for the lasso
    plain_terms: np.ndarray  # rows x predictors, for the trees
    is_target: np.ndarray
    seed: list[int]

    @property
    def tree_settings(self) -> dict[str, float]:
        return TREE_SETTINGS | {"seed": self.seed[0] % 2**31}


def fit(
    predictors: np.ndarray, is_curved: np.ndarray, is_target: np.ndarray, fold: np.ndarray, fits: int, seed: list[int]
) -> Fitted:
    """`fold` numbers the rows that are held out together, to score the models and to choose the number of trees."""
    low, usual, high = np.nanquantile(predictors, [0, 0.5, 1], axis=1).astype(np.float32)
    expansion = Expansion(low, usual, high, is_curved)
    terms = expansion.terms(predictors)
    training = _Training(predictors[0], terms, terms[: len(predictors)].T, is_target, seed)

    by_fold = in_parallel(partial(_held_out_losses, training, min(fits, FITS_IN_A_FOLD)), _folds(fold, is_target))
    boosted_losses = np.sum([losses.boosted for losses in by_fold], axis=0)
    log_scores = {
        "constant": sum(losses.constant for losses in by_fold),
        "base_rate": sum(losses.base_rate for losses in by_fold),
        "lasso": float(boosted_losses[0]),
        "boosted": float(boosted_losses.min()),
    }

    ensemble = fit_ensemble(terms.T, is_target, fits, seed)
    tree_count = TREE_COUNTS[int(boosted_losses.argmin())]
    trees = None
    if tree_count:
        lasso = _lasso_logit(ensemble.coefficients, terms)
        booster = boosting.grow(training.plain_terms, is_target, lasso, training.tree_settings, tree_count)
        trees = boosting.BoostedTrees.from_booster(booster)
    models = ConditionalModels(expansion, special.logit(is_target.mean()), ensemble.coefficients, trees)
    return Fitted(models, ensemble, log_scores)


def _lasso_logit(coefficients: np.ndarray, terms: np.ndarray) -> np.ndarray:
    intercept = coefficients[0]
    slopes = coefficients[1:].astype(np.float32)
    return (intercept + slopes @ terms).astype(np.float32)


def _folds(fold: np.ndarray, is_target: np.ndarray) -> list[np.ndarray]:
    """The rows of each fold that leaves enough to learn from."""
    folds = []
    for number in np.unique(fold):
        is_held_out = fold == number
        left = is_target[~is_held_out]
        if min(left.sum(), (~left).sum()) >= FEWEST_OF_AN_OUTCOME:
            folds.append(is_held_out)
    return folds


def _held_out_losses(training: _Training, fits: int, is_held_out: np.ndarray) -> _Losses:
    is_kept = ~is_held_out
    kept_targets = training.is_target[is_kept]

    def loss(logit: np.ndarray) -> float:
        wrong_way = np.where(training.is_target[is_held_out], -logit, logit)
        return float(np.logaddexp(0, wrong_way).sum() / len(training.is_target))

    ensemble = fit_ensemble(training.terms[:, is_kept].T, kept_targets, fits, training.seed)
    lasso = _lasso_logit(ensemble.coefficients, training.terms)
    booster = boosting.grow(
        training.plain_terms[is_kept], kept_targets, lasso[is_kept], training.tree_settings, TREE_COUNTS[-1]
    )
    boosted = [loss(lasso[is_held_out])]
    for tree_count in TREE_COUNTS[1:]:
        correction = booster.predict(training.plain_terms[is_held_out], 0, tree_count, raw_score=True, num_threads=1)
        boosted.append(loss(lasso[is_held_out] + correction))
    return _Losses(
        constant=loss(special.logit(kept_targets.mean())),
        base_rate=loss(training.base_rate_logit[is_held_out]),
        boosted=boosted,
    )
