"""Which pixels are land, which had fire, and which of both are held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

from firemap.analyses.susceptibility.fitting.factors import Painter
from firemap.analyses.susceptibility.models.boosted import FOLDS
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.geography.layers import moved
from firemap.geography.pixels import HELD_OUT, LEARNED_FROM, NO_DATA, UNRECORDED, Pixels, Window, tiles
from firemap.names import ALL
from firemap.sources.reading import Sources

HELD_OUT_SHARE = 0.3
BLOCKS = 100  # about so many cover the region


class StudyMask:
    """The region on the pixels, in square blocks."""

    def __init__(self, sources: Sources, spec: Susceptibility, pixels: Pixels, random: np.random.Generator) -> None:
        land, self.pixels = sources.land, pixels
        # A zone whose records span under half of the others' would look safer than it is.
        days_known = sources.known[sources.calendar.is_train].sum(axis=0)
        unrecorded = ~land.covered | (days_known < days_known.max() / 2)[land.zone]
        recorded = None
        if sources.study.region.coverage or unrecorded.any():
            recorded = land.coverage.difference(shapely.union_all(land.grid.squares[unrecorded]))
        areas = [moved(area, land.grid.crs, pixels.crs) for area in (land.boundary, recorded) if area is not None]
        self.painter, self.kinds = Painter(np.array(areas), pixels), np.array([UNRECORDED, LEARNED_FROM][-len(areas) :])
        self.count = areas[-1].area / pixels.size**2
        self.side = max(1, round(spec.block_km * 1000 / pixels.size if spec.block_km else np.sqrt(self.count / BLOCKS)))
        self.held_out = np.zeros(pixels.shape_at(self.side), bool)
        if spec.split == "blocks":
            centres = pixels.centres(*(self.side * (at + 0.5) - 0.5 for at in np.indices(self.held_out.shape)))
            inside = shapely.contains_xy(areas[-1], *centres)
            for group in (inside, ~inside):
                self.held_out[group] = random.permutation(group.sum()) < round(HELD_OUT_SHARE * group.sum())

    def block(self, pixel: np.ndarray) -> np.ndarray:
        return np.ravel_multi_index(
            [at // self.side for at in np.divmod(pixel, self.pixels.columns)], self.held_out.shape
        )

    def read(self, window: Window) -> np.ndarray:
        kind = np.nan_to_num(self.painter.paint(window, self.kinds), nan=NO_DATA).astype(np.uint8)
        if self.held_out.any():
            held_out = self.held_out[np.ix_(*(np.arange(own.start, own.stop) // self.side for own in window.slices))]
            kind[held_out & (kind == LEARNED_FROM)] = HELD_OUT
        return kind


@dataclass(frozen=True)
class Inventory:
    marks: pd.DataFrame  # a row per fire and pixel, by rising pixel: fire, cause, season, train, fold, weight

    def of(self, cause: str, train: bool) -> pd.DataFrame:
        return self.marks[(self.marks["train"] == train) & ((self.marks["cause"] == cause) | (cause == ALL))]

    def pixels(self, cause: str, train: bool) -> np.ndarray:
        return self.of(cause, train)["pixel"].unique()


def mark_fires(sources: Sources, spec: Susceptibility, ground: StudyMask, random: np.random.Generator) -> pd.DataFrame:
    """A point marks its pixel. A burn marks those whose centres it covers, and at least one."""
    fires, pixels = sources.fires, ground.pixels
    to_metres = Transformer.from_crs(4326, pixels.crs, always_xy=True).transform
    own = pixels.locate(*map(np.atleast_1d, to_metres(fires["lon"].to_numpy(), fires["lat"].to_numpy())))
    marked = [(np.arange(len(fires)), own)]
    for number, outline in sources.burns.items():
        covered = _covered(shapely.transform(outline, to_metres, interleaved=False), pixels)
        if len(covered):
            own[number] = -1
            marked.append((np.full(len(covered), number), covered))
    fire, pixel = map(np.concatenate, zip(*marked, strict=True))
    fire, pixel = fire[pixel >= 0], pixel[pixel >= 0]
    if spec.split == "blocks":
        train = ~ground.held_out.ravel()[ground.block(pixel)]
        # A burn that crosses between the two sides counts only on that which has most of it.
        whole = train == (np.bincount(fire, train)[fire] >= np.bincount(fire)[fire] / 2)
        fire, pixel, train = fire[whole], pixel[whole], train[whole]
    elif spec.split == "random":
        train = (random.permutation(len(fires)) >= round(HELD_OUT_SHARE * len(fires)))[fire]
    else:
        train = sources.calendar.is_train[fires["day"].to_numpy()][fire]
    # Folds are dealt among the training fires alone, so that no other fire can move them.
    order = np.unique(fire[train], return_inverse=True)
    fold = np.full(len(fire), -1)
    fold[train] = (random.permutation(len(order[0])) % FOLDS)[order[1]]
    marks = pd.DataFrame(
        {"pixel": pixel, "fire": fire, "train": train, "fold": fold, "weight": 1 / np.bincount(fire)[fire]}
    )
    marks["season"] = sources.calendar.season[fires["day"].to_numpy()][fire].astype(np.int16)
    return marks.assign(cause=pd.Categorical(fires["cause"])[fire]).sort_values(
        "pixel", kind="stable", ignore_index=True
    )


def _covered(outline: shapely.Geometry, pixels: Pixels) -> np.ndarray:
    west, south, east, north = outline.bounds
    top, left = max(int((pixels.north - north) / pixels.size), 0), max(int((west - pixels.west) / pixels.size), 0)
    bottom = min(int((pixels.north - south) / pixels.size) + 1, pixels.rows)
    right = min(int((east - pixels.west) / pixels.size) + 1, pixels.columns)
    found = [np.empty(0, int)]
    shapely.prepare(outline)
    for window in tiles(bottom - top, right - left):
        row, column = (
            at.ravel() + start
            for at, start in zip(np.indices(window.shape), (top + window.row, left + window.column), strict=True)
        )
        found.append((row * pixels.columns + column)[shapely.contains_xy(outline, *pixels.centres(row, column))])
    return np.concatenate(found)
