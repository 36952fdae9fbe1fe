"""Which pixels are land with fire records, and which of those are held out."""

import numpy as np
import shapely

from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.geography.grid import METRES_A_KM
from firemap.geography.painting import Painter
from firemap.geography.pixels import HELD_OUT, LEARNED_FROM, NO_DATA, UNRECORDED, Pixels, Window
from firemap.geography.projections import reprojected
from firemap.sources.reading import Sources

HELD_OUT_SHARE = 0.3  # as in Jaafari et al. (2019)
BLOCKS = 100  # by default, about so many cover the region


def is_recorded(land_levels: np.ndarray) -> np.ndarray:
    return (land_levels != NO_DATA) & (land_levels != UNRECORDED)


class StudyMask:
    """The region on the pixels, in square blocks."""

    def __init__(self, sources: Sources, settings: Susceptibility, pixels: Pixels, random: np.random.Generator) -> None:
        self.pixels = pixels
        crs = sources.land.grid.crs
        boundary = reprojected(sources.land.boundary, crs, pixels.crs)
        recorded = _recorded_part(sources)
        if recorded is None:
            recorded = boundary
            areas = {LEARNED_FROM: boundary}
        else:
            recorded = reprojected(recorded, crs, pixels.crs)
            areas = {UNRECORDED: boundary, LEARNED_FROM: recorded}  # the second is painted over the first
        self._painter = Painter(np.array(list(areas.values())), pixels)
        self._level_of_area = np.array(list(areas))

        self.recorded_pixels = recorded.area / pixels.size**2
        if settings.block_km:
            side = settings.block_km * METRES_A_KM / pixels.size
        else:
            side = np.sqrt(self.recorded_pixels / BLOCKS)
        self.block_side = max(1, round(side))  # pixels
        self.is_held_out = np.zeros(pixels.shape_at(self.block_side), bool)  # rows x columns of blocks
        if settings.split == "blocks":
            self._hold_out_blocks(recorded, random)

    def _hold_out_blocks(self, recorded: shapely.Geometry, random: np.random.Generator) -> None:
        """The same share of those whose centres are on recorded land, and of the rest."""
        middle_row, middle_column = self.block_side * (np.indices(self.is_held_out.shape) + 0.5) - 0.5
        is_inside = shapely.contains_xy(recorded, *self.pixels.centres(middle_row, middle_column))
        for in_group in (is_inside, ~is_inside):
            count = in_group.sum()
            self.is_held_out[in_group] = random.permutation(count) < round(HELD_OUT_SHARE * count)

    def block(self, pixel: np.ndarray) -> np.ndarray:
        row, column = self.pixels.row_and_column(pixel)
        return np.ravel_multi_index((row // self.block_side, column // self.block_side), self.is_held_out.shape)

    def read(self, window: Window) -> np.ndarray:
        """The levels of the band of land."""
        levels = np.nan_to_num(self._painter.paint(window, self._level_of_area), nan=NO_DATA).astype(np.uint8)
        if self.is_held_out.any():
            block_rows = (window.row + np.arange(window.rows)) // self.block_side
            block_columns = (window.column + np.arange(window.columns)) // self.block_side
            is_held_out = self.is_held_out[np.ix_(block_rows, block_columns)]
            levels[is_held_out & (levels == LEARNED_FROM)] = HELD_OUT
        return levels


def _recorded_part(sources: Sources) -> shapely.Geometry | None:
    """The land that the fire records cover. None if that is all of it."""
    land = sources.land
    # A zone whose records span under half of the others' would look safer than it is.
    days_known = sources.known[sources.calendar.is_train].sum(axis=0)
    has_short_record = days_known < days_known.max() / 2
    is_unrecorded = ~land.covered | has_short_record[land.zone]
    if not sources.study.region.coverage and not is_unrecorded.any():
        return None
    return land.coverage.difference(shapely.union_all(land.grid.squares[is_unrecorded]))
