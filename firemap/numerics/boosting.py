"""Boosted trees: grown by LightGBM, and kept and applied as plain arrays."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

import numba
import numpy as np

from firemap.errors import InputError
from firemap.numerics.parameters import Parameters, StoredAs

SETTINGS = {
    "objective": "binary",
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
ROWS_AT_ONCE = 512
PREDICTOR, LEFT, RIGHT = range(3)  # what is kept of a split


class Explained(NamedTuple):
    logit: np.ndarray  # by row
    parts: np.ndarray  # groups of predictors x rows; empty unless it was asked for


def grow(predictors: np.ndarray, outcome: np.ndarray, start: np.ndarray, settings: dict[str, Any], trees: int) -> Any:
    """A LightGBM booster of what to add to the `start` logit. `predictors` is rows x predictors."""
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"Boosted trees need LightGBM, which did not load ({error}).",
            remedy="Install OpenMP: libgomp1 on Linux, or `brew install libomp` on macOS.",
        ) from None
    return lightgbm.train(SETTINGS | settings, lightgbm.Dataset(predictors, outcome, init_score=start), trees)


@dataclass(frozen=True)
class BoostedTrees(Parameters):
    """Each step down a tree changes the mean of the leaves below. That change is credited to the split's predictor."""

    splits: np.ndarray  # trees x splits x (PREDICTOR, LEFT, RIGHT), parents first. A child below 0 is the leaf ~child
    thresholds: Annotated[np.ndarray, StoredAs("limits")]  # trees x splits: a value above it goes right
    credit: np.ndarray  # trees x leaves x groups of predictors, on the logit
    mean: Annotated[np.ndarray, StoredAs("trees_mean")]  # of the trees' sum

    @classmethod
    def from_booster(cls, booster: Any, groups: np.ndarray | None = None, group_count: int = 1) -> Self:
        """`groups` numbers each predictor's group from 0. Without it, all are in one."""
        if groups is None:
            groups = np.zeros(booster.num_feature(), int)
        roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        roots = [root for root in roots if "split_index" in root]
        leaves = booster.params["num_leaves"]
        splits = np.zeros((len(roots), leaves - 1, 3), np.int32)
        thresholds = np.zeros((len(roots), leaves - 1), np.float32)
        credit = np.zeros((len(roots), leaves, group_count), np.float32)
        means = [
            _read(root, groups, splits[tree], thresholds[tree], credit[tree]).mean for tree, root in enumerate(roots)
        ]
        return cls(splits=splits, thresholds=thresholds, credit=credit, mean=np.array(sum(means), np.float32))

    def apply(self, predictors: np.ndarray, explain: bool = False) -> Explained:
        """For predictors x rows: the trees' sum and, if asked, each group's part in its departure from the mean."""
        departure, parts = _apply(self.splits, self.thresholds, self.credit, predictors, explain)
        return Explained(departure + self.mean, parts.T)


class _Branch(NamedTuple):
    number: int  # of its split, or ~ that of its leaf
    mean: float
    weight: float
    leaves: list[int]


def _read(
    node: dict[str, Any], groups: np.ndarray, splits: np.ndarray, thresholds: np.ndarray, credit: np.ndarray
) -> _Branch:
    """Fill in one tree's arrays, from a node of LightGBM's dump downwards."""
    if "leaf_index" in node:
        return _Branch(~node["leaf_index"], node["leaf_value"], node["leaf_weight"], [node["leaf_index"]])
    left = _read(node["left_child"], groups, splits, thresholds, credit)
    right = _read(node["right_child"], groups, splits, thresholds, credit)
    mean = float(np.average([left.mean, right.mean], weights=[left.weight, right.weight]))
    predictor = node["split_feature"]
    for side in (left, right):
        credit[side.leaves, groups[predictor]] += side.mean - mean
    number = node["split_index"]
    splits[number] = (predictor, left.number, right.number)
    thresholds[number] = _rounded_down(node["threshold"])
    return _Branch(number, mean, left.weight + right.weight, left.leaves + right.leaves)


def _rounded_down(threshold: float) -> np.float32:
    """Then every float32 value goes the same way as it does in LightGBM."""
    nearest = np.float32(threshold)
    return nearest if float(nearest) <= threshold else np.nextafter(nearest, -np.inf)


@numba.njit(cache=True, nogil=True)
def _apply(
    splits: np.ndarray, thresholds: np.ndarray, credit: np.ndarray, predictors: np.ndarray, explain: bool
) -> tuple:
    """Every row meets every split in turn, and moves only if it is there. Without branches, many go at once."""
    rows = predictors.shape[1]
    groups = credit.shape[2]
    total = np.zeros(rows, np.float32)
    parts = np.zeros((rows if explain else 0, groups), np.float32)
    values = credit.sum(axis=2)
    node_buffer = np.empty(ROWS_AT_ONCE, np.int32)
    for start in range(0, rows, ROWS_AT_ONCE):
        count = min(ROWS_AT_ONCE, rows - start)
        node_of_row = node_buffer[:count]
        batch_total = total[start : start + count]
        batch_parts = parts[start : start + count]
        for tree in range(len(splits)):
            node_of_row[:] = 0
            for number in range(splits.shape[1]):
                node = np.int32(number)
                threshold = thresholds[tree, number]
                left, right = splits[tree, number, LEFT], splits[tree, number, RIGHT]
                column = predictors[splits[tree, number, PREDICTOR], start : start + count]
                for row in range(count):
                    child = right if column[row] > threshold else left
                    node_of_row[row] = child if node_of_row[row] == node else node_of_row[row]
            leaf_values = values[tree]
            leaf_credit = credit[tree]
            for row in range(count):
                batch_total[row] += leaf_values[np.uint32(~node_of_row[row])]
            if explain:
                for row in range(count):
                    leaf = np.uint32(~node_of_row[row])
                    for group in range(groups):
                        batch_parts[row, group] += leaf_credit[leaf, group]
    return total, parts
