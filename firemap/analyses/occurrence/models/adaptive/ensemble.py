"""The mean of the trees and the network, learned from a sample that favours likely cell-days."""

import numpy as np

from firemap.analyses.occurrence.models.adaptive import memory, network
from firemap.analyses.occurrence.models.adaptive.background import kinds_of_weather
from firemap.analyses.occurrence.models.adaptive.predictors import starting_predictors
from firemap.analyses.occurrence.models.base import Arrays
from firemap.names import Reason
from firemap.numerics import boosting

QUIET_ROWS_A_FIRE, MOST_ROWS = 14, 600_000
# A rough model, which decides only which rows are looked at.
HINTS = {
    memory.position(memory.AROUND, 5): 0.6,
    memory.position(memory.CELL, 30): 0.4,
    memory.position(memory.REGION, 1): 0.3,
    len(memory.REASONS) - 2: 0.5,
}
MOST_TREES, FIRES_A_TREE = 384, 10
TREES = {
    "learning_rate": 0.06,
    "num_leaves": 16,
    "extra_trees": True,
    "feature_fraction": 0.4,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 50,
}
FEWEST_FIRES = 5
ROWS_TO_SHUFFLE = 20_000


def sampling_chance(background: Arrays, predictors: np.ndarray) -> np.ndarray:
    """The chance that each cell's row is kept if it has no fire. Rows with fire are all kept."""
    start = starting_predictors(Reason.OTHER_WEATHER in kinds_of_weather(background))
    rough = predictors[start].sum(axis=0) + np.array(list(HINTS.values()), "f4") @ predictors[list(HINTS)]
    rate, per_fire = float(background["rate"]), min(QUIET_ROWS_A_FIRE, MOST_ROWS / max(int(background["fires"]), 1))
    return np.minimum(per_fire * (rate**0.2 * np.exp(0.8 * rough) + 0.1 * rate), 1)


def fit(rows: Arrays, reasons: np.ndarray, random: np.random.Generator) -> Arrays:
    """`rows` has `predictors`, `fire` and `chance`. With next to no fires, nothing is added to the start."""
    predictors, fire = rows["predictors"], rows["fire"].astype(np.float32)
    if fire.sum() < FEWEST_FIRES:
        return {"reasons": reasons}
    # Sampling multiplies a row's odds by 1 / chance. Starting from there undoes it exactly.
    start = predictors[:, starting_predictors(Reason.OTHER_WEATHER in reasons)].sum(axis=1) - np.log(rows["chance"])
    settings, count = (
        TREES | {"seed": int(random.integers(2**31))},
        min(MOST_TREES, 1 + int(fire.sum()) // FIRES_A_TREE),
    )
    trees = boosting.as_arrays(boosting.grow(predictors, fire, start, settings, count), reasons)
    return trees | network.train(predictors, fire, start, memory.RISING, random) | {"reasons": reasons}


def logit(arrays: Arrays, predictors: np.ndarray, explain: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's logit and, if asked, its parts as reasons x cells. They add up to it, but for a constant."""
    start = starting_predictors(Reason.OTHER_WEATHER in arrays["reasons"])
    total, parts = predictors[start].sum(axis=0), np.empty(0)
    if explain:
        membership = (arrays["reasons"] == np.arange(len(Reason))[:, None]).astype(np.float32)
        parts = membership[:, start] @ predictors[start]
    if "splits" in arrays:
        (trees, by_reason), (net, by_predictor) = (m.logit(arrays, predictors, explain) for m in (boosting, network))
        total += (trees + net) / 2
        if explain:
            credited = membership @ by_predictor
            credited[: len(by_reason)] += by_reason
            parts += credited / 2
    return total, parts


def shuffled_losses(arrays: Arrays, rows: Arrays, random: np.random.Generator) -> np.ndarray:
    """The summed log score of held-out rows: as they are, then with each reason's predictors shuffled."""
    if not len(rows["fire"]):
        return np.zeros(len(Reason) + 1)
    chosen = random.permutation(len(rows["fire"]))[:ROWS_TO_SHUFFLE]
    fire, table = rows["fire"][chosen], np.ascontiguousarray(rows["predictors"][chosen].T)
    weight = np.where(fire, 1, 1 / rows["chance"][chosen].astype(float))
    stand_ins = table[:, random.choice(len(fire), len(fire), p=weight / weight.sum())]

    def loss(reason: int) -> float:
        own = logit(arrays, np.ascontiguousarray(np.where((arrays["reasons"] == reason)[:, None], stand_ins, table)))[0]
        return float(weight @ np.logaddexp(0, np.where(fire, -own, own))) * len(rows["fire"]) / len(fire)

    return np.array([loss(reason) for reason in (-1, *Reason)])
