"""Fitting the boosted map, and painting it tile by tile."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from firemap.analyses.susceptibility.fitting.inventory import FOLDS, Inventory
from firemap.analyses.susceptibility.models import boosted
from firemap.analyses.susceptibility.results.stored import LOGIT_STEP, MIDDLE_LEVEL, StoredSusceptibility
from firemap.geography.painting import enlarged
from firemap.geography.pixels import LEARNED_FROM, NO_DATA, Window
from firemap.store.bands import LAND, BandWriter, boosted_band
from firemap.threads import in_parallel

MOST_COARSE_PIXELS = 500_000
MOST_PIXELS_A_FIRE = 4  # a burn is one event however large, and must not pass for thousands
MOST_FIRE_ROWS_A_FOLD = 4000
QUIET_ROWS_A_FIRE = 10


class _Rows(NamedTuple):
    predictors: np.ndarray  # rows x predictors
    fire: np.ndarray


def write_boosted(
    stored: StoredSusceptibility,
    factor_names: list[str],
    inventory: Inventory,
    cause: str,
    bands: BandWriter,
    tiles: list[Window],
) -> None:
    """A fold's fires are learned from the density of the other folds, so that none sees itself."""
    marks = inventory.marks_of(cause, "train")
    predictors = _Predictors(stored, sorted(factor_names), cause, bands, marks["fire"].nunique())
    random_of_fold = np.random.default_rng(stored.seed).spawn(FOLDS)

    def rows_of(fold: int) -> _Rows:
        in_fold = marks["fold"] == fold
        rows, fire = _draw_rows(stored, cause, marks[in_fold], marks[~in_fold], random_of_fold[fold])
        return _Rows(predictors.at_sample(rows, predictors.densities(marks[~in_fold])), fire)

    folds = in_parallel(rows_of, range(FOLDS))
    model = boosted.fit(
        np.concatenate([fold.predictors for fold in folds]),
        np.concatenate([fold.fire for fold in folds]),
        stored.seed,
    )
    coarse_images = np.concatenate([predictors.densities(marks), predictors.surroundings])
    in_parallel(partial(_paint, model, predictors, coarse_images, boosted_band(cause)), tiles)


class _Predictors:
    """In order: the densities of fires and the surroundings, which are coarse images, and then each factor."""

    def __init__(
        self, stored: StoredSusceptibility, factor_names: list[str], cause: str, bands: BandWriter, fire_count: int
    ) -> None:
        self.stored = stored
        self.bands = bands
        self.step = stored.pixels.step_for(MOST_COARSE_PIXELS)
        coarse_land = bands.overview(LAND, self.step)
        self.coarse_shape = coarse_land.shape
        self._fire_densities = boosted.FireDensities(coarse_land == LEARNED_FROM, fire_count)

        neighbourhoods = []
        self.value_of_level = {}  # by factor. No data gets the sample's mean
        for name in factor_names:
            values = _value_of_level(stored, name, cause)
            neighbourhoods += boosted.neighbourhood_means(values[bands.overview(name, self.step)])
            sample_mean = np.nanmean(values[stored.sample_levels(name)])
            self.value_of_level[name] = np.nan_to_num(values, nan=sample_mean)
        rows, columns = np.indices(self.coarse_shape)
        self.surroundings = np.array([*neighbourhoods, rows, columns], np.float32)

    def densities(self, marks: pd.DataFrame) -> np.ndarray:
        coarse_place = self._coarse_place(marks["pixel"].to_numpy()).round().astype(int)
        coarse_pixel = np.ravel_multi_index(tuple(coarse_place), self.coarse_shape, mode="clip")
        fires = np.bincount(coarse_pixel, marks["weight"], np.prod(self.coarse_shape))
        return self._fire_densities.predictors(fires.reshape(self.coarse_shape))

    def _coarse_place(self, pixel: np.ndarray) -> np.ndarray:
        """The rows and the columns on the coarse grid, with fractions."""
        return np.array(self.stored.pixels.row_and_column(pixel)) / self.step

    def at_sample(self, rows: np.ndarray, densities: np.ndarray) -> np.ndarray:
        """Some of the sample's rows x predictors."""
        place = self._coarse_place(self.stored.sample_pixel[rows])
        columns = [
            ndimage.map_coordinates(image, place, order=1, mode="nearest") for image in (*densities, *self.surroundings)
        ]
        columns += [values[self.stored.sample_levels(name)[rows]] for name, values in self.value_of_level.items()]
        return np.column_stack(columns)

    def in_tile(self, tile: Window, coarse_images: np.ndarray) -> np.ndarray:
        """Predictors x pixels."""
        images = np.empty((len(coarse_images) + len(self.value_of_level), *tile.shape), np.float32)
        images[: len(coarse_images)] = enlarged(coarse_images, self.step, tile)
        factor_images = images[len(coarse_images) :]
        for image, (name, values) in zip(factor_images, self.value_of_level.items(), strict=True):
            values.take(self.bands.read(name, tile), out=image, mode="clip")
        return images.reshape(len(images), -1)


def _value_of_level(stored: StoredSusceptibility, name: str, cause: str) -> np.ndarray:
    factor = stored.factors[name]
    if not factor.is_categorical:
        return factor.values.astype(np.float32)
    counts = stored.counts(cause, name)
    rates = boosted.class_rates(counts.pixels, counts.with_fire)
    return factor.by_level(rates, no_data=np.nan).astype(np.float32)


def _draw_rows(
    stored: StoredSusceptibility,
    cause: str,
    fold_marks: pd.DataFrame,
    other_marks: pd.DataFrame,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the sample that one fold learns from, and which of them had one of its fires."""
    pixel = stored.sample_pixel
    has_fire = np.isin(pixel, fold_marks["pixel"])
    # Inside the other folds' burns the density peaks and nothing burns again, which says nothing of the land.
    in_other_burn = np.isin(pixel, other_marks["pixel"][other_marks["weight"] < 1])

    sampled_marks = fold_marks[np.isin(fold_marks["pixel"], pixel[stored.is_drawn_fire(cause)])]
    shuffled = sampled_marks.sample(frac=1, random_state=stored.seed % 2**32)
    is_taken = np.isin(pixel, shuffled.groupby("fire").head(MOST_PIXELS_A_FIRE)["pixel"])
    rows = random.permutation(np.flatnonzero(is_taken & ~in_other_burn))[:MOST_FIRE_ROWS_A_FOLD]

    quiet_rows = np.flatnonzero(stored.is_random_land("train") & ~has_fire & ~in_other_burn)
    if len(quiet_rows):
        rows = np.concatenate([rows, random.choice(quiet_rows, QUIET_ROWS_A_FIRE * len(rows))])
    return rows, has_fire[rows]


def _paint(
    model: boosted.BoostedModel, predictors: _Predictors, coarse_images: np.ndarray, band: str, tile: Window
) -> None:
    logit = model.logit(predictors.in_tile(tile, coarse_images)).reshape(tile.shape)
    levels = (logit / LOGIT_STEP + MIDDLE_LEVEL).round().clip(0, NO_DATA - 1).astype(np.uint8)
    levels[predictors.bands.land(tile) == NO_DATA] = NO_DATA
    predictors.bands.write(band, tile, levels)
