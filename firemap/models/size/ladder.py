"""Fitting the distribution of sizes. Its smoothness and its number of trees are chosen on held-out training fires."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special

from firemap.explore.size.distribution import GAPS, INITIAL, Distribution, Term, gap, gap_class, tilts
from firemap.models import boosting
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
    return Term(name, np.unique(knots.round(6)).tolist(), [], float(np.median(known)))


def _roughness(term: Term) -> np.ndarray:
    if term.levels:
        return np.eye(term.size)
    steps = np.diff(np.eye(term.size)[:-1], axis=0)
    # The size at assessment is known to matter, so it is hardly held back whatever the others need.
    return (steps.T @ steps + np.diag([0.02] * (term.size - 1) + [1])) * (0.05 if term.name == INITIAL else 1)


def _additive(
    blank: Distribution, fires: pd.DataFrame, hectares: np.ndarray, penalties: list[float]
) -> list[Distribution]:
    """A fit for each penalty, each starting from the last."""
    values, rungs = as_values(fires), blank.rungs
    basis = np.array([term.effect(values[term.name], unit) for term in blank.terms for unit in np.eye(term.size)])
    roughness = linalg.block_diag(*map(_roughness, blank.terms))
    rung, fire = np.nonzero(_at_risk(rungs, hectares))
    passed, tilt = hectares[fire] > rungs[rung], tilts(len(rungs))[rung]
    classes = np.broadcast_to(gap_class(gap(rungs[:, None], values)), (len(rungs), len(hectares)))[rung, fire]
    sizes = {"rungs": len(rungs), "gaps": len(GAPS) + 2, "levels": len(basis), "slopes": len(basis)}

    def unpack(flat: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(sizes, np.split(flat, np.cumsum(list(sizes.values()))), strict=False))

    def spread(weights: np.ndarray, power: int) -> np.ndarray:
        """From the rows at risk back to the coefficients."""
        by_fire = (np.bincount(fire, own, len(hectares)) for own in (weights, weights * tilt**power))
        by_rung = np.bincount(rung, weights, len(rungs)), np.bincount(classes, weights, sizes["gaps"])
        return np.concatenate([*by_rung, *(basis @ own for own in by_fire)])

    def loss(scaled: np.ndarray, penalty: float, scale: np.ndarray) -> tuple[float, np.ndarray]:
        own = unpack(flat := scaled * scale)
        logit = own["rungs"][rung] + own["gaps"][classes] + (own["levels"] @ basis)[fire]
        logit += tilt * (own["slopes"] @ basis)[fire]
        pull = np.r_[
            0.1 * own["rungs"], 0.1 * own["gaps"], *(penalty * roughness @ own[n] for n in ("levels", "slopes"))
        ]
        chance = special.expit(logit)
        value = -np.log(np.where(passed, chance, 1 - chance) + 1e-300).sum() + flat @ pull / 2
        return value, (spread(chance - passed, 1) + pull) * scale

    fits, flat, curvature = [], np.zeros(sum(sizes.values())), spread(np.full(len(fire), 0.1), 2)
    for penalty in penalties:
        stiffness = np.r_[np.full(len(flat) - 2 * len(basis), 0.1), np.tile(penalty * roughness.diagonal(), 2)]
        scale = (curvature + stiffness) ** -0.5
        found = optimize.minimize(loss, flat / scale, (penalty, scale), "L-BFGS-B", True, options={"ftol": 1e-7})
        fits.append(replace(blank, arrays=unpack(flat := found.x * scale)))
    return fits


def as_values(fires: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(name): own.to_numpy(object if own.dtype == "category" else float) for name, own in fires.items()}


def _at_risk(rungs: np.ndarray, hectares: np.ndarray) -> np.ndarray:
    """Rungs x fires: whether the rung below was passed."""
    return hectares > np.r_[-1, rungs[:-1]][:, None]


def _boost(model: Distribution, fires: pd.DataFrame, hectares: np.ndarray, trees: int, seed: int) -> Any:
    rows = _at_risk(model.rungs, hectares)
    inputs, passed = model.tree_inputs(as_values(fires))[rows], (hectares > model.rungs[:, None])[rows]
    return boosting.grow(inputs, passed, inputs[:, 0], TREE_SETTINGS | {"seed": seed}, trees)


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
        arrays = boosting.as_arrays(_boost(model, fires, hectares, trees, seed), np.zeros(3 + len(model.terms), int))
        arrays["leaves"] = arrays.pop("credit").sum(axis=2)
        model = replace(model, arrays=model.arrays | arrays)
    return model, {"penalty": PENALTIES[best], "trees": trees}
