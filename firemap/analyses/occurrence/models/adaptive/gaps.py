"""Withholding the last days' reports from training days, so that the model learns to do without them."""

import numpy as np

from firemap.analyses.occurrence.models.adaptive.predictors import LONGEST_GAP

SHORTEST_GAP = 0.7  # days, which rounds to 1
GAPS_A_DAY = 8  # among which a training day's cells are dealt out


def random_earlier_mornings(days: int, random: np.random.Generator) -> np.ndarray:
    """For each day an earlier morning of its season, most often a near one."""
    return _earlier_mornings(random.random(days))


def spread_earlier_mornings(days: int, random: np.random.Generator) -> np.ndarray:
    """GAPS_A_DAY x days: as `random_earlier_mornings`, but each day has one from every part of the range.

    A few stormy days can hold most of a study's fires. With one gap a day, the model would take the gaps that those
    days happened to draw for dangerous, and the others for safe.
    """
    [shuffler] = random.spawn(1)  # so that which fresh rows are drawn does not depend on GAPS_A_DAY
    parts = shuffler.permuted(np.tile(np.arange(GAPS_A_DAY)[:, None], days), axis=0)
    return _earlier_mornings((parts + random.random(days)) / GAPS_A_DAY)


def _earlier_mornings(quantiles: np.ndarray) -> np.ndarray:
    """The last axis is the season's days. The gaps are even on the log scale, from SHORTEST_GAP to LONGEST_GAP."""
    gaps = (SHORTEST_GAP * (LONGEST_GAP / SHORTEST_GAP) ** quantiles).round().astype(int)
    return np.maximum(np.arange(quantiles.shape[-1]) - gaps, 0)
