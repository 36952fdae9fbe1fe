"""Finding sensors, or whole feeds, that repeat one value for longer than chance would."""

import numpy as np

from firemap.weather.checks.findings import Doubt, Finding
from firemap.weather.checks.network import Network, day_before, neighbours_mean

SUSPECT_CHANCE = 1e-5
LEAST_CHANCE_OF_REPEAT = 0.02
CHANCE_AT_LIMIT = 0.4  # that fog, or a calm, lasts another day
FOG_HUMIDITY = 99  # %
NEXT_TO_NONE = 0.3  # km/h of wind, or mm of rain
PRIOR_PAIRS = 20  # of successive days, with one repeat among them, before any are on record
NETWORK_PRIOR_PAIRS = 50  # the weight of the whole network in one station's chance


def _can_repeat(name: str, table: np.ndarray) -> np.ndarray:
    """Dry days repeat for months."""
    return table > 0 if name == "rain" else ~np.isnan(table)


def chance_of_repeat(name: str, network: Network) -> np.ndarray:
    """By place: that a reading is the same as the day before. A coarser instrument repeats more often."""
    table = network.tables[name]
    pairs = _can_repeat(name, table) & ~np.isnan(day_before(table))
    repeats = pairs & (table == day_before(table))
    usual = (repeats.sum() + 1) / (pairs.sum() + PRIOR_PAIRS)
    by_place = (repeats.sum(axis=0) + NETWORK_PRIOR_PAIRS * usual) / (pairs.sum(axis=0) + NETWORK_PRIOR_PAIRS)
    return np.maximum(by_place, LEAST_CHANCE_OF_REPEAT)


def check_stuck(network: Network, chances: dict[str, np.ndarray]) -> dict[str, Finding]:
    """A reading is stuck from the day on which its run, with those of the station's other readings, grows unlikely."""
    around = {name: neighbours_mean(network.tables[name], network.neighbours.near) for name in chances}
    surprise = {}  # minus the log of the chance of each run so far
    for name, chance in chances.items():
        table = network.tables[name]
        # Only a model, or the weather itself, gives the neighbours the very same value.
        repeats = _can_repeat(name, table) & (table == day_before(table)) & ~np.isclose(table, around[name])
        chance_by_day = np.where(_is_at_limit(name, table), np.maximum(chance, CHANCE_AT_LIMIT), chance)
        surprise[name] = _run_sums(repeats, -np.log(chance_by_day))
    together = np.sum(list(surprise.values()), axis=0)
    limit = -np.log(SUSPECT_CHANCE)
    return {name: Finding(Doubt.STUCK, (run > 0) & (together > limit), around[name]) for name, run in surprise.items()}


def _is_at_limit(name: str, table: np.ndarray) -> np.ndarray:
    if name == "temp":
        return np.zeros(table.shape, bool)
    return table >= FOG_HUMIDITY if name == "rh" else table <= NEXT_TO_NONE


def _run_sums(flags: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Down each column: the sum of the weights since the last row that is not flagged."""
    sums = np.where(flags, weights, 0).cumsum(axis=0)
    return sums - np.maximum.accumulate(np.where(flags, 0, sums), axis=0)
