"""Which pixels had fire, and which fires are held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

from firemap.analyses.susceptibility.fitting.study_mask import HELD_OUT_SHARE, StudyMask
from firemap.analyses.susceptibility.results.stored import Split
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.geography.pixels import Pixels, tiles
from firemap.names import ALL
from firemap.sources.reading import Sources

FOLDS = 5  # of the training fires, for the boosted map
NO_FOLD = -1


@dataclass(frozen=True)
class Inventory:
    """A mark is one fire in one pixel. Its `weight` is its share of that fire."""

    marks: pd.DataFrame  # by rising `pixel`, with `fire`, `cause`, `season`, `train`, `fold` and `weight`

    def marks_of(self, cause: str, split: Split) -> pd.DataFrame:
        is_wanted = self.marks["train"] == (split == "train")
        if cause != ALL:
            is_wanted &= self.marks["cause"] == cause
        return self.marks[is_wanted]

    def burnt_pixels(self, cause: str, split: Split) -> np.ndarray:
        return self.marks_of(cause, split)["pixel"].unique()

    def fire_count(self, split: Split) -> int:
        return self.marks_of(ALL, split)["fire"].nunique()


def mark_fires(
    sources: Sources, settings: Susceptibility, mask: StudyMask, random: np.random.Generator
) -> pd.DataFrame:
    """The marks of an `Inventory`, on recorded land or not."""
    fires = sources.fires
    day = fires["day"].to_numpy()
    fire, pixel = _fires_and_pixels(sources, mask.pixels)
    if settings.split == "blocks":
        is_train = ~mask.is_held_out.ravel()[mask.block(pixel)]
        # A burn that crosses between the two sides counts only on that which has most of it.
        is_mostly_train = np.bincount(fire, is_train) >= np.bincount(fire) / 2
        is_kept = is_train == is_mostly_train[fire]
        fire = fire[is_kept]
        pixel = pixel[is_kept]
        is_train = is_train[is_kept]
    elif settings.split == "random":
        is_held_out = random.permutation(len(fires)) < round(HELD_OUT_SHARE * len(fires))
        is_train = ~is_held_out[fire]
    else:
        is_train = sources.calendar.is_train[day[fire]]

    marks = pd.DataFrame(
        {
            "pixel": pixel,
            "fire": fire,
            "train": is_train,
            "fold": _deal_folds(fire, is_train, random),
            "weight": 1 / np.bincount(fire)[fire],
            "season": sources.calendar.season[day[fire]].astype(np.int16),
            "cause": pd.Categorical(fires["cause"])[fire],
        }
    )
    return marks.sort_values("pixel", kind="stable", ignore_index=True)


def _fires_and_pixels(sources: Sources, pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """Of each mark. A point marks its pixel. A burn marks those whose centres it covers, and at least one."""
    to_metres = Transformer.from_crs(4326, pixels.crs, always_xy=True).transform
    x, y = to_metres(sources.fires["lon"].to_numpy(), sources.fires["lat"].to_numpy())
    pixel_of_point = pixels.locate(np.atleast_1d(x), np.atleast_1d(y))
    counts_as_point = pixel_of_point >= 0

    burn_fires = []
    burn_pixels = []
    for fire, outline in sources.burns.items():
        covered = _covered_pixels(shapely.transform(outline, to_metres, interleaved=False), pixels)
        if len(covered):
            counts_as_point[fire] = False
            burn_fires.append(np.full(len(covered), fire))
            burn_pixels.append(covered)
    points = np.flatnonzero(counts_as_point)
    return np.concatenate([points, *burn_fires]), np.concatenate([pixel_of_point[points], *burn_pixels])


def _covered_pixels(outline: shapely.Geometry, pixels: Pixels) -> np.ndarray:
    west, south, east, north = outline.bounds
    top = max(int((pixels.north - north) / pixels.size), 0)
    left = max(int((west - pixels.west) / pixels.size), 0)
    bottom = min(int((pixels.north - south) / pixels.size) + 1, pixels.rows)
    right = min(int((east - pixels.west) / pixels.size) + 1, pixels.columns)
    shapely.prepare(outline)
    covered = [np.empty(0, int)]
    for tile in tiles(bottom - top, right - left):
        row_in_tile, column_in_tile = np.indices(tile.shape)
        row = top + tile.row + row_in_tile
        column = left + tile.column + column_in_tile
        is_covered = shapely.contains_xy(outline, *pixels.centres(row, column))
        covered.append((row * pixels.columns + column)[is_covered])
    return np.concatenate(covered)


def _deal_folds(fire: np.ndarray, is_train: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each mark's fold. They are dealt among the training fires alone, so that no other fire can move them."""
    training_fires, position = np.unique(fire[is_train], return_inverse=True)
    fold_of_fire = random.permutation(len(training_fires)) % FOLDS
    fold = np.full(len(fire), NO_FOLD)
    fold[is_train] = fold_of_fire[position]
    return fold
