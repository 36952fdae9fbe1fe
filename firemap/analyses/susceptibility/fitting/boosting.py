"""Fitting the boosted map, and painting it tile by tile."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import ndimage

from firemap.analyses.susceptibility.fitting.factors import enlarged
from firemap.analyses.susceptibility.fitting.inventory import Inventory
from firemap.analyses.susceptibility.models import boosted
from firemap.analyses.susceptibility.results.stored import LOGIT_STEP, MIDDLE_LEVEL, Stored
from firemap.geography.pixels import LEARNED_FROM, NO_DATA, Window
from firemap.store.bands import LAND, BandWriter, boosted_band
from firemap.threads import in_parallel

MOST_COARSE_PIXELS = 500_000


def write_boosted(
    stored: Stored,
    names: list[str],
    inventory: Inventory,
    cause: str,
    bands: BandWriter,
    windows: list[Window],
    seed: int,
) -> None:
    """A fold's fires are learned from the density of the other folds, so that none sees itself."""
    pixels, sample, marks = bands.pixels, stored.sample, inventory.of(cause, train=True)
    step, random = pixels.step_for(MOST_COARSE_PIXELS), np.random.default_rng(seed)
    tables = {name: _numbers(stored, name, cause) for name in sorted(names)}
    land = bands.overview(LAND, step)
    around = np.array(
        [own for name, table in tables.items() for own in boosted.neighbourhoods(table[bands.overview(name, step)])],
        np.float32,
    )
    around = np.concatenate([around, np.indices(land.shape, np.float32)])
    tables = {name: np.nan_to_num(table, nan=np.nanmean(table[sample[name]])) for name, table in tables.items()}
    densities = boosted.Densities(land == LEARNED_FROM, marks["fire"].nunique())

    def density(own: pd.DataFrame) -> np.ndarray:
        at = [
            (place / step).round().astype(int).clip(max=n - 1)
            for place, n in zip(np.divmod(own["pixel"].to_numpy(), pixels.columns), land.shape, strict=True)
        ]
        return densities.of(
            np.bincount(np.ravel_multi_index(at, land.shape), own["weight"], land.size).reshape(land.shape)
        )

    def rows_of(fold: int) -> tuple[np.ndarray, np.ndarray]:
        mine = marks[marks["fold"] == fold]
        fire = np.isin(stored.pixel, mine["pixel"])
        # Inside the other folds' burns the density peaks and nothing burns again, which says nothing of the land.
        open_land = ~np.isin(stored.pixel, marks["pixel"][(marks["fold"] != fold) & (marks["weight"] < 1)])
        # A burn is one event however large, and must not pass for thousands.
        seen = mine[np.isin(mine["pixel"], stored.pixel[stored.drawn(cause)])].sample(frac=1, random_state=seed % 2**32)
        taken = np.isin(stored.pixel, seen.groupby("fire").head(boosted.MOST_PIXELS_A_FIRE)["pixel"])
        own, quiet = (np.flatnonzero(rows & open_land) for rows in (taken, stored.area("train") & ~fire))
        own = own[random_of[fold].permutation(len(own))[: boosted.MOST_FIRES_A_FOLD]]
        rows = np.r_[own, random_of[fold].choice(quiet, boosted.QUIET_ROWS_A_FIRE * len(own) * bool(len(quiet)))]
        at = np.array(np.divmod(stored.pixel[rows], pixels.columns)) / step
        smooth = [
            ndimage.map_coordinates(image, at, order=1, mode="nearest")
            for image in (*density(marks[marks["fold"] != fold]), *around)
        ]
        return np.column_stack([*smooth, *(table[sample[name][rows]] for name, table in tables.items())]), fire[rows]

    random_of = random.spawn(boosted.FOLDS)
    predictors, fire = map(np.concatenate, zip(*in_parallel(rows_of, range(boosted.FOLDS)), strict=True))
    trees = boosted.fit(predictors, fire, seed)
    in_parallel(partial(_paint, trees, np.concatenate([density(marks), around]), step, tables, bands, cause), windows)


def _numbers(stored: Stored, name: str, cause: str) -> np.ndarray:
    """A factor's number for each level."""
    factor = stored.factors[name]
    if not factor.categorical:
        return factor.values.astype(np.float32)
    counts = stored.counts(cause, name)
    return factor.by_level(boosted.class_rates(*counts), np.nan).astype(np.float32)


def _paint(
    trees: dict, smooth: np.ndarray, step: int, tables: dict, bands: BandWriter, cause: str, window: Window
) -> None:
    predictors = np.empty((len(smooth) + len(tables), *window.shape), np.float32)
    predictors[: len(smooth)] = enlarged(smooth, step, window)
    for image, (name, table) in zip(predictors[len(smooth) :], tables.items(), strict=True):
        table.take(bands.read(name, window), out=image, mode="clip")
    logit = boosted.logit(trees, predictors.reshape(len(predictors), -1)).reshape(window.shape)
    levels = (logit / LOGIT_STEP + MIDDLE_LEVEL).round().clip(0, NO_DATA - 1).astype(np.uint8)
    bands.write(boosted_band(cause), window, np.where(bands.land(window) == NO_DATA, np.uint8(NO_DATA), levels))
