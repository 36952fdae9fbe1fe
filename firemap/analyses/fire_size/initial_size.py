"""Making the chances never fall as the size at assessment grows.

The fitted chances can dip, since they step with each threshold's gap above that size. So they are worked out at set
sizes, each keeps the highest chance so far, and straight lines in ln(size) join them. The set sizes are the thresholds
and the sizes just above them, since a fire that is already past a threshold is far likelier to end past it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

SMALLEST_HA = 1e-3  # stands for any smaller size, so that 0 has a logarithm
JUST_ABOVE = 1.001
# Under this, crews write round sizes, so the fit has seen few fires just above one. Its chances of growing further
# spike there, and would lift those of every larger fire.
FINELY_WRITTEN_HA = 1

# The fitted chances of some of the fires, had they been assessed at other sizes, up to a threshold
ExceedanceAt = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


class _SetSize(NamedTuple):
    hectares: float
    up_to_ha: float  # the largest threshold whose chance it may raise


def _set_sizes(thresholds: np.ndarray) -> list[_SetSize]:
    sizes = []
    for threshold in thresholds.tolist():
        hectares = max(threshold, SMALLEST_HA)
        sizes.append(_SetSize(hectares, np.inf))
        sizes.append(_SetSize(hectares * JUST_ABOVE, threshold if threshold < FINELY_WRITTEN_HA else np.inf))
    return sorted(sizes)


def never_falling(exceedance_at: ExceedanceAt, initial_sizes: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Thresholds x fires. A fire whose initial size is NaN keeps its fitted chances."""
    set_sizes = _set_sizes(thresholds)
    log_set_sizes = np.log([size.hectares for size in set_sizes])
    position = np.interp(np.log(np.maximum(initial_sizes, SMALLEST_HA)), log_set_sizes, np.arange(len(set_sizes)))
    smallest_or_unknown = np.where(np.isnan(initial_sizes), np.nan, set_sizes[0].hectares)
    highest = exceedance_at(np.arange(len(initial_sizes)), smallest_or_unknown, np.inf)
    chance = highest.copy()
    for step, size in enumerate(set_sizes[1:]):
        fires = np.flatnonzero(position > step)
        if len(fires) == 0:
            break
        fitted = exceedance_at(fires, np.full(len(fires), size.hectares), size.up_to_ha)
        raised = np.s_[: len(fitted), fires]
        rise = (fitted - highest[raised]).clip(min=0)
        highest[raised] += rise
        chance[raised] += rise * (position[fires] - step).clip(max=1)
    return chance
