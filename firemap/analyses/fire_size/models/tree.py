"""One regression tree, small enough to read, grown by the rules of R's `tree`.

It follows section 5.2 of the Montesinho analysis, which `fitting.classic` names.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.variables import is_category

FEWEST_FIRES = 15  # on either side of a split
LEAST_GAIN_SHARE = 0.01  # of the root's sum of squares


class Node(NamedTuple):
    depth: int
    variable: str
    rule: str  # that leads to it from its parent
    fires: int
    mean_log_area: float
    leaf: bool


@dataclass(frozen=True)
class Tree:
    nodes: pd.DataFrame  # of `Node`, in reading order
    predicted: np.ndarray  # for every row


@dataclass(frozen=True)
class _Split:
    variable: str
    gain: float = 0  # the fall in the sum of squares
    limit: float = np.nan  # numbers under it go left
    left_categories: tuple[str, ...] = ()


def grow(variables: pd.DataFrame, response: np.ndarray, is_training: np.ndarray) -> Tree:
    nodes = []
    predicted = np.empty(len(response))
    least_gain = LEAST_GAIN_SHARE * response[is_training].var() * is_training.sum()

    def add_node(is_in_node: np.ndarray, depth: int, variable: str, rule: str) -> None:
        is_fitted = is_in_node & is_training
        mean = response[is_fitted].mean()
        predicted[is_in_node] = mean
        splits = [_best_split(column[is_fitted], response[is_fitted]) for _, column in variables.items()]
        split = max(splits, key=lambda candidate: candidate.gain, default=_Split(""))
        is_leaf = split.gain <= least_gain
        nodes.append(Node(depth, variable, rule, int(is_fitted.sum()), mean, is_leaf))
        if not is_leaf:
            for is_on_side, side_rule in _sides(split, variables[split.variable], is_fitted):
                add_node(is_in_node & is_on_side, depth + 1, split.variable, side_rule)

    add_node(np.ones(len(response), bool), 0, "", "All fires")
    return Tree(pd.DataFrame(nodes), predicted)


def _best_split(column: pd.Series, response: np.ndarray) -> _Split:
    variable = str(column.name)
    deviations = pd.Series(response - response.mean())
    by_value = deviations.groupby(column.reset_index(drop=True), observed=True).agg(["sum", "size"])
    if is_category(column):  # the best division of categories never breaks the order of their means
        means = by_value["sum"].to_numpy() / by_value["size"].to_numpy()
        by_value = by_value.iloc[np.argsort(means, kind="stable")]
    left_sum, left_fires = by_value.cumsum().to_numpy()[:-1].T
    right_fires = len(response) - left_fires
    is_allowed = np.minimum(left_fires, right_fires) >= FEWEST_FIRES
    gain = np.where(is_allowed, left_sum**2 * (1 / left_fires + 1 / right_fires), 0)
    if not gain.any():
        return _Split(variable)
    last_left = int(gain.argmax())
    values = by_value.index
    if is_category(column):
        return _Split(variable, gain[last_left], left_categories=tuple(values[: last_left + 1]))
    return _Split(variable, gain[last_left], limit=(values[last_left] + values[last_left + 1]) / 2)


def _sides(split: _Split, column: pd.Series, is_fitted: np.ndarray) -> list[tuple[np.ndarray, str]]:
    """For left and right: which rows go that way, and the rule in words."""
    if not is_category(column):
        goes_left = (column < split.limit).to_numpy()
        return [(goes_left, f"under {split.limit:.6g}"), (~goes_left, f"{split.limit:.6g} or more")]
    goes_left = column.isin(split.left_categories).to_numpy()
    sides = []
    for is_on_side in (goes_left, ~goes_left):
        categories = column[is_fitted & is_on_side].cat.remove_unused_categories().cat.categories
        sides.append((is_on_side, f"is {', '.join(map(str, categories))}"))
    return sides
