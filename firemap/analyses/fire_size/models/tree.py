"""One regression tree, small enough to read, grown by the rules of R's `tree`."""

from typing import Any

import numpy as np
import pandas as pd

FEWEST_FIRES = 15  # on either side of a split
LEAST_GAIN = 0.01  # a share of the root's sum of squares


def _best_split(values: pd.Series, response: np.ndarray) -> tuple[float, Any]:
    """The fall in the sum of squares, and the limit or the categories that go left."""
    groups = (
        pd.Series(response - response.mean()).groupby(values.reset_index(drop=True), observed=True).agg(["sum", "size"])
    )
    if categorical := isinstance(values.dtype, pd.CategoricalDtype):
        groups = groups.iloc[np.argsort(groups["sum"].to_numpy() / groups["size"].to_numpy(), kind="stable")]
    total, left = groups.cumsum().to_numpy()[:-1].T
    right = len(response) - left
    gain = total**2 * (1 / left + 1 / right) * (np.minimum(left, right) >= FEWEST_FIRES)
    if not gain.any():
        return 0, None
    at = int(gain.argmax())
    return gain[at], groups.index[: at + 1] if categorical else (groups.index[at] + groups.index[at + 1]) / 2


def grow(variables: pd.DataFrame, response: np.ndarray, train: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """The nodes in reading order, and every row's prediction."""
    nodes, predicted = [], np.empty(len(response))
    needed = LEAST_GAIN * response[train].var() * train.sum()

    def split(rows: np.ndarray, depth: int, variable: str, rule: str) -> None:
        own = rows & train
        predicted[rows] = mean = response[own].mean()
        options = [(*_best_split(values[own], response[own]), name) for name, values in variables.items()]
        gain, cut, name = max(options, key=lambda option: option[0], default=(0, None, ""))
        nodes.append((depth, variable, rule, int(own.sum()), mean, gain <= needed))
        if gain <= needed:
            return
        values = variables[name]
        if isinstance(cut, pd.Index):
            left = values.isin(cut).to_numpy()
            sides = (values[own & side].cat.remove_unused_categories().cat.categories for side in (left, ~left))
            rules = [f"is {', '.join(map(str, levels))}" for levels in sides]
        else:
            left, rules = (values < cut).to_numpy(), [f"under {cut:.6g}", f"{cut:.6g} or more"]
        for side, words in zip((left, ~left), rules, strict=True):
            split(rows & side, depth + 1, str(name), words)

    split(np.ones(len(response), bool), 0, "", "All fires")
    return pd.DataFrame(nodes, columns=["depth", "variable", "rule", "fires", "mean_log_area", "leaf"]), predicted
