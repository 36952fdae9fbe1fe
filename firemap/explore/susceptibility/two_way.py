"""The two-way map: how high belief is, against how well the fires bear it out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

BELIEFS = ("Low", "Middling", "High")
EVIDENCE = ("firm evidence", "fair evidence", "thin evidence", "hardly seen in training")
FIRM, FAIR, THIN, HARDLY_SEEN = range(len(EVIDENCE))
CLASS_NAMES = tuple(f"{belief} belief, {evidence}" for evidence in EVIDENCE for belief in BELIEFS)
# By class. Colour drains to blue as the evidence thins, and each row darkens with belief.
COLOURS = (
    *("#fff1b8", "#f98f35", "#a80f26"),
    *("#e4e0d2", "#c99577", "#8c4152"),
    *("#c3d3e6", "#8e9bbd", "#525a8f"),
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
    """Positions in CLASS_NAMES. `support` has the maps `relative_spread`, `belief_high` and `hardly_seen`."""
    evidence = np.searchsorted(breaks.relative_spread, support["relative_spread"])
    # Safe land has few fires because it is safe. If belief stays low wherever it may move, that is well known.
    evidence[support["belief_high"] <= breaks.belief[0]] = FIRM
    evidence[support["hardly_seen"]] = HARDLY_SEEN
    return len(BELIEFS) * evidence + np.searchsorted(breaks.belief, belief)
