"""Counting the votes of the trees that `trees.grow` makes, with all of a cell's days going down a tree together.

A set of days is four words of 64 bits, with a bit for each day. The words are separate variables, such as `days0` to
`days3`, so that they stay in the processor's registers.
"""

import numba
import numpy as np

from firemap.numerics.trees import CODES, CUTS, ONE, POSITIVE, WORDS, compiled

DAYS_AT_ONCE = 64 * WORDS
CELLS_AT_ONCE = 8
COUNT_DIGITS = 16  # binary
EVERY_DAY = CUTS  # as a rule: no code of the first predictor lies above it
NODE = WORDS  # a row of the stack has a set of days, and then the node at which they wait


@compiled
def _positive_days(
    child: np.ndarray, rule: np.ndarray, days_below: np.ndarray, static: np.ndarray, stack: np.ndarray
) -> tuple:
    """The set of a cell's days on which one tree votes POSITIVE.

    A static predictor sends all days one way. A daily one divides them, by the set `days_below[rule]`.
    """
    days0, days1 = days_below[EVERY_DAY, 0], days_below[EVERY_DAY, 1]
    days2, days3 = days_below[EVERY_DAY, 2], days_below[EVERY_DAY, 3]
    positive0 = positive1 = positive2 = positive3 = np.uint64(0)
    node = 0
    waiting = 0
    while True:
        left_child = child[node]
        node_rule = rule[node]
        if left_child < 0:  # a leaf
            if left_child == POSITIVE:
                positive0, positive1 = positive0 | days0, positive1 | days1
                positive2, positive3 = positive2 | days2, positive3 | days3
            if not waiting:
                return positive0, positive1, positive2, positive3
            waiting -= 1
            days0, days1, days2, days3 = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2], stack[waiting, 3]
            node = numba.int64(stack[waiting, NODE])
        elif node_rule >= len(days_below):  # a static predictor
            predictor = (node_rule - len(days_below)) >> 8
            node = left_child + (static[predictor] > (node_rule & CUTS))
        else:
            left0, left1 = days0 & days_below[node_rule, 0], days1 & days_below[node_rule, 1]
            left2, left3 = days2 & days_below[node_rule, 2], days3 & days_below[node_rule, 3]
            if left0 | left1 | left2 | left3:
                right0, right1, right2, right3 = days0 ^ left0, days1 ^ left1, days2 ^ left2, days3 ^ left3
                stack[waiting, 0], stack[waiting, 1] = right0, right1
                stack[waiting, 2], stack[waiting, 3] = right2, right3
                stack[waiting, NODE] = left_child + 1
                waiting += (right0 | right1 | right2 | right3) != 0
                days0, days1, days2, days3 = left0, left1, left2, left3
                node = left_child
            else:
                node = left_child + 1


@compiled
def _days_below(daily: np.ndarray, first_cell: int, cells: int) -> np.ndarray:
    """Cells x rules x words: the set of days that each rule on a daily predictor sends left."""
    predictors, days, _ = daily.shape
    days_below = np.zeros((cells, predictors * CODES, WORDS), np.uint64)
    for cell in range(cells):
        for predictor in range(predictors):
            by_code = days_below[cell, predictor * CODES : (predictor + 1) * CODES]
            for day in range(days):
                by_code[daily[predictor, day, first_cell + cell], day >> 6] |= ONE << np.uint64(day & 63)
            for code in range(1, CODES):
                for word in range(WORDS):
                    by_code[code, word] |= by_code[code - 1, word]
    return days_below


@compiled
def count_votes(
    child: np.ndarray, rule: np.ndarray, roots: np.ndarray, daily: np.ndarray, static: np.ndarray
) -> np.ndarray:
    """POSITIVE votes as days x cells, for up to DAYS_AT_ONCE days.

    `daily` has codes as predictors x days x cells, and `static` as cells x predictors. `roots` has each tree's first
    node, and then the number of nodes.
    """
    _, days, cells = daily.shape
    votes = np.zeros((days, cells), np.uint16)
    stack = np.empty((DAYS_AT_ONCE + 1, WORDS + 1), np.uint64)
    # A few cells go through a tree in turn while it is in the cache. Neighbours also branch alike.
    for first_cell in range(0, cells, CELLS_AT_ONCE):
        batch = min(CELLS_AT_ONCE, cells - first_cell)
        days_below = _days_below(daily, first_cell, batch)
        digits = np.zeros((batch, WORDS, COUNT_DIGITS), np.uint64)  # each day's count in binary, a digit to a word
        for tree in range(len(roots) - 1):
            tree_child = child[roots[tree] : roots[tree + 1]]
            tree_rule = rule[roots[tree] : roots[tree + 1]]
            for cell in range(batch):
                positive = _positive_days(tree_child, tree_rule, days_below[cell], static[first_cell + cell], stack)
                for word, carry in enumerate(positive):
                    digit = 0
                    while carry:
                        before = digits[cell, word, digit]
                        digits[cell, word, digit] = before ^ carry
                        carry = before & carry
                        digit += 1
        for cell in range(batch):
            for day in range(days):
                for digit in range(COUNT_DIGITS):
                    bit = digits[cell, day >> 6, digit] >> np.uint64(day & 63) & ONE
                    votes[day, first_cell + cell] += bit << np.uint64(digit)
    return votes
