"""A fitted distribution of fire sizes, as plain data that a page can apply.

A fire climbs a ladder of sizes. The logit of passing each rung, given the one below, is the rung's own value plus a
curve for each variable, which may tilt from the low rungs to the high ones. Boosted trees may correct it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

INITIAL = "initial_size"
GAPS = np.array([-1, -1e-9, 0.3, 0.7, 1.2, 2, 3, 4.5, 6, 8])  # classes of ln(rung / initial size)
MISSING = -1e9

Values = Mapping[str, Any]  # by variable: numbers or names, in shapes that broadcast together


@dataclass(frozen=True)
class Term:
    name: str
    knots: list[float]  # for a number; a straight line joins the effects at these
    levels: list[str]  # for a category
    usual: float | str
    direction: int = 0  # 1 or -1 if the fit let its effect only rise, or only fall

    @property
    def size(self) -> int:
        """The last coefficient is for a value that is missing, or was never seen."""
        return len(self.knots or self.levels) + 1

    def effect(self, values: Any, coefficients: np.ndarray) -> np.ndarray:
        if self.levels:
            return coefficients[pd.Index(self.levels).get_indexer(np.ravel(values))].reshape(np.shape(values))
        scale = (lambda own: np.log(np.maximum(own, 1e-3))) if self.name == INITIAL else np.asarray
        return np.where(
            np.isnan(values), coefficients[-1], np.interp(scale(values), scale(self.knots), coefficients[:-1])
        )


def tilts(rungs: int) -> np.ndarray:
    return np.linspace(-1, 1, rungs)


def gap(rung: np.ndarray | float, values: Values) -> np.ndarray:
    """How far a size lies above the fire's size when it was assessed."""
    return np.nan_to_num(np.log(np.maximum(rung, 1e-3) / np.maximum(values.get(INITIAL, np.nan), 1e-3)), nan=-MISSING)


def gap_class(gaps: np.ndarray) -> np.ndarray:
    return np.searchsorted([*GAPS, -MISSING], gaps, side="right")


@dataclass(frozen=True)
class Distribution:
    rungs: np.ndarray  # in hectares
    between: np.ndarray  # evenly spaced quantiles of the sizes up to each rung, and past the last
    terms: list[Term]
    arrays: dict[str, np.ndarray]
    fixed_for_trees: Values = field(default_factory=dict)  # what the trees see in place of a fire's values

    @classmethod
    def read(cls, document: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Distribution":
        return cls(
            np.array(document["rungs"]),
            np.array(document["between"]),
            [Term(**own) for own in document["terms"]],
            arrays,
        )

    def effects(self, values: Values, kind: str = "levels") -> list[np.ndarray]:
        parts = np.split(self.arrays[kind], np.cumsum([term.size for term in self.terms]))
        return [term.effect(values[term.name], own) for term, own in zip(self.terms, parts, strict=False)]

    def additive(self, values: Values) -> Iterator[np.ndarray]:
        """The logit at each rung in turn, before any trees."""
        level, slope = (sum(sorted(self.effects(values, kind), key=np.size)) for kind in ("levels", "slopes"))
        for rung, own, tilt in zip(self.rungs, self.arrays["rungs"], tilts(len(self.rungs)), strict=True):
            yield own + self.arrays["gaps"][gap_class(gap(rung, values))] + level + tilt * slope

    def tree_inputs(self, values: Values) -> np.ndarray:
        """Rungs x fires x inputs. A category enters as its effect, so that the trees need only limits."""
        shared = [e if t.levels else values[t.name] for t, e in zip(self.terms, self.effects(values), strict=True)]
        rows = [
            np.column_stack(np.broadcast_arrays(logit, rung, gap(rung, values), *shared))
            for rung, logit in zip(self.rungs, self.additive(values), strict=True)
        ]
        return np.nan_to_num(np.array(rows, np.float32), nan=MISSING)

    def exceedance(self, values: Values, up_to: float = np.inf) -> np.ndarray:
        """The chance of a size over each rung, along the first axis."""
        count = int((self.rungs <= up_to).sum())
        logits = np.array(list(islice(self.additive(values), count)))
        if "splits" in self.arrays:
            inputs = self.tree_inputs({**values, **self.fixed_for_trees})[:count]
            logits = logits + self._trees(inputs.reshape(-1, inputs.shape[2])).reshape(inputs.shape[:2])
        return special.expit(logits).cumprod(axis=0)

    def _trees(self, inputs: np.ndarray) -> np.ndarray:
        total, columns = np.full(len(inputs), float(self.arrays["trees_mean"])), np.ascontiguousarray(inputs.T)
        for splits, limits, leaves in zip(*(self.arrays[name] for name in ("splits", "limits", "leaves")), strict=True):
            at = np.zeros(len(inputs), np.int16)
            for node, (column, left, right) in enumerate(splits.astype(np.int16)):
                # Arithmetic is several times quicker here than choosing with np.where.
                child = left + (right - left) * (columns[column] > limits[node])
                at += (child - node) * (at == node)
            total += leaves[~at]
        return total

    def quantiles(self, exceedance: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
        """Shares x fires, in hectares. Between two rungs, sizes are spread as the training fires' were."""
        below = np.vstack([np.zeros(exceedance.shape[1]), 1 - exceedance, np.ones(exceedance.shape[1])])
        at, fire = np.array([(below < share).sum(axis=0) for share in shares]), np.arange(below.shape[1])
        part = (np.array(shares)[:, None] - below[at - 1, fire]) / (below[at, fire] - below[at - 1, fire])
        return self.between[at - 1, (part * (self.between.shape[1] - 1)).round().astype(int)]
