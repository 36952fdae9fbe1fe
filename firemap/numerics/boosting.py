"""Boosted trees: grown by LightGBM, and kept and applied as plain arrays."""

from typing import Any

import numba
import numpy as np

from firemap.errors import InputError
from firemap.names import Reason

SETTINGS = {
    "objective": "binary",
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
Arrays = dict[str, np.ndarray]

CELLS_AT_ONCE = 512
REASONS = len(Reason)


def grow(predictors: np.ndarray, fire: np.ndarray, start: np.ndarray, settings: dict[str, Any], trees: int) -> Any:
    """A LightGBM booster of what to add to the `start` logit. `predictors` is rows x predictors."""
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"Boosted trees need LightGBM, which did not load ({error}). Install OpenMP: libgomp1 on Linux, "
            "or `brew install libomp` on macOS."
        ) from None
    return lightgbm.train(SETTINGS | settings, lightgbm.Dataset(predictors, fire, init_score=start), trees)


def as_arrays(booster: Any, reasons: np.ndarray) -> Arrays:
    """Splits as (predictor, left, right), parents first, where a child below zero is the leaf ~child.

    Each step down a tree changes the mean of the leaves below. That change is credited to the split's reason.
    """
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    trees = [tree for tree in trees if "split_index" in tree]
    most = booster.params["num_leaves"]
    splits, limits = np.zeros((len(trees), most - 1, 3), np.int32), np.zeros((len(trees), most - 1), np.float32)
    credit = np.zeros((len(trees), most, REASONS), np.float32)

    def read(tree: int, node: dict[str, Any]) -> tuple[int, float, float, list[int]]:
        """A node's number, mean, weight and leaves."""
        if "leaf_index" in node:
            return ~node["leaf_index"], node["leaf_value"], node["leaf_weight"], [node["leaf_index"]]
        children = [read(tree, node[side]) for side in ("left_child", "right_child")]
        numbers, means, weights, leaves = zip(*children, strict=True)
        mean, at = float(np.average(means, weights=weights)), node["split_index"]
        for own_mean, own_leaves in zip(means, leaves, strict=True):
            credit[tree, own_leaves, reasons[node["split_feature"]]] += own_mean - mean
        splits[tree, at], limit = (node["split_feature"], *numbers), np.float32(node["threshold"])
        limits[tree, at] = limit if float(limit) <= node["threshold"] else np.nextafter(limit, -np.inf)
        return at, mean, sum(weights), leaves[0] + leaves[1]

    mean = sum(read(number, tree)[1] for number, tree in enumerate(trees))
    return {"splits": splits, "limits": limits, "credit": credit, "trees_mean": np.array(mean, np.float32)}


def logit(arrays: Arrays, predictors: np.ndarray, explain: bool) -> tuple[np.ndarray, np.ndarray]:
    """For predictors x cells: the trees' sum and, if asked, each reason's part of it as reasons x cells."""
    total, parts = _apply(arrays["splits"], arrays["limits"], arrays["credit"], predictors, explain)
    return total + arrays["trees_mean"], parts.T


@numba.njit(cache=True, nogil=True)
def _apply(splits: np.ndarray, limits: np.ndarray, credit: np.ndarray, predictors: np.ndarray, explain: bool) -> tuple:
    """Every cell meets every split in turn, and moves only if it is there. Without branches, many go at once."""
    cells = predictors.shape[1]
    total, parts = np.zeros(cells, np.float32), np.zeros((cells * explain, credit.shape[2]), np.float32)
    values, places = credit.sum(axis=2), np.empty(CELLS_AT_ONCE, np.int32)
    for start in range(0, cells, CELLS_AT_ONCE):
        count = min(CELLS_AT_ONCE, cells - start)
        at, sums, own_parts = places[:count], total[start : start + count], parts[start : start + count]
        for tree in range(len(splits)):
            at[:] = 0
            for number in range(splits.shape[1]):
                node, limit = np.int32(number), limits[tree, number]
                left, right = splits[tree, number, 1], splits[tree, number, 2]
                column = predictors[splits[tree, number, 0], start : start + count]
                for cell in range(count):
                    child = right if column[cell] > limit else left
                    at[cell] = child if at[cell] == node else at[cell]
            leaf_values, leaf_credit = values[tree], credit[tree]
            for cell in range(count):
                sums[cell] += leaf_values[np.uint32(~at[cell])]
            if explain:
                for cell in range(count):
                    leaf = np.uint32(~at[cell])
                    for reason in range(credit.shape[2]):
                        own_parts[cell, reason] += leaf_credit[leaf, reason]
    return total, parts
