"""Boosted trees that correct the additive part of the continuation-ratio model, and keep its directions."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from firemap.analyses.fire_size.distribution import BoostedTrees, Distribution, Values
from firemap.analyses.fire_size.level import is_at_risk
from firemap.numerics import boosting

LIGHTGBM_SETTINGS = {
    "learning_rate": 0.03,
    "num_leaves": 8,
    "min_sum_hessian_in_leaf": 8,
    "lambda_l2": 10,
    "feature_fraction": 0.6,
}
ADDITIVE_LOGIT = 0  # its place among `Distribution.tree_inputs`


def grow(additive: Distribution, values: Values, hectares: np.ndarray, trees: int, seed: int) -> Any:
    """A LightGBM booster."""
    at_risk = is_at_risk(additive.thresholds, hectares)
    inputs = additive.tree_inputs(values)[at_risk]
    has_passed = (hectares > additive.thresholds[:, None])[at_risk]
    directions = [term.direction for term in additive.terms]
    # The additive logit carries the weather too. The threshold and its gap are free.
    logit_direction = 1 if any(directions) else 0
    settings = LIGHTGBM_SETTINGS | {"seed": seed, "monotone_constraints": [logit_direction, 0, 0, *directions]}
    return boosting.grow(inputs, has_passed, inputs[:, ADDITIVE_LOGIT], settings, trees)


def logits_by_tree_count(booster: Any, inputs: np.ndarray, tree_counts: Sequence[int]) -> list[np.ndarray]:
    """For thresholds x fires x inputs. The counts rise from 0."""
    rows = inputs.reshape(-1, inputs.shape[-1])
    logit = inputs[..., ADDITIVE_LOGIT]
    logits = [logit]
    for start, stop in pairwise(tree_counts):
        if start < booster.current_iteration():  # it stops growing once no split is left
            correction = booster.predict(rows, start, stop - start, raw_score=True, num_threads=1)
            logit = logit + correction.reshape(logit.shape)
        logits.append(logit)
    return logits


def as_trees(booster: Any) -> BoostedTrees:
    """The leaves are LightGBM's to the last digit, since any rounding could undo their order."""
    arrays = boosting.BoostedTrees.from_booster(booster).as_arrays()
    with_splits = [tree for tree in booster.dump_model()["tree_info"] if tree["num_leaves"] > 1]
    leaves = np.zeros((len(with_splits), booster.params["num_leaves"]))
    for tree_leaves, tree in zip(leaves, with_splits, strict=True):
        for leaf in range(tree["num_leaves"]):
            tree_leaves[leaf] = booster.get_leaf_output(tree["tree_index"], leaf)
    return BoostedTrees(arrays["splits"], arrays["limits"], leaves)
