"""Fitting the distribution of sizes. Its smoothness and its number of trees are chosen on held-out training fires."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.fire_size.models.additive import AdditiveFit, at_risk
from firemap.analyses.fire_size.results.distribution import INITIAL, Distribution, Term
from firemap.analyses.fire_size.results.monotone import direction_of
from firemap.numerics import boosting
from firemap.threads import in_parallel

LADDER = np.r_[0, np.outer(10.0 ** np.arange(-2, 6), [1, 2, 4]).ravel().round(2)]
FEWEST_ABOVE = 5
KNOTS = 7
PENALTIES = (3000, 300, 100, 30, 10, 3)
TREES = (0, 50, 100, 200, 300)
TREE_SETTINGS = {
    "learning_rate": 0.03,
    "num_leaves": 8,
    "min_sum_hessian_in_leaf": 8,
    "lambda_l2": 10,
    "feature_fraction": 0.6,
}


def choose_rungs(hectares: np.ndarray, thresholds: list[float]) -> np.ndarray:
    """The thresholds, and each round size that has fires just below it and a few above."""
    above = (hectares[:, None] > LADDER).sum(axis=0)
    return np.union1d(LADDER[(above >= FEWEST_ABOVE) & (np.diff(above, prepend=len(hectares)) < 0)], thresholds)


def _between(rungs: np.ndarray, hectares: np.ndarray) -> np.ndarray:
    step, shares = np.searchsorted(rungs, hectares), np.linspace(0, 1, 41)
    groups = [hectares[step == at] if at in step else [rungs[min(at, len(rungs) - 1)]] for at in range(len(rungs) + 1)]
    return np.array([np.quantile(own, shares, method="nearest") for own in groups])


def _term(name: str, values: pd.Series) -> Term:
    if values.dtype == "category":
        counts = values.value_counts(sort=False)
        return Term(name, [], [str(level) for level in counts.index[counts > 0]], str(counts.idxmax()))
    known = values.dropna().to_numpy()
    knots = np.quantile(known, np.linspace(0.01, 0.99, KNOTS))
    if name == INITIAL:  # nearly all are tiny, and the few large ones matter most
        knots = np.geomspace(max(known.min(), 1e-3), max(np.quantile(known, 0.999), 1e-3), KNOTS + 2)
    return Term(name, np.unique(knots.round(6)).tolist(), [], float(np.median(known)), direction_of(name))


def _additive(
    blank: Distribution, fires: pd.DataFrame, hectares: np.ndarray, penalties: list[float]
) -> list[Distribution]:
    return AdditiveFit(blank, as_values(fires), hectares).path(penalties)


def as_values(fires: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(name): own.to_numpy(object if own.dtype == "category" else float) for name, own in fires.items()}


def _boost(model: Distribution, fires: pd.DataFrame, hectares: np.ndarray, trees: int, seed: int) -> Any:
    rows = at_risk(model.rungs, hectares)
    inputs, passed = model.tree_inputs(as_values(fires))[rows], (hectares > model.rungs[:, None])[rows]
    directions = [term.direction for term in model.terms]
    # The first input is the additive logit, which carries the weather too. The size and its gap are free.
    constraints = [int(any(directions)), 0, 0, *directions]
    settings = TREE_SETTINGS | {"seed": seed, "monotone_constraints": constraints}
    return boosting.grow(inputs, passed, inputs[:, 0], settings, trees)


def _tree_arrays(booster: Any) -> dict[str, np.ndarray]:
    """The leaves are LightGBM's to the last digit, since any rounding could undo their order."""
    arrays = boosting.as_arrays(booster, np.zeros(booster.num_feature(), int))
    leaves = np.zeros(arrays["credit"].shape[:2])
    grown = [tree for tree in booster.dump_model()["tree_info"] if tree["num_leaves"] > 1]
    for row, tree in zip(leaves, grown, strict=True):
        for leaf in range(tree["num_leaves"]):
            row[leaf] = booster.get_leaf_output(tree["tree_index"], leaf)
    return {"splits": arrays["splits"], "limits": arrays["limits"], "leaves": leaves, "trees_mean": np.array(0.0)}


def fit(
    fires: pd.DataFrame, hectares: np.ndarray, fold: np.ndarray, thresholds: list[float], boosted: bool, seed: int
) -> tuple[Distribution, dict[str, float]]:
    """The model, and what was chosen: by the log scores at the thresholds, each relative to that of no skill."""
    rungs = choose_rungs(hectares, thresholds)
    blank = Distribution(rungs, _between(rungs, hectares), [_term(str(name), own) for name, own in fires.items()], {})
    judged, over = np.searchsorted(rungs, thresholds), hectares > np.array(thresholds)[:, None]
    rate = (over.sum(axis=1) + 0.5) / (len(hectares) + 1)
    weight = 1 / (special.entr(rate) + special.entr(1 - rate))
    folds = [fold == own for own in np.unique(fold)]

    def score(exceedance: np.ndarray, held: np.ndarray) -> float:
        chance = exceedance[judged].clip(1e-9, 1 - 1e-9)
        return float(weight @ -np.log(np.where(over[:, held], chance, 1 - chance)).sum(axis=1))

    paths = in_parallel(lambda held: _additive(blank, fires[~held], hectares[~held], list(PENALTIES)), folds)
    scores = [
        [score(model.exceedance(as_values(fires[held])), held) for model in path]
        for path, held in zip(paths, folds, strict=True)
    ]
    best = int(np.sum(scores, axis=0).argmin())
    model, trees = _additive(blank, fires, hectares, [PENALTIES[best]])[0], 0

    def scores_by_trees(number: int) -> list[float]:
        own, held = paths[number][best], folds[number]
        booster = _boost(own, fires[~held], hectares[~held], TREES[-1], seed)
        inputs = own.tree_inputs(as_values(fires[held]))[: judged[-1] + 1]
        logits, flat = [inputs[..., 0]], inputs.reshape(-1, inputs.shape[2])
        for start, count in zip(TREES, np.diff(TREES).tolist(), strict=False):
            step = booster.predict(flat, start, count, raw_score=True, num_threads=1)
            logits.append(logits[-1] + step.reshape(inputs.shape[:2]) * (start < booster.current_iteration()))
        return [score(special.expit(logit).cumprod(axis=0), held) for logit in logits]

    if boosted and (trees := TREES[np.sum(in_parallel(scores_by_trees, range(len(folds))), axis=0).argmin()]):
        model = replace(model, arrays=model.arrays | _tree_arrays(_boost(model, fires, hectares, trees, seed)))
    return model, {"penalty": PENALTIES[best], "trees": trees}
