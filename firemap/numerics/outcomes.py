"""Tables of outcomes, as days x cells: 1, 0 or unknown."""

import numpy as np

UNKNOWN = -1  # in a table of outcomes, beside 0 for no fire and 1 for fire


def count(fire: np.ndarray, outcome: int) -> int:
    """A few days at a time, so as to need no second table."""
    return sum(int(np.count_nonzero(own == outcome)) for own in np.array_split(fire, 1 + fire.size // 10**7))


def base_rate(fire: np.ndarray) -> float:
    """The share of known cell-days with fire, kept off 0 and 1 by half a cell-day."""
    rows = (fire.size - count(fire, UNKNOWN)) or 1
    return float(np.clip(count(fire, 1), 0.5, rows - 0.5) / rows)


def tallies(fire: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days with fire, and known days, as groups x cells. `group` numbers each day from 0."""
    tables = (fire[group == number] for number in range(group.max() + 1))
    fires, days = np.array([((own == 1).sum(axis=0), (own != UNKNOWN).sum(axis=0)) for own in tables], float).swapaxes(
        0, 1
    )
    return fires, days
