"""Random forests of a size or of a yes or no, with their depth and their features per split tuned out of bag.

They follow sections 5.3 and 6.2 of the Montesinho analysis, which `fitting.classic` names. A deep tree holds every
shallower one, so one forest serves all depths.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.models.forest_tree import STEPS_PER_UNIT, out_of_bag_means
from firemap.analyses.fire_size.variables import is_category
from firemap.numerics.trees import CUTS, to_codes
from firemap.threads import in_parallel

TREES = 500
TREES_BETWEEN_ERRORS = 10
TREE_COUNTS = np.arange(TREES_BETWEEN_ERRORS, TREES + 1, TREES_BETWEEN_ERRORS)  # at which the error is measured
DEPTHS = np.array([2, 3, 4, 5, 10, 20, 50])
MOST_FEATURE_COUNTS = 10  # numbers of features per split to compare
MOST_TUNING_ROWS = 2000
MOST_ROWS_IN_BAG = 20_000
# A node of no more rows is never split.
CLASSIFICATION_LEAF = 1
REGRESSION_LEAF = 5


@dataclass(frozen=True)
class Forest:
    """An error is out of bag: the share wrong for a yes or no, and otherwise the mean squared error."""

    tuning: pd.DataFrame  # depth, tries (the features per split), error and chosen
    errors: np.ndarray  # at each of `TREE_COUNTS`
    predicted: np.ndarray  # out of bag for the training rows


class _Rows(NamedTuple):
    codes: np.ndarray  # features x rows
    response: np.ndarray
    is_training: np.ndarray


class _Grown(NamedTuple):
    predicted: np.ndarray  # rows x depths
    errors: np.ndarray  # tree counts x depths


def tuned_forest(variables: pd.DataFrame, response: np.ndarray, is_training: np.ndarray, seed: int) -> Forest:
    rows = _Rows(_coded(variables, is_training), response, is_training)
    tuning = _tuning(rows, seed)
    chosen = tuning[tuning["chosen"]]
    grown = _grow(rows, np.array([chosen["depth"].item()]), chosen["tries"].item(), seed + 1)
    return Forest(tuning, grown.errors.ravel(), grown.predicted.ravel())


def _coded(variables: pd.DataFrame, is_training: np.ndarray) -> np.ndarray:
    """Each value's place among its feature's cuts. Categories are split in the order that they have."""
    values = np.array([column.cat.codes if is_category(column) else column for _, column in variables.items()], float)
    cuts = np.full((len(values), CUTS), np.inf)
    for feature, training_values in enumerate(values[:, is_training]):
        distinct = np.unique(training_values)
        if len(distinct) > CUTS:
            distinct = np.unique(np.quantile(training_values, np.linspace(0, 1, CUTS)))
        midpoints = (distinct[1:] + distinct[:-1]) / 2
        cuts[feature, : len(midpoints)] = midpoints
    return to_codes(values, cuts)


def _tuning(rows: _Rows, seed: int) -> pd.DataFrame:
    drawn = np.random.default_rng(seed).permutation(np.flatnonzero(rows.is_training))[:MOST_TUNING_ROWS]
    sample = _Rows(np.ascontiguousarray(rows.codes[:, drawn]), rows.response[drawn], rows.is_training[drawn])
    features = len(rows.codes)
    evenly_spaced = np.linspace(min(2, features), features, MOST_FEATURE_COUNTS)
    feature_counts = np.unique(evenly_spaced.round().astype(int)).tolist()

    def final_errors(features_per_split: int) -> np.ndarray:
        return _grow(sample, DEPTHS, features_per_split, seed).errors[-1]

    errors = np.transpose(in_parallel(final_errors, feature_counts)).ravel()
    return pd.DataFrame(
        {
            "depth": DEPTHS.repeat(len(feature_counts)),
            "tries": np.tile(feature_counts, len(DEPTHS)),
            "error": errors,
            "chosen": np.arange(len(errors)) == errors.argmin(),
        }
    )


def _grow(rows: _Rows, depths: np.ndarray, features_per_split: int, seed: int) -> _Grown:
    random = np.random.default_rng([seed, features_per_split])
    row_count = len(rows.response)
    training_rows = np.flatnonzero(rows.is_training)
    bag_size = min(len(training_rows), MOST_ROWS_IN_BAG)
    response_steps = (rows.response * STEPS_PER_UNIT).round().astype(np.int64)
    largest_leaf = CLASSIFICATION_LEAF if rows.response.dtype == bool else REGRESSION_LEAF
    sums = np.zeros((row_count, len(depths)))
    times_out_of_bag = np.zeros(row_count)
    errors = []
    for trees in range(1, TREES + 1):
        weight = np.bincount(random.choice(training_rows, bag_size), minlength=row_count)
        sums += out_of_bag_means(rows.codes, response_steps, weight, depths, features_per_split, largest_leaf, random)
        times_out_of_bag += weight == 0
        if trees % TREES_BETWEEN_ERRORS == 0:
            is_judged = rows.is_training & (times_out_of_bag > 0)
            predicted = sums[is_judged] / times_out_of_bag[is_judged, None]
            errors.append(_error(predicted, rows.response[is_judged, None]))
    return _Grown(sums / times_out_of_bag[:, None], np.array(errors))


def _error(predicted: np.ndarray, response: np.ndarray) -> np.ndarray:
    if response.dtype == bool:
        return ((predicted > 0.5) != response).mean(axis=0)
    return ((predicted - response) ** 2).mean(axis=0)
