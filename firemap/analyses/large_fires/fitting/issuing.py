"""A morning's chances of a large fire, from its outlook."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.contexts import ForecastContext
from firemap.analyses.large_fires.fitting.history import FireFacts
from firemap.analyses.large_fires.fitting.storing import area_names
from firemap.analyses.large_fires.models.growth import sum_by_zone, zone_membership
from firemap.analyses.large_fires.models.memory import ACTIVITY_HALF_LIFE_DAYS, Memory, ReportedFires, faded
from firemap.analyses.large_fires.models.whole import LargeFireModel
from firemap.analyses.large_fires.results import stored
from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.analyses.outlook import Outlook
from firemap.seasons import DAY
from firemap.store.arrays import keep_bits
from firemap.store.issues import PROBABILITY_BITS
from firemap.store.results import Results
from firemap.store.stages import Arrays

TINY_WEIGHT = 1e-12  # so that a block in which no fire is expected still has a mean


@dataclass(frozen=True)
class LargeFireIssuer:
    model: LargeFireModel
    summary: LargeFireSummary
    zones: list[str]

    def __call__(self, outlook: Outlook) -> Arrays:
        """`chance` and `usual` are days x zones. `reasons` has a first axis of `reason`, and is in REASON_STEPs."""
        blocks = outlook.blocks
        membership = zone_membership(blocks.zone, np.ones(len(blocks), bool), len(self.zones))
        burning = np.nan_to_num(outlook.burning.swapaxes(0, 1))  # causes x scenarios x days x blocks
        expected = self.model.growth.expected(burning, outlook.weather, self._place_effects(outlook), membership)

        memory = self.model.memory.joined(self._memory_of(outlook)).as_known_on(outlook.morning)
        recent_fires = memory.recent_fires(outlook.dates, len(self.zones))
        recent_fires = recent_fires + _fires_since_morning(outlook.dates, expected.fires)
        chances = self.model.predict(outlook.dates, expected, recent_fires, memory)
        return {
            "date": outlook.dates,
            "zone": area_names(self.zones),
            "size_ha": np.array(self.summary.size_ha),
            "chance": keep_bits(chances.chance, PROBABILITY_BITS),
            "usual": keep_bits(chances.usual, PROBABILITY_BITS),
            "reason": np.array(self.summary.reasons),
            "reasons": stored.in_steps(chances.reasons),
        }

    def _place_effects(self, outlook: Outlook) -> np.ndarray:
        """Causes x blocks. A block's cells count by their chances of fire."""
        blocks = outlook.blocks
        cells_of_blocks = zone_membership(blocks.of_cell, blocks.of_cell >= 0, len(blocks))
        weight = np.nansum(outlook.probability, axis=1, dtype=float) + TINY_WEIGHT
        summed_odds = sum_by_zone(weight * np.exp(self.model.place_effect), cells_of_blocks)
        return np.log(summed_odds / sum_by_zone(weight, cells_of_blocks))

    def _memory_of(self, outlook: Outlook) -> Memory:
        """Of the days since the seasons that the model learned from."""
        fires = FireFacts.of(outlook.fires, outlook.causes, self.summary.size_ha)
        day = pd.Index(outlook.past_dates).get_indexer(outlook.fires["date"].to_numpy("datetime64[D]"))
        block = outlook.blocks.of_cell[fires.cell]
        zone = outlook.blocks.zone[block]
        is_kept = (day >= 0) & (block >= 0)
        is_kept[is_kept] = outlook.past_known[day[is_kept], zone[is_kept]]
        fires = FireFacts(*(values[is_kept] for values in fires))
        day, block, zone = day[is_kept], block[is_kept], zone[is_kept]

        weather = {name: field[day, block] for name, field in outlook.past_weather.items()}
        chance = self.model.growth.chance(fires.cause, self.model.place_effect[fires.cell], weather)
        past_burning = outlook.past_burning.sum(axis=0)
        is_large = np.where(np.isnan(past_burning[day, zone]), np.nan, fires.is_large)  # as in training
        unreported = np.where(outlook.past_known, 0, np.nan_to_num(past_burning))
        return Memory.of(ReportedFires(fires.reported, zone, is_large, chance), outlook.past_dates, unreported)


def _fires_since_morning(dates: np.ndarray, expected_fires: np.ndarray) -> np.ndarray:
    """Scenarios x days x zones: the fading sum of the fires expected on the forecast's earlier days."""
    scenarios, _, zones = expected_fires.shape
    day = (dates - dates[0]) // DAY
    entered = np.zeros((scenarios, day[-1] + 2, zones))
    entered[:, day + 1] = expected_fires
    return faded(entered, ACTIVITY_HALF_LIFE_DAYS)[:, day]


def make_issuer(results: Results, held_out: bool) -> LargeFireIssuer:
    arrays = results.built.arrays(stored.HELD_OUT_FIT if held_out else stored.OPERATIONAL_FIT)
    return LargeFireIssuer(LargeFireModel.from_arrays(arrays), results.summary(LargeFireSummary), results.zones)


def write_forecast(context: ForecastContext) -> None:
    """A rebuild issues nothing, so the days ahead are also kept here, by the models that the results have."""
    if context.issued:
        np.savez_compressed(context.folder / f"{stored.DAYS_AHEAD}.npz", allow_pickle=False, **context.issued)
