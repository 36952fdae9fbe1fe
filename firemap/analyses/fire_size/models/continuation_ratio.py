"""Fitting the continuation-ratio model of fire size, which `firemap.analyses.fire_size.distribution` sets out.

Its smoothness, its number of trees and how far it is trusted are chosen on held-out training fires.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.fire_size.distribution import Distribution, Term, exceedance_from_logits
from firemap.analyses.fire_size.initial_size import SMALLEST_HA
from firemap.analyses.fire_size.models import boosted, fallback
from firemap.analyses.fire_size.models.additive import AdditiveFit
from firemap.analyses.fire_size.summary import DistributionTuning
from firemap.analyses.fire_size.variables import INITIAL_SIZE, as_values, direction_of, is_category
from firemap.threads import in_parallel

ROUND_SIZES = np.r_[0, np.outer(10.0 ** np.arange(-2, 6), [1, 2, 4]).ravel().round(2)]  # 0, 0.01, 0.02, 0.04, 0.1 … ha
FEWEST_FIRES_ABOVE = 5  # a round size, for it to be a threshold
QUANTILES_BETWEEN = np.linspace(0, 1, 41)  # that are kept of the sizes between two thresholds
KNOT_QUANTILES = np.linspace(0.01, 0.99, 7)
INITIAL_SIZE_KNOTS = 9
INITIAL_SIZE_TOP_QUANTILE = 0.999
PENALTIES = (3000, 300, 100, 30, 10, 3)
TREE_COUNTS = (0, 50, 100, 200, 300)
SMALLEST_CHANCE = 1e-9


def fit(
    variables: pd.DataFrame,
    hectares: np.ndarray,
    fold: np.ndarray,
    scored_sizes: Sequence[float],
    with_trees: bool,
    seed: int,
    dates: np.ndarray | None = None,
) -> tuple[Distribution, DistributionTuning]:
    """The fires of one `fold` are held out together, and judged by their chances of passing the `scored_sizes`.

    With the fires' `dates`, the model falls back on the historical share as far as it lacks skill.
    """
    training = _Training.of(variables, hectares, scored_sizes)
    held_out_sets = [fold == number for number in np.unique(fold)]
    paths = in_parallel(lambda is_held_out: training.additive_fits(~is_held_out, PENALTIES), held_out_sets)
    losses_by_penalty = []
    for path, is_held_out in zip(paths, held_out_sets, strict=True):
        values = as_values(variables[is_held_out])
        losses_by_penalty.append([training.loss(model.exceedance(values), is_held_out) for model in path])
    best = int(np.sum(losses_by_penalty, axis=0).argmin())

    def losses_by_tree_count(fold_number: int) -> list[float]:
        return training.losses_by_tree_count(paths[fold_number][best], held_out_sets[fold_number], seed)

    trees = 0
    if with_trees:
        losses = in_parallel(losses_by_tree_count, range(len(held_out_sets)))
        trees = TREE_COUNTS[np.sum(losses, axis=0).argmin()]
    tuning = DistributionTuning(penalty=PENALTIES[best], trees=trees)

    fit_to = partial(training.tuned_fit, tuning, seed)
    model = replace(fit_to(np.ones(len(hectares), bool)), rises_with_initial_size=INITIAL_SIZE in variables)
    if dates is not None:
        model = replace(model, fallback=fallback.fit(fit_to, model.thresholds, as_values(variables), hectares, dates))
    return model, tuning


@dataclass(frozen=True)
class _Training:
    """The training fires, and what every fit to some of them shares."""

    variables: pd.DataFrame
    hectares: np.ndarray
    thresholds: np.ndarray
    sizes_between: np.ndarray
    terms: list[Term]
    scored: np.ndarray  # the places of the scored sizes among the thresholds
    loss_weights: np.ndarray  # by scored size: 1 over the log score of no skill, so that rare sizes count as much

    @classmethod
    def of(cls, variables: pd.DataFrame, hectares: np.ndarray, scored_sizes: Sequence[float]) -> "_Training":
        thresholds = np.union1d(_supported_round_sizes(hectares), scored_sizes)
        chance = fallback.historical_chances(hectares, scored_sizes)
        return cls(
            variables=variables,
            hectares=hectares,
            thresholds=thresholds,
            sizes_between=_sizes_between(thresholds, hectares),
            terms=[_term(str(name), column) for name, column in variables.items()],
            scored=np.searchsorted(thresholds, scored_sizes),
            loss_weights=1 / (special.entr(chance) + special.entr(1 - chance)),
        )

    def additive_fits(self, is_used: np.ndarray, penalties: Sequence[float]) -> list[Distribution]:
        additive = AdditiveFit(self.thresholds, self.terms, as_values(self.variables[is_used]), self.hectares[is_used])
        path = additive.path(penalties)
        return [Distribution(self.thresholds, self.sizes_between, self.terms, coefficients) for coefficients in path]

    def tuned_fit(self, tuning: DistributionTuning, seed: int, is_used: np.ndarray) -> Distribution:
        (model,) = self.additive_fits(is_used, [tuning.penalty])
        if not tuning.trees:
            return model
        values = as_values(self.variables[is_used])
        booster = boosted.grow(model, values, self.hectares[is_used], tuning.trees, seed)
        return replace(model, trees=boosted.as_trees(booster))

    def loss(self, exceedance: np.ndarray, is_held_out: np.ndarray) -> float:
        """The weighted sum of the held-out fires' log scores."""
        chance = exceedance[self.scored].clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
        has_passed = self.hectares[is_held_out] > self.thresholds[self.scored, None]
        log_scores = -np.log(np.where(has_passed, chance, 1 - chance)).sum(axis=1)
        return float(self.loss_weights @ log_scores)

    def losses_by_tree_count(self, additive: Distribution, is_held_out: np.ndarray, seed: int) -> list[float]:
        values = as_values(self.variables[~is_held_out])
        booster = boosted.grow(additive, values, self.hectares[~is_held_out], max(TREE_COUNTS), seed)
        inputs = additive.tree_inputs(as_values(self.variables[is_held_out]))
        up_to_last_scored = inputs[: self.scored.max() + 1]
        logits = boosted.logits_by_tree_count(booster, up_to_last_scored, TREE_COUNTS)
        return [self.loss(exceedance_from_logits(logit), is_held_out) for logit in logits]


def _supported_round_sizes(hectares: np.ndarray) -> np.ndarray:
    """Those with fires just below them, and a few above."""
    fires_above = (hectares[:, None] > ROUND_SIZES).sum(axis=0)
    fires_just_below = -np.diff(fires_above, prepend=len(hectares))
    return ROUND_SIZES[(fires_above >= FEWEST_FIRES_ABOVE) & (fires_just_below > 0)]


def _sizes_between(thresholds: np.ndarray, hectares: np.ndarray) -> np.ndarray:
    band_of_fire = np.searchsorted(thresholds, hectares)
    size_if_empty = [*thresholds, thresholds[-1]]
    by_band = []
    for band, stand_in in enumerate(size_if_empty):
        sizes = hectares[band_of_fire == band]
        by_band.append(np.quantile(sizes if len(sizes) else [stand_in], QUANTILES_BETWEEN, method="nearest"))
    return np.array(by_band)


def _term(name: str, column: pd.Series) -> Term:
    if is_category(column):
        counts = column.value_counts(sort=False)
        levels = [str(level) for level in counts.index[counts > 0]]
        return Term(name, knots=[], levels=levels, usual=str(counts.idxmax()))
    known = column.dropna().to_numpy()
    if name == INITIAL_SIZE:  # nearly all are tiny, and the few large ones matter most
        smallest = max(known.min(), SMALLEST_HA)
        largest = max(np.quantile(known, INITIAL_SIZE_TOP_QUANTILE), SMALLEST_HA)
        knots = np.geomspace(smallest, largest, INITIAL_SIZE_KNOTS)
    else:
        knots = np.quantile(known, KNOT_QUANTILES)
    distinct_knots = np.unique(knots.round(6)).tolist()
    return Term(name, knots=distinct_knots, levels=[], usual=float(np.median(known)), direction=direction_of(name))
