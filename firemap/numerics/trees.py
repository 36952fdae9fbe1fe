"""The compiled loops of a forest. Predictors come as bytes: each value's place among at most 255 cuts.

A node is a `child` and a `rule`. The rule is predictor x 256 + cut; rows at or below the cut go to
`child` and the rest to the node after it. A leaf's child is FIRE or NO_FIRE.
"""

from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

NO_FIRE, FIRE = -1, -2
CUTS = 255
DAYS_AT_ONCE = 256  # four words of bits
CELLS_AT_ONCE = 8
ONE = np.uint64(1)

_lowest_bit: Any = trailing_zeros
compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


@compiled
def to_codes(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """How many of each predictor's cuts lie below each of its values. Unused cuts are infinite."""
    codes = np.empty(values.shape, np.uint8)
    for predictor in range(len(values)):
        own = cuts[predictor]
        for row, value in enumerate(values[predictor]):
            below = 0
            for step in (128, 64, 32, 16, 8, 4, 2, 1):
                below += step * (own[below + step - 1] < value)
            codes[predictor, row] = below
    return codes


@compiled
def best_cut(codes: np.ndarray, rows: np.ndarray, tally: np.ndarray, total: int, counts: np.ndarray) -> tuple:
    """The cut of one predictor with the purest sides by Gini's index, and that purity; -1 if it has one value.

    A tally is a row's weight in its low half and, for a fire, in its high half too: one sum counts both.
    """
    seen = counts[256:].view(np.uint64)
    for at in range(len(rows)):
        counts[codes[rows[at]]] += tally[at]
    if len(rows) > 128:
        for code in range(256):
            seen[code >> 6] |= np.uint64(counts[code] != 0) << np.uint64(code & 63)
    else:  # most nodes are small, and must not pay for 256 codes
        for row in rows:
            seen[codes[row] >> 6] |= ONE << np.uint64(codes[row] & 63)
    best, cut, left, previous = -1.0, 0, 0, 0
    for word in range(4):
        while seen[word]:
            code = word * 64 + np.int64(_lowest_bit(seen[word])).item()
            seen[word] &= seen[word] - ONE
            if left:
                right = total - left
                purity = (left >> 32) ** 2 / (left & 0xFFFFFFFF) + (right >> 32) ** 2 / (right & 0xFFFFFFFF)
                if purity > best:
                    best, cut = purity, (previous + code - 1) // 2
            left += counts[code]
            counts[code], previous = 0, code
    return best, cut


@compiled
def grow(codes: np.ndarray, fire: np.ndarray, weight: np.ndarray, tries: int, random: np.random.Generator) -> tuple:
    """One tree, grown until its leaves are pure. Each split is the best among `tries` predictors that vary."""
    rows = np.flatnonzero(weight).astype(np.uint32)
    tally = weight[rows] + (weight[rows] * fire[rows] << 32)
    child, rule = np.empty(2 * len(rows), np.int32), np.zeros(2 * len(rows), np.uint16)
    order, counts = np.arange(len(codes)), np.zeros(260, np.int64)
    pending, nodes = [(0, 0, len(rows), tally.sum())], 1
    while pending:
        node, start, stop, total = pending.pop()
        fires, size = total >> 32, total & 0xFFFFFFFF
        best, chosen, cut, tried = -1.0, 0, 0, 0
        for at in range(len(order) if 0 < fires < size else 0):
            swap = at + int(random.random() * (len(order) - at))
            order[at], order[swap] = order[swap], order[at]
            purity, own_cut = best_cut(codes[order[at]], rows[start:stop], tally[start:stop], total, counts)
            if purity > best:
                best, chosen, cut = purity, order[at], own_cut
            tried += purity >= 0
            if tried == tries:
                break
        if best < 0:
            child[node] = FIRE if 2 * fires + (random.random() - 0.5) > size else NO_FIRE
            continue
        middle, left, column = start, 0, codes[chosen]
        for at in range(start, stop):  # swapping every row avoids a branch that cannot be predicted
            row, count = rows[at], tally[at]
            rows[at], tally[at], rows[middle], tally[middle] = rows[middle], tally[middle], row, count
            goes_left = column[row] <= cut
            left += goes_left * count
            middle += goes_left
        child[node], rule[node] = nodes, chosen * 256 + cut
        pending.append((nodes + 1, middle, stop, total - left))
        pending.append((nodes, start, middle, left))
        nodes += 2
    return child[:nodes].copy(), rule[:nodes].copy()


@compiled
def _vote(child: np.ndarray, rule: np.ndarray, below: np.ndarray, static: np.ndarray, stack: np.ndarray) -> tuple:
    """Which of a cell's days one tree calls fires, as bits.

    All the days go down the tree together. A static predictor sends them one way, and a daily one
    divides them by the bits in `below[rule]`; row 255 has every day.
    """
    a, b, c, d = below[255, 0], below[255, 1], below[255, 2], below[255, 3]
    fire_a = fire_b = fire_c = fire_d = np.uint64(0)
    node, depth = 0, 0
    while True:
        first, test = child[node], rule[node]
        if first < 0:
            if first == FIRE:
                fire_a, fire_b, fire_c, fire_d = fire_a | a, fire_b | b, fire_c | c, fire_d | d
            if not depth:
                return fire_a, fire_b, fire_c, fire_d
            depth -= 1
            a, b, c, d = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
            node = numba.int64(stack[depth, 4])
        elif test >= len(below):
            node = first + (static[(test - len(below)) >> 8] > (test & 255))
        else:
            e, f, g, h = a & below[test, 0], b & below[test, 1], c & below[test, 2], d & below[test, 3]
            if e | f | g | h:
                stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = a ^ e, b ^ f, c ^ g, d ^ h
                stack[depth, 4] = first + 1
                depth += ((a ^ e) | (b ^ f) | (c ^ g) | (d ^ h)) != 0
                a, b, c, d, node = e, f, g, h, first
            else:
                node = first + 1


@compiled
def count_votes(
    child: np.ndarray, rule: np.ndarray, roots: np.ndarray, daily: np.ndarray, static: np.ndarray
) -> np.ndarray:
    """Votes for fire as days x cells, for up to 256 days. `static` is cells x predictors."""
    predictors, days, cells = daily.shape
    votes, stack = np.zeros((days, cells), np.uint16), np.empty((DAYS_AT_ONCE + 1, 5), np.uint64)
    # A few cells go through a tree in turn while it is in the cache. Neighbours also branch alike.
    for start in range(0, cells, CELLS_AT_ONCE):
        batch = min(CELLS_AT_ONCE, cells - start)
        below = np.zeros((batch, predictors * 256, 4), np.uint64)
        for cell in range(batch):
            for predictor in range(predictors):
                own = below[cell, predictor * 256 : predictor * 256 + 256]
                for day in range(days):
                    own[daily[predictor, day, start + cell], day >> 6] |= ONE << np.uint64(day & 63)
                for code in range(1, 256):
                    for word in range(4):
                        own[code, word] |= own[code - 1, word]
        digits = np.zeros((batch, 4, 16), np.uint64)  # each day's count in binary, a digit to a word
        for tree in range(len(roots) - 1):
            own_child, own_rule = child[roots[tree] : roots[tree + 1]], rule[roots[tree] : roots[tree + 1]]
            for cell in range(batch):
                for word, carry in enumerate(_vote(own_child, own_rule, below[cell], static[start + cell], stack)):
                    digit = 0
                    while carry:
                        digits[cell, word, digit], carry = (
                            digits[cell, word, digit] ^ carry,
                            digits[cell, word, digit] & carry,
                        )
                        digit += 1
        for cell in range(batch):
            for day in range(days):
                for digit in range(16):
                    votes[day, start + cell] += (
                        digits[cell, day >> 6, digit] >> np.uint64(day & 63) & ONE
                    ) << np.uint64(digit)
    return votes
