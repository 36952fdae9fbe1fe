"""The two-way map: how high belief is, against how well the fires bear it out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

BELIEFS = ("Low", "Middling", "High")
EVIDENCE = ("firm evidence", "fair evidence", "thin evidence", "hardly seen in training")
FIRM, FAIR, THIN, HARDLY_SEEN = range(len(EVIDENCE))
CLASS_NAMES = tuple(f"{belief} belief, {evidence}" for evidence in EVIDENCE for belief in BELIEFS)
FAR = 1.5  # times the relative spread at which evidence turns thin
# By class. Colour drains to violet, which no lake has, as the evidence thins, and each row darkens with belief.
COLOURS = (
    *("#fff1b8", "#f98f35", "#a80f26"),
    *("#e4e0d2", "#c99577", "#8c4152"),
    *("#d5c8ee", "#9c8fc9", "#574b96"),
    *("#7fe3cf", "#12a58c", "#04403a"),
)


class Breaks(NamedTuple):
    """Two of each, and each ends its class."""

    belief: np.ndarray
    relative_spread: np.ndarray


def choose_breaks(belief: np.ndarray, relative_spread: np.ndarray) -> Breaks:
    """Thirds of the land, each way."""
    thirds = [1 / 3, 2 / 3]
    return Breaks(np.quantile(belief, thirds, method="lower"), np.quantile(relative_spread, thirds, method="lower"))


def classify(belief: np.ndarray, support: Mapping[str, np.ndarray], breaks: Breaks) -> np.ndarray:
    """Positions in CLASS_NAMES. `support` has the interval, `relative_spread` and `hardly_seen`."""
    evidence = np.searchsorted(breaks.relative_spread, support["relative_spread"])
    # Safe land has few fires because it is safe. If belief stays low wherever it may move, that is well known.
    evidence[support["belief_high"] <= breaks.belief[0]] = FIRM
    # Nor is the busiest land thin for moving a little more than most, if belief stays high.
    is_surely_high = support["belief_low"] > breaks.belief[1]
    moves_far = support["relative_spread"] > FAR * breaks.relative_spread[1]
    evidence[(evidence == THIN) & is_surely_high & ~moves_far] = FAIR
    evidence[support["hardly_seen"]] = HARDLY_SEEN
    return len(BELIEFS) * evidence + np.searchsorted(breaks.belief, belief)
