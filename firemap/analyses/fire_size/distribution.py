"""A fitted distribution of fire sizes, as plain data that both the fit and a page can apply.

It is a continuation-ratio model over size thresholds s_1 < s_2 < … in hectares. For a fire with variables x_j,

    logit P(size > s_k | size > s_(k-1)) = α_k + g(ln(s_k / initial size)) + Σ_j [f_j(x_j) + t_k·h_j(x_j)] + trees + l_k

α_k is the threshold's intercept, and g is a step function of the gap above the size at assessment. f_j is a variable's
curve, and h_j is its tilt, with t_k rising evenly from -1 at the lowest threshold to 1 at the highest. Boosted trees
may correct the sum, and l_k is the day's shift from `level`. P(size > s_k) is the product of these chances up to k,
mixed with the historical share by a `Fallback`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.fire_size.initial_size import SMALLEST_HA, never_falling
from firemap.analyses.fire_size.variables import INITIAL_SIZE, Direction

UNKNOWN_GAP = 1e9  # of a fire with no size at assessment
GAP_EDGES = (-1, -1e-9, 0.3, 0.7, 1.2, 2, 3, 4.5, 6, 8, UNKNOWN_GAP)  # in ln(threshold / initial size)
GAP_CLASSES = len(GAP_EDGES) + 1
MISSING_FOR_TREES = -1e9

Values = Mapping[str, Any]  # by variable: numbers or names, in shapes that broadcast together


@dataclass(frozen=True)
class Term:
    """How one variable enters the model."""

    name: str
    knots: list[float]  # for a number; a straight line joins the effects at these
    levels: list[str]  # for a category
    usual: float | str  # the training fires' median, or their commonest category
    direction: Direction = 0  # that the fit held it to. Format 1 held none

    @property
    def coefficient_count(self) -> int:
        """The last coefficient is for a value that is missing, or was never seen."""
        return len(self.knots or self.levels) + 1

    def effect(self, values: Any, coefficients: np.ndarray) -> np.ndarray:
        """On the logit.

        >>> Term("temp", [10, 30], [], 20).effect(np.array([15, 40, np.nan]), np.array([-1, 1, 0.2]))
        array([-0.5,  1. ,  0.2])
        """
        if self.levels:
            level = pd.Index(self.levels).get_indexer(np.ravel(values))  # -1 for an unknown one
            return coefficients[level].reshape(np.shape(values))
        on_curve = np.interp(self._on_axis(values), self._on_axis(self.knots), coefficients[:-1])
        return np.where(np.isnan(values), coefficients[-1], on_curve)

    def _on_axis(self, values: Any) -> np.ndarray:
        if self.name == INITIAL_SIZE:
            return np.log(np.maximum(values, SMALLEST_HA))
        return np.asarray(values)


@dataclass(frozen=True)
class Coefficients:
    """Of the additive part, on the logit."""

    intercepts: np.ndarray  # α by threshold
    gap_effects: np.ndarray  # g by class of the gap
    curves: np.ndarray  # f: each term's coefficients in turn
    tilts: np.ndarray  # h, likewise

    @classmethod
    def from_ends(
        cls, intercepts: np.ndarray, gap_effects: np.ndarray, at_lowest: np.ndarray, at_highest: np.ndarray
    ) -> "Coefficients":
        """From the curves at the lowest threshold and at the highest."""
        return cls(intercepts, gap_effects, curves=(at_highest + at_lowest) / 2, tilts=(at_highest - at_lowest) / 2)


@dataclass(frozen=True)
class BoostedTrees:
    splits: np.ndarray  # trees x nodes x (input, left, right), parents first. A child below 0 is the leaf ~child
    limits: np.ndarray  # trees x nodes. An input above the limit goes right
    leaves: np.ndarray  # trees x leaves, on the logit
    offset: float = 0  # added to every sum of leaves

    def logit(self, inputs: np.ndarray) -> np.ndarray:
        """For rows x inputs."""
        by_input = np.ascontiguousarray(inputs.T)
        total = np.full(len(inputs), float(self.offset))
        for splits, limits, leaves in zip(self.splits, self.limits, self.leaves, strict=True):
            node_of_row = np.zeros(len(inputs), np.int16)
            for node, (split_input, left, right) in enumerate(splits.astype(np.int16)):
                # Arithmetic is several times quicker here than choosing with np.where.
                child = left + (right - left) * (by_input[split_input] > limits[node])
                node_of_row += (child - node) * (node_of_row == node)
            total += leaves[~node_of_row]
        return total


@dataclass(frozen=True)
class Fallback:
    """Towards the training fires' sizes, by threshold."""

    trust: np.ndarray  # the model's weight, from 0 to 1
    shares: np.ndarray  # of the training fires that passed

    def mixed(self, exceedance: np.ndarray) -> np.ndarray:
        """The thresholds are along the first axis, and may stop early. No chance is above that of a smaller size.

        >>> Fallback(np.array([0.5, 1]), np.array([0.2, 0.1])).mixed(np.array([0.6, 0.5]))
        array([0.4, 0.4])
        """
        by_threshold = zip(exceedance, self.trust, self.shares, strict=False)
        mixture = [trust * chance + (1 - trust) * share for chance, trust, share in by_threshold]
        return np.minimum.accumulate(mixture, axis=0)


def tilt_weights(thresholds: int) -> np.ndarray:
    return np.linspace(-1, 1, thresholds)


def log_gap(threshold: np.ndarray | float, values: Values) -> np.ndarray:
    """How far a threshold lies above the fire's size when it was assessed."""
    initial_size = np.maximum(values.get(INITIAL_SIZE, np.nan), SMALLEST_HA)
    return np.nan_to_num(np.log(np.maximum(threshold, SMALLEST_HA) / initial_size), nan=UNKNOWN_GAP)


def gap_class(threshold: np.ndarray | float, values: Values) -> np.ndarray:
    return np.searchsorted(GAP_EDGES, log_gap(threshold, values), side="right")


def exceedance_from_logits(logits: np.ndarray) -> np.ndarray:
    """The thresholds are along the first axis.

    >>> exceedance_from_logits(np.zeros(3))
    array([0.5  , 0.25 , 0.125])
    """
    return special.expit(logits).cumprod(axis=0)


@dataclass(frozen=True)
class Distribution:
    thresholds: np.ndarray  # in hectares
    sizes_between: np.ndarray  # evenly spaced quantiles of the training sizes up to each threshold, and past the last
    terms: list[Term]
    coefficients: Coefficients
    trees: BoostedTrees | None = None
    fixed_for_trees: Values = field(default_factory=dict)  # what the trees see in place of a fire's values
    fallback: Fallback | None = None
    rises_with_initial_size: bool = False  # whether it is held to that. Format 1 is not

    def exceedance(self, values: Values, up_to_ha: float = np.inf, shifts: np.ndarray | None = None) -> np.ndarray:
        """The chance of a size over each threshold, along the first axis. So are the level's `shifts`."""
        if self.rises_with_initial_size:
            chance = self._never_falling(values, up_to_ha, shifts)
        else:
            chance = self._as_fitted(values, up_to_ha, shifts)
        return self.fallback.mixed(chance) if self.fallback else chance

    def _as_fitted(self, values: Values, up_to_ha: float, shifts: np.ndarray | None) -> np.ndarray:
        logits = self.logits(values, up_to_ha)
        if shifts is not None:
            logits = np.array([logit + shift for logit, shift in zip(logits, shifts, strict=False)])
        return exceedance_from_logits(logits)

    def _never_falling(self, values: Values, up_to_ha: float, shifts: np.ndarray | None) -> np.ndarray:
        """The values are by fire."""
        by_fire = dict(zip(values, np.broadcast_arrays(*values.values()), strict=True))
        initial_sizes = by_fire[INITIAL_SIZE]
        shift_by_fire = np.broadcast_to(0 if shifts is None else shifts, (len(self.thresholds), len(initial_sizes)))

        def exceedance_at(fires: np.ndarray, sizes: np.ndarray, largest_ha: float) -> np.ndarray:
            imagined = {name: column[fires] for name, column in by_fire.items()} | {INITIAL_SIZE: sizes}
            return self._as_fitted(imagined, min(largest_ha, up_to_ha), shift_by_fire[:, fires])

        return never_falling(exceedance_at, initial_sizes, self.thresholds)

    def logits(self, values: Values, up_to_ha: float = np.inf) -> np.ndarray:
        """As fitted: of passing each threshold, given that the one below was passed."""
        count = int((self.thresholds <= up_to_ha).sum())
        logits = np.array(list(islice(self._additive_logits(values), count)))
        if self.trees:
            inputs = self.tree_inputs({**values, **self.fixed_for_trees})[:count]
            corrections = self.trees.logit(inputs.reshape(-1, inputs.shape[-1]))
            logits = logits + corrections.reshape(inputs.shape[:-1])
        return logits

    def quantiles(self, exceedance: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
        """Shares x fires, in hectares. Between two thresholds, sizes are spread as the training fires' were."""
        fires = exceedance.shape[1]
        cumulative = np.vstack([np.zeros(fires), 1 - exceedance, np.ones(fires)])
        band = np.array([(cumulative < share).sum(axis=0) for share in shares]) - 1
        at_start = cumulative[band, np.arange(fires)]
        at_end = cumulative[band + 1, np.arange(fires)]
        way_through_band = (np.array(shares)[:, None] - at_start) / (at_end - at_start)
        last_quantile = self.sizes_between.shape[1] - 1
        return self.sizes_between[band, (way_through_band * last_quantile).round().astype(int)]

    def tree_inputs(self, values: Values) -> np.ndarray:
        """Thresholds x fires x inputs: the additive logit, the threshold, its gap, and then each variable.

        A category enters as its effect, so that the trees need only limits.
        """
        variables = []
        for term, effect in zip(self.terms, self._effects(values, self.coefficients.curves), strict=True):
            variables.append(effect if term.levels else values[term.name])
        by_threshold = []
        for threshold, logit in zip(self.thresholds, self._additive_logits(values), strict=True):
            inputs = np.broadcast_arrays(logit, threshold, log_gap(threshold, values), *variables)
            by_threshold.append(np.column_stack(inputs))
        return np.nan_to_num(np.array(by_threshold, np.float32), nan=MISSING_FOR_TREES)

    def term_slices(self) -> list[slice]:
        """Where each term's coefficients lie in the curves and in the tilts."""
        ends = np.cumsum([term.coefficient_count for term in self.terms]).tolist()
        return [slice(end - term.coefficient_count, end) for term, end in zip(self.terms, ends, strict=True)]

    def _effects(self, values: Values, coefficients: np.ndarray) -> list[np.ndarray]:
        terms = zip(self.terms, self.term_slices(), strict=True)
        return [term.effect(values[term.name], coefficients[part]) for term, part in terms]

    def _summed_effects(self, values: Values, coefficients: np.ndarray) -> Any:
        smallest_first = sorted(self._effects(values, coefficients), key=np.size)  # few sums are then of a whole map
        return sum(smallest_first)

    def _additive_logits(self, values: Values) -> Iterator[np.ndarray]:
        """At each threshold in turn."""
        coefficients = self.coefficients
        curve = self._summed_effects(values, coefficients.curves)
        tilt = self._summed_effects(values, coefficients.tilts)
        weights = tilt_weights(len(self.thresholds))
        for threshold, intercept, weight in zip(self.thresholds, coefficients.intercepts, weights, strict=True):
            yield intercept + coefficients.gap_effects[gap_class(threshold, values)] + curve + weight * tilt
