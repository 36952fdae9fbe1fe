"""The four models of P(aircraft | fire), from one table of predictors."""

import numpy as np
from scipy import special

from firemap.numerics import boosting
from firemap.numerics.lasso import Ensemble, fit_ensemble
from firemap.threads import in_parallel

Arrays = dict[str, np.ndarray]

TREES = (0, 50, 100, 200, 400)
TREE_SETTINGS = {
    "learning_rate": 0.03,
    "num_leaves": 10,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 20,
    "feature_fraction": 0.5,
    "extra_trees": True,
}
FITS_IN_A_FOLD = 10


def expanded(arrays: Arrays, predictors: np.ndarray) -> np.ndarray:
    """Predictors x rows, kept within the training range, and then the squares and roots of those that are curved."""
    low, high, usual = (arrays[name][:, None] for name in ("low", "high", "usual"))
    values = np.where(np.isnan(predictors), usual, predictors).clip(low, high)
    above = (values - low)[arrays["curved"]]
    return np.concatenate([values, above**2, np.sqrt(above)], dtype=np.float32)


def _linear(coefficients: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return (coefficients[0] + coefficients[1:].astype(np.float32) @ terms).astype(np.float32)


def predict(arrays: Arrays, predictors: np.ndarray) -> Arrays:
    """Each model's chances. The first of the predictors is the base rate's logit."""
    terms = expanded(arrays, predictors)
    lasso = _linear(arrays["coefficients"], terms)
    trees = boosting.logit(arrays, terms[: len(predictors)], False)[0] if "splits" in arrays else 0
    logits = {"constant": np.full_like(lasso, arrays["constant"]), "base_rate": predictors[0]}
    return {name: special.expit(own) for name, own in (logits | {"lasso": lasso, "boosted": lasso + trees}).items()}


def fit(
    predictors: np.ndarray, curved: np.ndarray, flown: np.ndarray, fold: np.ndarray, fits: int, seed: list[int]
) -> tuple[Arrays, Ensemble, dict[str, float]]:
    """The arrays, the ensemble, and each model's log score on held-out training rows. The trees correct the lasso."""
    low, usual, high = np.nanquantile(predictors, [0, 0.5, 1], axis=1).astype(np.float32)
    arrays = {"low": low, "usual": usual, "high": high, "curved": curved, "constant": special.logit(flown.mean())}
    terms = expanded(arrays, predictors)
    plain, settings = terms[: len(predictors)].T, TREE_SETTINGS | {"seed": seed[0] % 2**31}

    def loss(logit: np.ndarray, rows: np.ndarray) -> float:
        return float(np.logaddexp(0, np.where(flown[rows], -logit, logit)).sum() / len(flown))

    def held_out(held: np.ndarray) -> list[float]:
        own = fit_ensemble(terms[:, ~held].T, flown[~held], min(fits, FITS_IN_A_FOLD), seed)
        start = _linear(own.coefficients, terms)
        booster = boosting.grow(plain[~held], flown[~held], start[~held], settings, TREES[-1])
        steps = [booster.predict(plain[held], 0, trees, raw_score=True, num_threads=1) for trees in TREES[1:]]
        level = special.logit(flown[~held].mean())
        return [loss(logit, held) for logit in (level, predictors[0, held], *(start[held] + s for s in (0, *steps)))]

    folds = [held for held in (fold == own for own in np.unique(fold)) if 2 <= flown[~held].sum() <= (~held).sum() - 2]
    constant, base_rate, *by_trees = np.sum(in_parallel(held_out, folds), axis=0)
    ensemble = fit_ensemble(terms.T, flown, fits, seed)
    arrays["coefficients"] = ensemble.coefficients
    if trees := TREES[int(np.argmin(by_trees))]:
        booster = boosting.grow(plain, flown, _linear(ensemble.coefficients, terms), settings, trees)
        arrays |= boosting.as_arrays(booster, np.zeros(len(predictors), int))
    losses = {"constant": constant, "base_rate": base_rate, "lasso": by_trees[0], "boosted": min(by_trees)}
    return arrays, ensemble, losses
