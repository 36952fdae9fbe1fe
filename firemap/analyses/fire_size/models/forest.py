"""Random forests of a size or of a yes or no, with their depth and the predictors to try tuned out of bag.

A deep tree holds every shallower one, so one forest serves all depths. Gini's index of a yes or no ranks splits as
the variance does, so one loop grows both kinds.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.numerics.trees import CUTS, best_cut, compiled, to_codes
from firemap.threads import in_parallel

TREES = 500
DEPTHS = np.array([2, 3, 4, 5, 10, 20, 50])
MOST_TRIES = 10  # values of mtry to compare
MOST_TUNING_ROWS, MOST_ROWS_IN_BAG = 2000, 20_000
STEPS = 1024  # to a unit of the response, since splits are tallied in whole numbers


@compiled
def _tree(
    codes: np.ndarray, steps: np.ndarray, weight: np.ndarray, shape: tuple, random: np.random.Generator
) -> np.ndarray:
    """Every row's mean at each of the depths. Rows with no weight go down the tree without shaping it."""
    depths, tries, smallest = shape
    inside, outside = np.flatnonzero(weight).astype(np.uint32), np.flatnonzero(weight == 0).astype(np.uint32)
    tally, means = weight[inside] + (weight[inside] * steps[inside] << 32), np.zeros((len(steps), len(depths)))
    order, counts = np.arange(len(codes)), np.zeros(260, np.int64)
    pending = [(0, 0, len(inside), 0, len(outside))]
    while pending:
        depth, start, stop, first, last = pending.pop()
        total = tally[start:stop].sum()
        size, best, chosen, cut = total & 0xFFFFFFFF, 0.0, -1, 0
        for at in range(tries if depth < depths[-1] and size > smallest and last > first else 0):
            swap = at + int(random.random() * (len(order) - at))
            order[at], order[swap] = order[swap], order[at]
            purity, own_cut = best_cut(codes[order[at]], inside[start:stop], tally[start:stop], total, counts)
            if purity > max(best, (total >> 32) ** 2 / size * (1 + 1e-12)):
                best, chosen, cut = purity, order[at], own_cut
        for level, limit in enumerate(depths):
            if limit == depth or (chosen < 0 and limit > depth):
                for row in outside[first:last]:
                    means[row, level] = (total >> 32) / size / STEPS
        if chosen < 0:
            continue
        middle, between, column = start, first, codes[chosen]
        for at in range(start, stop):
            row, count = inside[at], tally[at]
            inside[at], tally[at], inside[middle], tally[middle] = inside[middle], tally[middle], row, count
            middle += column[row] <= cut
        for at in range(first, last):
            row = outside[at]
            outside[at], outside[between] = outside[between], row
            between += column[row] <= cut
        pending.append((depth + 1, start, middle, first, between))
        pending.append((depth + 1, middle, stop, between, last))
    return means


@dataclass(frozen=True)
class Forest:
    tuning: pd.DataFrame  # depth, tries, error and chosen
    growth: np.ndarray  # the error out of bag after each tree
    predicted: np.ndarray  # out of bag for the training rows


def _grow(
    codes: np.ndarray, response: np.ndarray, train: np.ndarray, depths: np.ndarray, tries: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The predictions as rows x depths, and the errors as trees x depths."""
    binary, rows, random = response.dtype == bool, np.flatnonzero(train), np.random.default_rng([seed, tries])
    steps, shape = (response * STEPS).round().astype(np.int64), (depths, tries, 1 if binary else 5)
    sums, votes, errors = np.zeros((len(response), len(depths))), np.zeros((len(response), 1)), []
    for number in range(1, TREES + 1):
        weight = np.bincount(random.choice(rows, min(len(rows), MOST_ROWS_IN_BAG)), minlength=len(response))
        sums += _tree(codes, steps, weight, shape, random)
        votes[:, 0] += weight == 0
        if number % 10 == 0:
            judged = train & (votes[:, 0] > 0)
            guess, truth = sums[judged] / votes[judged], response[judged, None]
            errors.append((((guess > 0.5) != truth) if binary else (guess - truth) ** 2).mean(axis=0))
    return sums / votes, np.array(errors)


def tuned(variables: pd.DataFrame, response: np.ndarray, train: np.ndarray, seed: int) -> Forest:
    """Categories are split in their own order, as ranger does by default."""
    values = np.array([own.cat.codes if own.dtype == "category" else own for _, own in variables.items()], float)
    cuts = np.full((len(values), CUTS), np.inf)
    for own, row in zip(values[:, train], cuts, strict=True):
        distinct = np.unique(own if len(np.unique(own)) <= CUTS else np.quantile(own, np.linspace(0, 1, CUTS)))
        row[: len(distinct) - 1] = (distinct[1:] + distinct[:-1]) / 2
    codes = to_codes(values, cuts)
    few = np.random.default_rng(seed).permutation(np.flatnonzero(train))[:MOST_TUNING_ROWS]
    sample = np.ascontiguousarray(codes[:, few]), response[few], train[few]
    options = np.unique(np.linspace(min(2, len(codes)), len(codes), MOST_TRIES).round().astype(int)).tolist()
    errors = np.array(in_parallel(lambda tries: _grow(*sample, DEPTHS, tries, seed)[1][-1], options)).T.ravel()
    tuning = pd.DataFrame(
        {"depth": DEPTHS.repeat(len(options)), "tries": np.tile(options, len(DEPTHS)), "error": errors}
    )
    depth, tries = tuning.loc[errors.argmin(), ["depth", "tries"]].astype(int)
    predicted, growth = _grow(codes, response, train, np.array([depth]), tries, seed + 1)
    return Forest(tuning.assign(chosen=tuning.index == errors.argmin()), growth[:, 0], predicted[:, 0])
