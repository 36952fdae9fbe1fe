"""The two-way map: how high belief is, against how well the fires bear it out."""

from typing import NamedTuple

import numpy as np

from firemap.analyses.susceptibility.results.spread import Interval
from firemap.language import mark

BELIEFS = ("Low", "Middling", "High")
EVIDENCE = (mark("firm evidence"), mark("fair evidence"), mark("thin evidence"), mark("hardly seen in training"))
FIRM, FAIR, THIN, HARDLY_SEEN = range(len(EVIDENCE))
CLASS_NAMES = tuple(f"{belief} belief, {evidence}" for evidence in EVIDENCE for belief in BELIEFS)
FAR_SPREAD = 1.5  # times the relative spread at which evidence turns thin
# By class. Colour drains to violet, which no lake has, as the evidence thins, and each row darkens with belief.
COLOURS = (
    *("#fff1b8", "#f98f35", "#a80f26"),
    *("#e4e0d2", "#c99577", "#8c4152"),
    *("#d5c8ee", "#9c8fc9", "#574b96"),
    *("#7fe3cf", "#12a58c", "#04403a"),
)


class Thirds(NamedTuple):
    """The two values that cut the land into thirds. Each ends its third."""

    lower: float
    upper: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Thirds":
        return cls(*np.quantile(values, [1 / 3, 2 / 3], method="lower"))


class Breaks(NamedTuple):
    belief: Thirds
    relative_spread: Thirds


def classify(
    belief: np.ndarray, interval: Interval, relative_spread: np.ndarray, hardly_seen: np.ndarray, breaks: Breaks
) -> np.ndarray:
    """Positions in CLASS_NAMES."""
    evidence = np.searchsorted(breaks.relative_spread, relative_spread)
    # Safe land has few fires because it is safe. If belief stays low wherever it may move, that is well known.
    evidence[interval.high <= breaks.belief.lower] = FIRM
    # Nor is the busiest land thin for moving a little more than most, if belief stays high.
    is_surely_high = interval.low > breaks.belief.upper
    moves_far = relative_spread > FAR_SPREAD * breaks.relative_spread.upper
    evidence[(evidence == THIN) & is_surely_high & ~moves_far] = FAIR
    evidence[hardly_seen] = HARDLY_SEEN
    third_of_belief = np.searchsorted(breaks.belief, belief)
    return len(BELIEFS) * evidence + third_of_belief
