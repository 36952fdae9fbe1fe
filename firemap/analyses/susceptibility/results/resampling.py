"""How many pixels of each class might have burnt, had the training seasons fallen out otherwise.

The fires are cut into units, and each unit's departure from what is usual for it is added or taken away whole: a wild
bootstrap. So fires that came together move together, and a place that burns every year counts as known.
"""

import zlib
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import hadamard

from firemap.analyses.susceptibility.results.belief import stand_in_for_zero
from firemap.analyses.susceptibility.results.stored import ClassCounts, StoredSusceptibility
from firemap.analyses.susceptibility.summary import ResamplingUnit
from firemap.names import ALL

RESAMPLES = 64  # a power of two, for the Hadamard matrix
DEGREES_OF_FREEDOM = 30  # that the seasons and areas are to give between them
FEWEST_SEASONS = 1.5  # effective ones; with two, that is when one has 79% of the fires
FIRES_A_BLOCK = 2
FEWEST_BLOCKS = 100
MOST_BLOCKS = 5000


class Resamples(NamedTuple):
    unit: ResamplingUnit
    with_fire: dict[str, np.ndarray]  # by factor: resamples x classes


class _Departures(NamedTuple):
    by_unit: np.ndarray  # units x classes, in burnt pixels
    chance_variance: np.ndarray  # of each class's count, if its pixels burnt independently


def resample(stored: StoredSusceptibility, cause: str, marks: pd.DataFrame, levels: dict[str, np.ndarray]) -> Resamples:
    """`marks` has a row per training fire and pixel, with `fire`, `season` and `pixel`. `levels` are at those rows."""
    row, column = stored.pixels.row_and_column(marks["pixel"].to_numpy())
    marks = marks.assign(row=row, column=column).reset_index(drop=True)
    # All of a burn goes with its first pixel, so that it is one event however large.
    fires = marks.groupby("fire")[["season", "row", "column"]].first()
    scheme: _BySeason | _ByBlock
    if len(fires) and _effective_seasons(fires) >= FEWEST_SEASONS:
        scheme = _BySeason(marks, fires)
    else:
        scheme = _ByBlock(stored, marks, fires)

    signs = _balanced_signs(scheme.units, np.random.default_rng(stored.seed))
    is_first_in_pixel = ~marks["pixel"].duplicated().to_numpy()
    with_fire = {}
    for name, level_of_mark in levels.items():
        counts = stored.counts(cause, name)
        classes = stored.factors[name].classes[level_of_mark]
        # Over 1 only for format 1, which kept a random share of very many burnt pixels.
        scale = counts.with_fire.sum() / max((classes[is_first_in_pixel] >= 0).sum(), 1)
        departures = scheme.departures(name, classes, counts)
        changes = scale * signs @ departures.by_unit
        random = np.random.default_rng([stored.seed, zlib.crc32(name.encode())])  # whatever the order of the factors
        changes += _missing_chance(changes, scale * departures.chance_variance, counts.with_fire, random)
        changes += _first_fires(counts, random)
        with_fire[name] = (counts.with_fire + changes).round().clip(0, counts.pixels).astype(int)
    return Resamples(scheme.unit, with_fire)


def _effective_seasons(fires: pd.DataFrame) -> float:
    """As many seasons of equal size would say as much: 1 / Σ share²."""
    return float(1 / (fires["season"].value_counts(normalize=True) ** 2).sum())


def _tally(unit: np.ndarray, classes: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Units x classes: how many pixels each has. Those with no data are left out."""
    known = classes >= 0
    flat = np.ravel_multi_index((unit[known], classes[known]), shape)
    return np.bincount(flat, minlength=shape[0] * shape[1]).reshape(shape)


class _BySeason:
    """A unit is a season in an area. Areas are as few as will do: two seasons need 30, and over 21 need one."""

    unit: ResamplingUnit = "season"

    def __init__(self, marks: pd.DataFrame, fires: pd.DataFrame) -> None:
        self.effective_seasons = _effective_seasons(fires)
        areas_wanted = DEGREES_OF_FREEDOM / max(self.effective_seasons - 1, 1)
        area = _areas(fires, max(round(areas_wanted), 1))
        _, season = np.unique(fires["season"], return_inverse=True)
        self.season_shares = np.bincount(season) / len(fires)
        seasons = len(self.season_shares)
        self.units = (area.max() + 1) * seasons
        unit_of_fire = area * seasons + season
        # A pixel counts once, so one that burnt in two seasons is still burnt without either.
        burnt_once = marks.groupby("pixel")["season"].transform("nunique") == 1
        self.is_counted = (burnt_once & ~marks["pixel"].duplicated()).to_numpy()
        self.unit_of_pixel = unit_of_fire[fires.index.get_indexer(marks["fire"][self.is_counted])]

    def departures(self, name: str, classes: np.ndarray, counts: ClassCounts) -> _Departures:
        """Burnt pixels, less the season's share of those that the area had in all seasons."""
        class_count = len(counts.pixels)
        burnt = _tally(self.unit_of_pixel, classes[self.is_counted], (self.units, class_count))
        burnt = burnt.reshape(-1, len(self.season_shares), class_count)  # areas x seasons x classes
        share = self.season_shares[:, None]
        usual = share * burnt.sum(axis=1, keepdims=True)
        # A season is part of what it is compared with, which hides that share of its variance.
        departures = (burnt - usual) / np.sqrt(1 - share)
        crowding = self._crowding(counts.burnt_share)
        return _Departures(
            by_unit=departures.reshape(self.units, -1) * np.sqrt(crowding),
            chance_variance=burnt.sum(axis=(0, 1)) * crowding,
        )

    def _crowding(self, burnt_share: np.ndarray) -> np.ndarray:
        """Where much has burnt, fresh fires often fall on the same pixels, and the count varies less.

        If a share P burnt in S seasons, at a chance p in each, the count's variance is P(1 - P) a pixel. The pixels
        that burnt once give S·p(1 - p)^(S - 1). This is their ratio, P(1 - p) / (S·p).
        """
        seasons = self.effective_seasons
        chance = 1 - (1 - burnt_share) ** (1 / seasons)
        return np.divide(burnt_share * (1 - chance), seasons * chance, out=np.ones(len(chance)), where=chance > 0)


def _areas(fires: pd.DataFrame, count: int) -> np.ndarray:
    """Each fire's area, among about `count` rectangles that have equally many fires."""
    strips = round(np.sqrt(count))
    parts_a_strip = round(count / strips)
    strip = np.ceil(fires["row"].rank(pct=True) * strips) - 1
    part = np.ceil(fires["column"].groupby(strip).rank(pct=True) * parts_a_strip) - 1
    return (strip * parts_a_strip + part).to_numpy(int)


class _ByBlock:
    """For fires of one season, or with made-up dates. A unit is a square block of land that expects a few fires."""

    unit: ResamplingUnit = "block"

    def __init__(self, stored: StoredSusceptibility, marks: pd.DataFrame, fires: pd.DataFrame) -> None:
        self.stored = stored
        self.is_land = stored.is_random_land("train")
        land_pixels = max(stored.counts(ALL, name).pixels.sum() for name in stored.factor_names)
        blocks = np.clip(len(fires) / FIRES_A_BLOCK, FEWEST_BLOCKS, MOST_BLOCKS)
        side = max(round(np.sqrt(land_pixels / blocks)), 1)
        self.is_counted = ~marks["pixel"].duplicated().to_numpy()
        starts = fires.loc[marks["fire"][self.is_counted]]
        land_row, land_column = stored.pixels.row_and_column(stored.sample_pixel[self.is_land])
        block_row = np.concatenate([land_row, starts["row"]]) // side
        block_column = np.concatenate([land_column, starts["column"]]) // side
        blocks_in_use, block = np.unique(block_row * stored.pixels.columns + block_column, return_inverse=True)
        self.units = len(blocks_in_use)
        self.block_of_land, self.block_of_pixel = np.split(block, [len(land_row)])

    def departures(self, name: str, classes: np.ndarray, counts: ClassCounts) -> _Departures:
        """Burnt pixels, less those that the block's share of the class's land would have."""
        shape = (self.units, len(counts.pixels))
        burnt = _tally(self.block_of_pixel, classes[self.is_counted], shape)
        land = _tally(self.block_of_land, self.stored.sample_classes(name)[self.is_land], shape)
        total = burnt.sum(axis=0)
        usual = total * land / np.maximum(land.sum(axis=0), 1)
        return _Departures(by_unit=burnt - usual, chance_variance=total * (1 - counts.burnt_share))


def _balanced_signs(units: int, random: np.random.Generator) -> np.ndarray:
    """Resamples x units, of 1 or -1. Any two of up to 63 units agree in exactly half, so few resamples are enough."""
    patterns = hadamard(RESAMPLES)[:, 1:]  # the first column is all ones
    pattern_count = patterns.shape[1]
    pattern_of_unit = random.permutation(max(units, pattern_count))[:units] % pattern_count
    return patterns[:, pattern_of_unit] * random.choice([-1, 1], units)


def _missing_chance(
    changes: np.ndarray, chance_variance: np.ndarray, burnt: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Resamples x classes: noise that brings each count's variance up to that of independent fires.

    A small class lies in few units. If those happen to agree, it must not pass for well known.
    """
    share_of_fires = burnt / max(burnt.sum(), 1)
    least = chance_variance * (1 - share_of_fires)  # given the total, as only the classes' shares matter
    missing = np.maximum(least - changes.var(axis=0), 0)
    return random.normal(0, np.sqrt(missing), changes.shape)


def _first_fires(counts: ClassCounts, random: np.random.Generator) -> np.ndarray:
    """Resamples x classes. A class with no fire may yet have one: at the rate that `class_masses` gives a zero."""
    expected = counts.pixels * counts.with_fire.sum() / max(counts.pixels.sum(), 1)
    rate = np.where(counts.with_fire == 0, stand_in_for_zero(expected), 0)
    return random.poisson(rate, (RESAMPLES, len(counts.pixels)))
