"""Reading the finished bands: the exact counts by class, and the sample of pixels."""

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.fitting.coding import CodedFactor
from firemap.analyses.susceptibility.fitting.inventory import Inventory
from firemap.analyses.susceptibility.fitting.pixel_grid import PixelIndex
from firemap.analyses.susceptibility.fitting.study_mask import StudyMask
from firemap.analyses.susceptibility.models.classes import Coding
from firemap.analyses.susceptibility.results.stored import DRAWN_FIRE, FIRE, NO_FIRE, SPLITS, fire_column
from firemap.geography.pixels import LEARNED_FROM, NO_DATA, Window
from firemap.store.bands import BandWriter, level_counts
from firemap.threads import in_parallel

MOST_FIRE_PIXELS = 30_000  # in the sample, for each cause and split


def levels_at(pixel: np.ndarray, names: list[str], bands: BandWriter, tiles: list[Window]) -> dict[str, np.ndarray]:
    """By band: its levels at some pixels, which must rise."""
    index = PixelIndex(pixel, bands.pixels)
    levels = {name: np.full(len(pixel), NO_DATA, np.uint8) for name in names}

    def read_tile(tile: Window) -> None:
        here = index.within(tile)
        if len(here.position):
            for name in names:
                levels[name][here.position] = bands.read(name, tile)[here.row, here.column]

    in_parallel(read_tile, tiles)
    return levels


def count_table(
    factors: dict[str, CodedFactor], inventory: Inventory, causes: list[str], bands: BandWriter, tiles: list[Window]
) -> pd.DataFrame:
    """A row per cause, factor and class: its pixels, and those with a training fire."""
    burnt_by_cause = [PixelIndex(inventory.burnt_pixels(cause, "train"), bands.pixels) for cause in causes]

    def count_tile(tile: Window) -> list[np.ndarray]:
        """Factors x levels: first for the land that is learned from, and then for each cause's burnt pixels."""
        levels = np.array([bands.read(name, tile) for name in factors])
        is_learned = bands.land(tile) == LEARNED_FROM
        counts = [level_counts(levels if is_learned.all() else levels[:, is_learned])]
        for burnt in burnt_by_cause:
            here = burnt.within(tile)
            counts.append(level_counts(levels[:, here.row, here.column]))
        return counts

    land_counts, *fire_counts_by_cause = np.sum(in_parallel(count_tile, tiles), axis=0)
    tables = []
    for cause, fire_counts in zip(causes, fire_counts_by_cause, strict=True):
        for number, (name, factor) in enumerate(factors.items()):
            columns = {
                "cause": cause,
                "layer": name,
                "class": factor.coding.class_names,
                "pixels": _by_class(land_counts[number], factor.coding),
                "with_fire": _by_class(fire_counts[number], factor.coding),
            }
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables)


def _by_class(by_level: np.ndarray, coding: Coding) -> np.ndarray:
    return np.bincount(coding.classes, by_level[: len(coding.classes)], len(coding.class_names)).astype(int)


def sample_table(inventory: Inventory, causes: list[str], random_pixels: np.ndarray, mask: StudyMask) -> pd.DataFrame:
    """The random pixels and the fire pixels, on which the logistic model is fitted and every map is judged."""
    burnt = {}
    for number, cause in enumerate(causes):
        for split in SPLITS:
            burnt[fire_column(split, number)] = inventory.burnt_pixels(cause, split)
    drawn = {column: np.random.default_rng(0).permutation(burnt[column])[:MOST_FIRE_PIXELS] for column in burnt}

    pixel = np.unique(np.concatenate([random_pixels, *drawn.values()]))
    table = pd.DataFrame({"pixel": pixel, "block": mask.block(pixel), "random": np.isin(pixel, random_pixels)})
    for column in burnt:
        flags = np.full(len(pixel), NO_FIRE, np.uint8)
        flags[np.isin(pixel, burnt[column])] = FIRE
        flags[np.isin(pixel, drawn[column])] = DRAWN_FIRE
        table[column] = flags
    return table
