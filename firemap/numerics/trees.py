"""Growing a classification tree, in compiled loops. Predictors come as codes: each value's place among 255 cuts.

A node is a `child` and a `rule`. The rule is predictor x 256 + cut; rows at or below the cut go to `child` and the
rest to the node after it. A leaf's child is POSITIVE or NEGATIVE.

A tally packs two sums into one integer, so that one addition keeps both: the weight of all rows in its low 32 bits,
and that of the positive rows in its high 32. Where these loops do arithmetic with a comparison, it is to avoid a
branch that the processor could not predict.
"""

from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

NEGATIVE = -1
POSITIVE = -2
CUTS = 255
CODES = 256
WORDS = 4  # of 64 bits, to hold a bit for each code
ONE = np.uint64(1)
LOW_HALF = 0xFFFFFFFF
SMALL_NODE_ROWS = 128

_lowest_bit: Any = trailing_zeros
compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


@compiled
def to_codes(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """How many of each predictor's cuts lie below each of its values, by bisection. Unused cuts are infinite."""
    codes = np.empty(values.shape, np.uint8)
    for predictor in range(len(values)):
        predictor_cuts = cuts[predictor]
        for row, value in enumerate(values[predictor]):
            below = 0
            for step in (128, 64, 32, 16, 8, 4, 2, 1):
                below += step * int(predictor_cuts[below + step - 1] < value)
            codes[predictor, row] = below
    return codes


@compiled
def best_cut(codes: np.ndarray, rows: np.ndarray, tally: np.ndarray, total: int, counts: np.ndarray) -> tuple:
    """The highest purity that a cut of one predictor gives, or -1 if it has one value; and that cut.

    Purity is the sum over both sides of (positive weight)² / weight, which is highest where Gini's index is lowest.
    `tally` has each of the `rows`' tally, and `total` their sum. `counts` is CODES + WORDS zeros, and is left so.
    """
    is_present = counts[CODES:].view(np.uint64)  # a bit for each code
    for place in range(len(rows)):
        counts[codes[rows[place]]] += tally[place]
    if len(rows) > SMALL_NODE_ROWS:
        for code in range(CODES):
            is_present[code >> 6] |= np.uint64(counts[code] != 0) << np.uint64(code & 63)
    else:  # most nodes are small, and must not pay for every code
        for row in rows:
            is_present[codes[row] >> 6] |= ONE << np.uint64(codes[row] & 63)

    best_purity = -1.0
    cut = 0
    left = 0
    previous_code = 0
    for word in range(WORDS):
        while is_present[word]:
            code = word * 64 + np.int64(_lowest_bit(is_present[word])).item()
            is_present[word] &= is_present[word] - ONE
            if left:
                right = total - left
                purity = (left >> 32) ** 2 / (left & LOW_HALF) + (right >> 32) ** 2 / (right & LOW_HALF)
                if purity > best_purity:
                    best_purity = purity
                    cut = (previous_code + code - 1) // 2
            left += counts[code]
            counts[code] = 0
            previous_code = code
    return best_purity, cut


@compiled
def grow(
    codes: np.ndarray, outcome: np.ndarray, weight: np.ndarray, features_per_split: int, random: np.random.Generator
) -> tuple:
    """One tree's `child` and `rule`, grown until its leaves are pure.

    Each split is the best among `features_per_split` random predictors that vary in its node.
    """
    rows = np.flatnonzero(weight).astype(np.uint32)
    tally = weight[rows] + (weight[rows] * outcome[rows] << 32)
    child = np.empty(2 * len(rows), np.int32)
    rule = np.zeros(2 * len(rows), np.uint16)
    order = np.arange(len(codes))
    counts = np.zeros(CODES + WORDS, np.int64)
    nodes = 1
    pending = [(0, 0, len(rows), tally.sum())]
    while pending:
        node, start, stop, total = pending.pop()
        positive_weight = total >> 32
        node_weight = total & LOW_HALF

        best_purity = -1.0
        chosen = 0
        chosen_cut = 0
        if 0 < positive_weight < node_weight:
            tried = 0
            for place in range(len(order)):
                drawn = place + int(random.random() * (len(order) - place))
                order[place], order[drawn] = order[drawn], order[place]
                purity, cut = best_cut(codes[order[place]], rows[start:stop], tally[start:stop], total, counts)
                if purity > best_purity:
                    best_purity = purity
                    chosen = order[place]
                    chosen_cut = cut
                if purity >= 0:
                    tried += 1
                if tried == features_per_split:
                    break
        if best_purity < 0:
            tie_breaker = random.random() - 0.5
            child[node] = POSITIVE if 2 * positive_weight + tie_breaker > node_weight else NEGATIVE
            continue

        middle = start
        left = 0
        column = codes[chosen]
        for place in range(start, stop):  # every row is swapped, and only those that go left stay
            row = rows[place]
            row_tally = tally[place]
            rows[place] = rows[middle]
            tally[place] = tally[middle]
            rows[middle] = row
            tally[middle] = row_tally
            moved = int(column[row] <= chosen_cut)
            left += moved * row_tally
            middle += moved
        child[node] = nodes
        rule[node] = chosen * CODES + chosen_cut
        pending.append((nodes + 1, middle, stop, total - left))
        pending.append((nodes, start, middle, left))
        nodes += 2
    return child[:nodes].copy(), rule[:nodes].copy()
