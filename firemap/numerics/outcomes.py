"""Tables of outcomes, as days x cells: 1 for an event, 0 for none, or UNKNOWN."""

import numpy as np

UNKNOWN = -1
ROWS_COUNTED_AT_ONCE = 10**7


def count(outcomes: np.ndarray, value: int) -> int:
    """A few days at a time, so as to need no second table."""
    pieces = np.array_split(outcomes, 1 + outcomes.size // ROWS_COUNTED_AT_ONCE)
    return sum(int(np.count_nonzero(piece == value)) for piece in pieces)


def base_rate(outcomes: np.ndarray) -> float:
    """The share of known rows with an event, kept off 0 and 1 by half a row.

    >>> base_rate(np.array([[1, 0, 0, 0, UNKNOWN]]))
    0.25
    """
    known_rows = max(outcomes.size - count(outcomes, UNKNOWN), 1)
    events = np.clip(count(outcomes, 1), 0.5, known_rows - 0.5)
    return float(events / known_rows)


def tallies(outcomes: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days with an event, and known days, as groups x cells. `group` numbers each day from 0."""
    shape = (group.max() + 1, outcomes.shape[1])
    events = np.zeros(shape)
    known_days = np.zeros(shape)
    for number in range(len(events)):
        of_group = outcomes[group == number]
        events[number] = (of_group == 1).sum(axis=0)
        known_days[number] = (of_group != UNKNOWN).sum(axis=0)
    return events, known_days
