"""A cell's historical rate of fire, as a predictor."""

import numpy as np
import xarray as xr
from scipy import special

from firemap.numerics.outcomes import UNKNOWN, base_rate, tallies

HISTORICAL_RATE = "historical rate (logit)"


def historical_rates(cube: xr.Dataset, fire: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Logit rates for the training rows (days x cells) and for later ones (cells).

    A training row's rate leaves out its own season, or the row would have seen its own answer.
    """
    several_seasons = len(np.unique(cube["season"].values[(fire != UNKNOWN).any(axis=1)])) > 1
    group = np.unique(cube["season" if several_seasons else "block"], return_inverse=True)[1]
    fires, days = tallies(fire, group)
    overall = fires.sum(axis=0) / np.maximum(days.sum(axis=0), 1)
    others = (fires.sum(axis=0) - fires) / np.maximum(days.sum(axis=0) - days, 1)
    smallest = overall[overall > 0].min() if overall.any() else base_rate(fire)

    def logit(rate: np.ndarray) -> np.ndarray:
        return special.logit(np.minimum(rate + smallest, 0.999)).astype(np.float32)

    return logit(others)[group], logit(overall)
