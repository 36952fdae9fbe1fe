"""Balanced forests (Chen et al. 2004): each tree learns from n fire and n no-fire rows, drawn with replacement.

Each default set of predictors is the one that did best in Phelps and Woolford (2021).
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from firemap.analyses.occurrence.models.base import Job, ModelCost
from firemap.analyses.occurrence.models.features import Features, LabelledRows
from firemap.analyses.occurrence.models.learner import Learner, LearnerSettings, UsesHistoricalRate
from firemap.analyses.occurrence.models.settings import PredictorSet
from firemap.numerics import trees
from firemap.numerics.parameters import Parameters
from firemap.numerics.votes import DAYS_AT_ONCE, count_votes
from firemap.threads import CORES, in_parallel

CELLS_A_TASK = 128
FEWEST_QUIET_ROWS_FOR_CUTS = 5000


class ForestSettings(LearnerSettings):
    trees: int = Field(500, ge=1, le=10_000)

    @model_validator(mode="after")
    def _calibration_suits_trees(self) -> Self:
        if self.calibration == "formula":
            raise ValueError('the formula is not valid for trees. Use "gam" or "logistic".')
        return self


class BaggedTreesSettings(ForestSettings):
    predictors: PredictorSet = "all"
    historical_rate: UsesHistoricalRate = False


@dataclass(frozen=True)
class Trees(Parameters):
    """The nodes of all trees, one tree after another, as `numerics.trees` describes them."""

    cuts: np.ndarray  # predictors x CUTS
    child: np.ndarray
    rule: np.ndarray
    roots: np.ndarray  # each tree's first node, and then the number of nodes


class Forest(Learner):
    parameters_class = Trees

    @abstractmethod
    def features_per_split(self, predictors: int) -> int: ...

    def learn(self, rows: LabelledRows, job: Job[ForestSettings]) -> Trees:
        features_per_split = self.features_per_split(rows.features.predictor_count)
        return grow_forest(rows, job.settings.trees, features_per_split, job.random)

    def score(self, ensemble: Trees, features: Features) -> np.ndarray:
        return vote_shares(ensemble, features)


class BaggedTrees(Forest):
    """Breiman (1996)."""

    settings_class = BaggedTreesSettings
    cost = ModelCost(seconds_per_million_cell_days=3, seconds_per_thousand_fires=0.7)

    def features_per_split(self, predictors: int) -> int:
        return predictors


class RandomForest(Forest):
    """Breiman (2001)."""

    settings_class = ForestSettings
    cost = ModelCost(seconds_per_million_cell_days=3, seconds_per_thousand_fires=0.4)
    illustrates_calibration = True

    def features_per_split(self, predictors: int) -> int:
        return int(np.sqrt(predictors))


def grow_forest(
    rows: LabelledRows,
    tree_count: int,
    features_per_split: int,
    stream: Callable[..., np.random.Generator],
    threads: int = CORES,
) -> Trees:
    """`stream()` gives the random numbers for the cuts, and `stream(n)` those for the nth tree."""
    fires = len(rows.fire_rows)
    at_fires = rows.features.take(rows.fire_rows)
    quiet_rows = stream().choice(rows.quiet_rows, max(fires, FEWEST_QUIET_ROWS_FOR_CUTS))
    sample = np.hstack([at_fires, rows.features.take(quiet_rows)])
    cuts = np.array([_cuts(values) for values in sample])
    coded = _coded(rows.features, cuts)
    fire_codes = trees.to_codes(at_fires, cuts)
    has_fire = np.repeat([1, 0], fires)

    def grow(number: int) -> tuple[np.ndarray, np.ndarray]:
        random = stream(number + 1)
        codes = np.hstack([fire_codes, coded.take(rows.draw_quiet_rows(random, replace=True))])
        times_drawn = np.bincount(random.integers(fires, size=fires), minlength=fires)
        weight = np.r_[times_drawn, np.ones(fires, int)]
        return trees.grow(codes, has_fire, weight, features_per_split, random)

    children, rules = zip(*in_parallel(grow, range(tree_count), threads), strict=True)
    roots = np.cumsum([0, *map(len, children)])
    return Trees(cuts, np.concatenate(children), np.concatenate(rules), roots)


def vote_shares(ensemble: Trees, features: Features, threads: int = CORES) -> np.ndarray:
    """Days x cells: the share of the trees that vote for fire."""
    coded = _coded(features, ensemble.cuts)
    votes = np.empty(features.shape, np.float32)

    def count(corner: tuple[int, int]) -> None:
        first_day, first_cell = corner
        days = slice(first_day, first_day + DAYS_AT_ONCE)
        cells = slice(first_cell, first_cell + CELLS_A_TASK)
        daily = np.ascontiguousarray(coded.daily[:, days, cells])
        static = coded.static.T[cells].copy()
        votes[days, cells] = count_votes(ensemble.child, ensemble.rule, ensemble.roots, daily, static)

    day_count, cell_count = features.shape
    in_parallel(count, product(range(0, day_count, DAYS_AT_ONCE), range(0, cell_count, CELLS_A_TASK)), threads)
    return votes / np.float32(len(ensemble.roots) - 1)


def _cuts(values: np.ndarray) -> np.ndarray:
    """Midpoints between a predictor's distinct values or, if it has too many, between its quantiles."""
    distinct = np.unique(values)
    if len(distinct) > trees.CODES:
        distinct = np.unique(np.quantile(values, np.linspace(0, 1, trees.CODES), method="nearest"))
    midpoints = (distinct[:-1] + distinct[1:]) / 2
    unused = np.full(trees.CUTS - len(midpoints), np.inf)
    return np.r_[midpoints, unused].astype(np.float32)


def _coded(features: Features, cuts: np.ndarray) -> Features:
    daily_count = len(features.daily)
    daily = np.ascontiguousarray(features.daily).reshape(daily_count, -1)
    daily_codes = trees.to_codes(daily, cuts[:daily_count]).reshape(features.daily.shape)
    return Features(daily_codes, trees.to_codes(features.static, cuts[daily_count:]))
