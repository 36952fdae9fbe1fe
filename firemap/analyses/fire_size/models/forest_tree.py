"""The compiled loop that grows one tree of a forest, and predicts with it at several depths at once.

Splits are found in whole numbers. A row's tally has its weight in the low 32 bits, and its weight x its response in
the high ones, so one sum adds up both. Gini's index of a yes or no ranks splits as the variance does, so this loop
grows both kinds of tree.
"""

import numpy as np

from firemap.numerics.trees import best_cut, compiled

STEPS_PER_UNIT = 1024  # of the response
WEIGHT_BITS = 32
WEIGHT_MASK = 2**WEIGHT_BITS - 1
SCRATCH_LENGTH = 260  # what `best_cut` works in
BEYOND_ROUNDING = 1 + 1e-12
NO_SPLIT = -1


@compiled
def out_of_bag_means(
    codes: np.ndarray,
    response_steps: np.ndarray,
    weight: np.ndarray,
    depths: np.ndarray,
    features_per_split: int,
    largest_leaf: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Rows x depths. A row with no weight goes down the tree without shaping it, and gets its node's mean.

    `codes` is features x rows. The rows in the bag get 0.
    """
    in_bag = np.flatnonzero(weight).astype(np.uint32)
    out_of_bag = np.flatnonzero(weight == 0).astype(np.uint32)
    tally = weight[in_bag] + (weight[in_bag] * response_steps[in_bag] << WEIGHT_BITS)
    means = np.zeros((len(weight), len(depths)))
    features = np.arange(len(codes))
    scratch = np.zeros(SCRATCH_LENGTH, np.int64)
    pending = [(0, 0, len(in_bag), 0, len(out_of_bag))]  # a node is a depth, and a span of each of the two arrays
    while pending:
        depth, in_start, in_stop, out_start, out_stop = pending.pop()
        node_rows = in_bag[in_start:in_stop]
        node_tally = tally[in_start:in_stop]
        rows_to_predict = out_of_bag[out_start:out_stop]
        total = node_tally.sum()
        node_weight = total & WEIGHT_MASK
        feature = NO_SPLIT
        cut = 0
        if depth < depths[-1] and node_weight > largest_leaf and len(rows_to_predict) > 0:
            feature, cut = _best_split(
                codes, node_rows, node_tally, total, features, features_per_split, scratch, random
            )

        mean = (total >> WEIGHT_BITS) / node_weight / STEPS_PER_UNIT
        for column, depth_limit in enumerate(depths):
            if depth_limit == depth or (feature == NO_SPLIT and depth_limit > depth):
                for row in rows_to_predict:
                    means[row, column] = mean
        if feature != NO_SPLIT:
            in_middle = in_start + _partition_with_tally(node_rows, node_tally, codes[feature], cut)
            out_middle = out_start + _partition(rows_to_predict, codes[feature], cut)
            pending.append((depth + 1, in_start, in_middle, out_start, out_middle))
            pending.append((depth + 1, in_middle, in_stop, out_middle, out_stop))
    return means


@compiled
def _best_split(
    codes: np.ndarray,
    rows: np.ndarray,
    tally: np.ndarray,
    total: int,
    features: np.ndarray,
    features_per_split: int,
    scratch: np.ndarray,
    random: np.random.Generator,
) -> tuple[int, int]:
    """The feature and its cut, among some drawn without replacement by shuffling the start of `features`."""
    best_purity = (total >> WEIGHT_BITS) ** 2 / (total & WEIGHT_MASK) * BEYOND_ROUNDING  # that of no split
    best_feature = NO_SPLIT
    best_feature_cut = 0
    for drawn in range(features_per_split):
        other = drawn + int(random.random() * (len(features) - drawn))
        features[drawn], features[other] = features[other], features[drawn]
        purity, cut = best_cut(codes[features[drawn]], rows, tally, total, scratch)
        if purity > best_purity:
            best_purity = purity
            best_feature = features[drawn]
            best_feature_cut = cut
    return best_feature, best_feature_cut


@compiled
def _partition(rows: np.ndarray, code_of_row: np.ndarray, cut: int) -> int:
    """Moves the rows at or below the cut to the front, and counts them. Swapping every row avoids a branch."""
    left = 0
    for position in range(len(rows)):
        row = rows[position]
        rows[position], rows[left] = rows[left], row
        left += code_of_row[row] <= cut
    return left


@compiled
def _partition_with_tally(rows: np.ndarray, tally: np.ndarray, code_of_row: np.ndarray, cut: int) -> int:
    left = 0
    for position in range(len(rows)):
        row = rows[position]
        rows[position], rows[left] = rows[left], row
        tally[position], tally[left] = tally[left], tally[position]
        left += code_of_row[row] <= cut
    return left
