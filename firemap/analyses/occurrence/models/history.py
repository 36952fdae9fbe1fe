"""A cell's historical rate of fire, as a predictor (Phelps and Woolford 2021)."""

from typing import NamedTuple

import numpy as np
import xarray as xr
from scipy import special

from firemap.numerics.outcomes import UNKNOWN, base_rate, tallies

HISTORICAL_RATE = "historical rate (logit)"
HIGHEST_RATE = 0.999


class HistoricalRates(NamedTuple):
    """logit(share of a cell's days with fire + the smallest such share above 0)."""

    in_training: np.ndarray  # days x cells
    afterwards: np.ndarray  # by cell


def historical_rates(cube: xr.Dataset, fire: np.ndarray) -> HistoricalRates:
    """A training row's rate leaves out the row's season, or the row would have seen its answer."""
    known_seasons = np.unique(cube["season"].values[(fire != UNKNOWN).any(axis=1)])
    left_out_together = cube["season"] if len(known_seasons) > 1 else cube["block"]
    _, group = np.unique(left_out_together, return_inverse=True)
    fires, days = tallies(fire, group)
    overall = fires.sum(axis=0) / np.maximum(days.sum(axis=0), 1)
    in_other_groups = (fires.sum(axis=0) - fires) / np.maximum(days.sum(axis=0) - days, 1)
    smallest = overall[overall > 0].min() if overall.any() else base_rate(fire)

    def logit(rate: np.ndarray) -> np.ndarray:
        return special.logit(np.minimum(rate + smallest, HIGHEST_RATE)).astype(np.float32)

    return HistoricalRates(logit(in_other_groups)[group], logit(overall))
