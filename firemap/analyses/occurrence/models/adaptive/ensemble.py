"""The mean of the trees and the network, learned from a sample that favours likely cell-days."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from firemap.analyses.occurrence.models.adaptive import windows
from firemap.analyses.occurrence.models.adaptive.background import Background
from firemap.analyses.occurrence.models.adaptive.network import Network, train_network
from firemap.analyses.occurrence.models.adaptive.predictors import starting_predictors
from firemap.names import Reason
from firemap.numerics import boosting
from firemap.numerics.boosting import BoostedTrees, Explained
from firemap.numerics.parameters import Parameters

QUIET_ROWS_A_FIRE = 14
MOST_ROWS = 600_000
# A rough model, by predictor, which decides only which rows are looked at.
ROUGH_COEFFICIENTS = {
    windows.recent_predictor(windows.AROUND, days=5): 0.6,
    windows.recent_predictor(windows.CELL, days=30): 0.4,
    windows.recent_predictor(windows.REGION, days=1): 0.3,
    windows.time_of_year_predictor(windows.AROUND): 0.5,
}
FEWEST_FIRES = 5
FIRES_A_TREE = 10
MOST_TREES = 384
TREE_SETTINGS = {
    "learning_rate": 0.06,
    "num_leaves": 16,
    "extra_trees": True,
    "feature_fraction": 0.4,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 50,
}
ROWS_TO_SHUFFLE = 20_000


@dataclass(frozen=True)
class Sample(Parameters):
    """Cell-days to learn from: all those with fire, and some of the rest."""

    predictors: np.ndarray  # rows x predictors
    fire: np.ndarray
    sampling_chance: np.ndarray  # that the row had, or would have had without fire
    fold: np.ndarray
    is_stale: np.ndarray  # whether the latest days' reports were missing

    def take(self, rows: np.ndarray) -> Self:
        return self.from_arrays({name: values[rows] for name, values in self.as_arrays().items()})

    @classmethod
    def joined(cls, samples: list[Self]) -> Self:
        tables = [sample.as_arrays() for sample in samples]
        return cls.from_arrays({name: np.concatenate([table[name] for table in tables]) for name in tables[0]})


def sampling_chance(background: Background, predictors: np.ndarray) -> np.ndarray:
    """The chance that each cell's row is kept if it has no fire.

    It goes with the rough model's odds, pulled a fifth of the way to the base rate on the log scale, plus a tenth of
    that rate so that any row may be drawn.
    """
    start = starting_predictors(Reason.OTHER_WEATHER in background.kinds_of_weather)
    coefficients = np.array(list(ROUGH_COEFFICIENTS.values()), np.float32)
    rough_logit = predictors[start].sum(axis=0) + coefficients @ predictors[list(ROUGH_COEFFICIENTS)]
    rate = float(background.rate)
    rows_a_fire = min(QUIET_ROWS_A_FIRE, MOST_ROWS / max(int(background.fires), 1))
    return np.minimum(rows_a_fire * (rate**0.2 * np.exp(0.8 * rough_logit) + 0.1 * rate), 1)


@dataclass(frozen=True)
class Ensemble(Parameters):
    reasons: np.ndarray  # what each predictor speaks of
    # With next to no fires there are neither, and nothing is added to the starting logit.
    trees: BoostedTrees | None = None
    network: Network | None = None

    def apply(self, predictors: np.ndarray, explain: bool = False) -> Explained:
        """Each cell's logit and, if asked, its parts as reasons x cells. They add up to it, but for a constant."""
        start = starting_predictors(Reason.OTHER_WEATHER in self.reasons)
        logit = predictors[start].sum(axis=0)
        parts = np.empty(0)
        if explain:
            membership = (self.reasons == np.arange(len(Reason))[:, None]).astype(np.float32)
            parts = membership[:, start] @ predictors[start]
        if self.trees is None or self.network is None:
            return Explained(logit, parts)

        of_trees = self.trees.apply(predictors, explain)
        of_network = self.network.apply(predictors, explain)
        logit += (of_trees.logit + of_network.logit) / 2
        if explain:
            credited = membership @ of_network.parts
            credited[: len(of_trees.parts)] += of_trees.parts  # trees of format 1 have one reason fewer
            parts += credited / 2
        return Explained(logit, parts)

    def shuffled_losses(self, held_out: Sample, random: np.random.Generator) -> np.ndarray:
        """The summed log score of held-out rows: as they are, then with each reason's predictors shuffled."""
        if not len(held_out.fire):
            return np.zeros(1 + len(Reason))
        rows = held_out.take(random.permutation(len(held_out.fire))[:ROWS_TO_SHUFFLE])
        table = np.ascontiguousarray(rows.predictors.T)
        weight = np.where(rows.fire, 1, 1 / rows.sampling_chance.astype(float))
        stand_ins = table[:, random.choice(len(weight), len(weight), p=weight / weight.sum())]

        def loss(predictors: np.ndarray) -> float:
            logit = self.apply(np.ascontiguousarray(predictors)).logit
            log_scores = np.logaddexp(0, np.where(rows.fire, -logit, logit))
            return float(weight @ log_scores) * len(held_out.fire) / len(rows.fire)

        shuffled = [loss(np.where((self.reasons == reason)[:, None], stand_ins, table)) for reason in Reason]
        return np.array([loss(table), *shuffled])


def fit_ensemble(sample: Sample, reasons: np.ndarray, random: np.random.Generator) -> Ensemble:
    fire = sample.fire.astype(np.float32)
    fires = int(fire.sum())
    if fires < FEWEST_FIRES:
        return Ensemble(reasons)
    starting_logit = sample.predictors[:, starting_predictors(Reason.OTHER_WEATHER in reasons)].sum(axis=1)
    # Sampling multiplies a row's odds by 1 / chance. Starting from there undoes it exactly.
    start = starting_logit - np.log(sample.sampling_chance)
    settings = TREE_SETTINGS | {"seed": int(random.integers(2**31))}
    booster = boosting.grow(sample.predictors, fire, start, settings, min(MOST_TREES, 1 + fires // FIRES_A_TREE))
    trees = BoostedTrees.from_booster(booster, reasons, len(Reason))
    return Ensemble(reasons, trees, train_network(sample.predictors, fire, start, windows.RISING_PREDICTORS, random))
