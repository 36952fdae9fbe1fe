"""Learning one cause's shares from the training seasons, each fire from what was known before it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.fine_map.fitting.ground import CodedLayer
from firemap.analyses.fine_map.models.choice import Choices, trusted_fit
from firemap.analyses.fine_map.models.history import HALF_LIVES, SCALES, History
from firemap.analyses.fine_map.models.layout import Layout
from firemap.analyses.fine_map.results.maps import LEVEL_STEP
from firemap.analyses.fine_map.summary import HistoryWeights, Trust
from firemap.geography.pixels import NO_DATA

MOST_FIRES = 6000  # the latest, whose histories are the most like those of the days to come
FEWEST_FIRES = 50
OTHER_PIXELS = 32  # of its cell, that a fire's pixel is set against
LEAST_LOCATED_SHARE = 0.1  # of a cause's fires. Fewer are likely to be snapped ones that went unnoticed


class Learned(NamedTuple):
    trust: Trust
    levels: np.ndarray  # cells x places, as `WEIGHT_OF_LEVEL` reads them


def learn(
    fires: pd.DataFrame,
    layout: Layout,
    is_land: np.ndarray,
    read_layers: Callable[[], dict[str, CodedLayer]],
    seed: int,
) -> Learned:
    """`fires` are one cause's training fires, `located` and with their `credence` and `date`."""
    is_believed = (fires["credence"] == 1) & is_land[fires["cell"], fires["place"]]
    examples = fires[is_believed].sort_values("day", kind="stable").tail(MOST_FIRES)
    trust = Trust(fires=len(fires), located_fires=int(is_believed.sum()))
    log_weight = np.zeros(is_land.shape, np.float32)
    if len(examples) < max(FEWEST_FIRES, LEAST_LOCATED_SHARE * min(len(fires), MOST_FIRES)):
        return Learned(trust, _as_levels(log_weight, is_land))

    layers = read_layers()
    random = np.random.default_rng(seed)
    fit = trusted_fit(_choices(examples, History.of(fires), layout, is_land, list(layers.values()), random))
    if fit and fit.sources.history:
        weights = fit.weights.reshape(len(HALF_LIVES), len(SCALES)).tolist()
        trust = trust.model_copy(update={"history": HistoryWeights(weights=weights, power=fit.power)})
    if fit and fit.sources.layers:
        trust = trust.model_copy(update={"layers": list(layers)})
        for layer, effect in zip(layers.values(), fit.effects.astype(np.float32), strict=True):
            log_weight += effect[layer.levels]
    return Learned(trust, _as_levels(log_weight, is_land))


def _as_levels(log_weight: np.ndarray, is_land: np.ndarray) -> np.ndarray:
    """Only the differences within a cell matter, so each cell's best pixel gets level 0."""
    highest = log_weight.max(axis=1, where=is_land, initial=-np.inf, keepdims=True)
    levels = ((highest - log_weight) / LEVEL_STEP).round().clip(0, NO_DATA - 1).astype(np.uint8)
    levels[~is_land] = NO_DATA
    return levels


def _choices(
    examples: pd.DataFrame,
    history: History,
    layout: Layout,
    is_land: np.ndarray,
    layers: list[CodedLayer],
    random: np.random.Generator,
) -> Choices:
    cells = examples["cell"].to_numpy()
    start_dates = examples["date"].to_numpy("datetime64[D]")
    places = np.zeros((len(examples), 1 + OTHER_PIXELS), int)
    places[:, 0] = examples["place"]
    is_offered = np.zeros(places.shape, bool)
    densities = np.zeros((*places.shape, len(HALF_LIVES) * len(SCALES)), np.float32)

    for cell in np.unique(cells):
        fires = np.flatnonzero(cells == cell)
        land = np.flatnonzero(is_land[cell])
        offered = min(len(land), 1 + OTHER_PIXELS)
        draw = random.random((len(fires), len(land)))
        draw[land == places[fires, :1]] = -1  # so that a fire's own pixel comes first
        places[fires, :offered] = land[draw.argsort(axis=1)[:, :offered]]
        is_offered[fires, :offered] = True

        needed, position = np.unique(places[fires], return_inverse=True)
        dates, date_of_fire = np.unique(start_dates[fires], return_inverse=True)
        by_date = history.densities(layout.window(cell), needed, dates).reshape(len(dates), -1, len(needed))
        densities[fires] = by_date[date_of_fire[:, None], :, position]

    levels = np.zeros((*places.shape, len(layers)), np.uint8)
    for number, layer in enumerate(layers):
        levels[..., number] = layer.levels[cells[:, None], places]
    return Choices(is_offered, densities, levels, [layer.basis for layer in layers], cells)
