"""A model's maps and totals, averaged over weather scenarios.

A map is made once, with the forecast as it stands. The scenarios are worked out only at the blocks' cells, and each
multiplies the map's odds by its own over the forecast's, smoothed between those cells.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from firemap.analyses.occurrence.fitting.fitted import PROBABILITY_LIMITS
from firemap.geography.blocks import Blocks


@dataclass(frozen=True)
class Averaged:
    probability: np.ndarray  # days x cells: the mean over the scenarios
    burning: np.ndarray  # scenarios x days x blocks: the expected cells with fire

    @classmethod
    def certain(cls, maps: np.ndarray, blocks: Blocks, scenarios: int) -> "Averaged":
        """For a model that the weather does not move."""
        return cls(maps, np.repeat(blocks.sums(maps)[None], scenarios, axis=0))


def average(maps: np.ndarray, at_blocks: np.ndarray, blocks: Blocks, weights: sparse.csr_array) -> Averaged:
    """`at_blocks` has the probabilities with the forecast and then in each scenario, each as days x blocks."""
    with_forecast, *in_scenarios = special.logit(at_blocks).astype(np.float32)
    odds = np.ascontiguousarray((maps / (1 - maps)).T, np.float32)  # cells x days, as sparse products want them
    total = np.zeros_like(odds)
    burning = []
    for logit in in_scenarios:
        scenario_odds = odds * np.exp(weights @ (logit - with_forecast).T)
        probability = scenario_odds / (1 + scenario_odds)
        total += probability
        burning.append(blocks.sums(probability.T))
    return Averaged((total.T / len(in_scenarios)).clip(*PROBABILITY_LIMITS), np.array(burning))


def scenario_sums(
    zone_sums: np.ndarray, by_cause: Mapping[str, Averaged], parts: list[str], blocks: Blocks
) -> np.ndarray:
    """From parts x days x zones to those for each scenario. Unlisted causes, which have no model, stay as they are."""
    scenarios = len(next(iter(by_cause.values())).burning)
    sums = np.repeat(zone_sums[None], scenarios, axis=0)
    for cause, averaged in by_cause.items():
        sums[:, parts.index(cause)] = blocks.by_zone(averaged.burning, zone_sums.shape[-1])
    return sums
