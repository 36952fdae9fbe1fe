"""The distance from each pixel to the nearest of some shapes."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from firemap.geography.grid import METRES_A_KM
from firemap.geography.layers import POLYGON, single_parts
from firemap.geography.painting import Painter, enlarged
from firemap.geography.pixels import Pixels, Window

EXACT_UP_TO = 1_000_000  # pixels; on larger grids, far distances are interpolated
FAR_STEP = 8  # pixels between those that they are interpolated from
NEAR = 32  # pixels
POINTS_A_PIXEL = 3  # along an outline near the grid


class Distances:
    """To the nearest shape, inside the region or beyond it; 0 within a polygon."""

    def __init__(self, shapes: np.ndarray, pixels: Pixels) -> None:
        self.pixels = pixels
        parts = single_parts(shapes)
        is_polygon = shapely.get_dimensions(parts) == POLYGON
        self.polygons = Painter(parts[is_polygon], pixels)

        outlines = np.concatenate([parts[~is_polygon], shapely.get_rings(parts[is_polygon])])
        frame = shapely.box(*pixels.bounds(pixels.whole))
        # No pixel's nearest shape lies farther out than this, so a world-wide file costs little.
        reach = shapely.distance(outlines, frame).min() + frame.length / 2
        near_points = _points_along(outlines, frame.buffer(NEAR * pixels.size), pixels.size / POINTS_A_PIXEL)
        far_points = _points_along(outlines, frame.buffer(reach), FAR_STEP * pixels.size)
        self.tree = KDTree(np.concatenate([near_points, far_points]), leafsize=32, balanced_tree=False)

    def km(self, window: Window) -> np.ndarray:
        step = FAR_STEP if self.pixels.rows * self.pixels.columns > EXACT_UP_TO else 1
        rows = window.row + np.arange(0, window.rows + step - 1, step)
        columns = window.column + np.arange(0, window.columns + step - 1, step)
        metres = self._metres(rows[:, None], columns).astype(np.float32)
        if step > 1:
            metres = enlarged(metres, step, Window(0, 0, *window.shape))
            row, column = np.nonzero(metres < NEAR * self.pixels.size)
            metres[row, column] = self._metres(window.row + row, window.column + column)
        is_inside = self.polygons.paint(window) == 1
        return np.where(is_inside, np.float32(0), metres / METRES_A_KM)

    def _metres(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        x, y = np.broadcast_arrays(*self.pixels.centres(row, column))
        metres, _ = self.tree.query(np.stack([x, y], axis=-1))
        return metres


def _points_along(outlines: np.ndarray, area: shapely.Geometry, spacing_m: float) -> np.ndarray:
    """Within the area's bounds."""
    clipped = shapely.clip_by_rect(outlines, *area.bounds)
    return shapely.get_coordinates(shapely.segmentize(clipped, spacing_m))
