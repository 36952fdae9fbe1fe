"""Balanced forests: each tree learns from n fire and n no-fire rows, drawn with replacement."""

from functools import partial

import numpy as np

from firemap.analyses.occurrence.models.base import Arrays, Job
from firemap.analyses.occurrence.models.learner import Features, Learner, Training
from firemap.numerics import trees
from firemap.threads import in_parallel

CELLS_A_TASK = 128


def train(rows: Training, job: Job, all_predictors: bool) -> Arrays:
    features, count = rows.features, len(rows.fires)
    at_fires = features.take(rows.fires)
    sample = np.hstack([at_fires, features.take(job.random().choice(rows.others, max(count, 5000)))])
    cuts = np.array([_cuts(values) for values in sample])
    coded, fire_codes = _coded(features, cuts), trees.to_codes(at_fires, cuts)
    tries = features.width if all_predictors else int(np.sqrt(features.width))
    fire = np.repeat([1, 0], count)

    def grow(number: int) -> tuple[np.ndarray, np.ndarray]:
        random = job.random(number + 1)
        codes = np.hstack([fire_codes, coded.take(rows.draw_others(random, replace=True))])
        weight = np.r_[np.bincount(random.integers(count, size=count), minlength=count), np.ones(count, int)]
        return trees.grow(codes, fire, weight, tries, random)

    children, rules = zip(*in_parallel(grow, range(job.settings["trees"])), strict=True)
    roots = np.cumsum([0, *map(len, children)])
    return {"cuts": cuts, "child": np.concatenate(children), "rule": np.concatenate(rules), "roots": roots}


def vote_share(arrays: Arrays, features: Features) -> np.ndarray:
    coded, (days, cells) = _coded(features, arrays["cuts"]), features.shape
    votes = np.empty((days, cells), np.float32)

    def count(block: tuple[slice, slice]) -> None:
        daily, static = np.ascontiguousarray(coded.daily[:, *block]), coded.static.T[block[1]].copy()
        votes[block] = trees.count_votes(arrays["child"], arrays["rule"], arrays["roots"], daily, static)

    blocks = [
        (slice(day, day + trees.DAYS_AT_ONCE), slice(cell, cell + CELLS_A_TASK))
        for day in range(0, days, trees.DAYS_AT_ONCE)
        for cell in range(0, cells, CELLS_A_TASK)
    ]
    in_parallel(count, blocks)
    return votes / np.float32(len(arrays["roots"]) - 1)


def _cuts(values: np.ndarray) -> np.ndarray:
    """Midpoints between a predictor's distinct values or, if it has too many, between its quantiles."""
    distinct = np.unique(values)
    if len(distinct) > trees.CUTS + 1:
        distinct = np.unique(np.quantile(values, np.linspace(0, 1, trees.CUTS + 1), method="nearest"))
    return np.r_[(distinct[:-1] + distinct[1:]) / 2, np.full(trees.CUTS + 1 - len(distinct), np.inf)].astype(np.float32)


def _coded(features: Features, cuts: np.ndarray) -> Features:
    daily = len(features.daily)
    codes = trees.to_codes(np.ascontiguousarray(features.daily).reshape(daily, -1), cuts[:daily])
    return Features(codes.reshape(features.daily.shape), trees.to_codes(features.static, cuts[daily:]))


# Each default set of predictors is the one that did best in Phelps and Woolford's study.
BAGGED_TREES = Learner(
    partial(train, all_predictors=True),
    vote_share,
    {"predictors": "all", "historical_rate": False, "calibration": "gam", "trees": 500},
)
RANDOM_FOREST = Learner(
    partial(train, all_predictors=False),
    vote_share,
    {"predictors": "gam", "historical_rate": True, "calibration": "gam", "trees": 500},
)
