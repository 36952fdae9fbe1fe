"""Where things lie in the printed map: x runs right and y down, from its north-west corner."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from pyproj import Transformer

from firemap.exports import gis
from firemap.geography import mercator
from firemap.store.results import Results

LONGER_SIDE = 1000  # in the drawing's units, as are the sizes below
BEYOND_THE_EDGE = 10  # shapes are cut off here, so that the cut is not seen
FINEST_DETAIL = 0.6
MARGIN = 0.05  # of the region's longer side
# Of the width over the height, when there is sea and land to fill the room around the region.
NARROWEST = 0.93
WIDEST = 1.4
FEWEST_RING_POINTS = 4

Projection = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]  # of lon and lat


class Page:
    """A study with a background is drawn in Mercator, as on the screen, and any other in its own projection."""

    def __init__(self, results: Results, background: dict[str, Any] | None, shape: float | None = None) -> None:
        """`shape` is the width over the height that is wanted, where there is sea and land to fill it with."""
        squares = gis.squares(results)
        self._project: Projection = Transformer.from_crs("EPSG:4326", squares.crs, always_xy=True).transform
        corners = shapely.get_coordinates(squares.to_numpy()).round(3)  # so that neighbours share theirs exactly
        if background:
            self._step = background["step"]
            middle = self._step * (background["frame"][0] + background["frame"][2]) / 2
            self._project = lambda lon, lat: (mercator.x_of(lon, middle), mercator.y_of(lat))
            to_degrees = Transformer.from_crs(squares.crs, "EPSG:4326", always_xy=True).transform
            corners = np.column_stack(self._project(*to_degrees(*corners.T)))

        size = np.ptp(corners, axis=0)
        centre = corners.min(axis=0) + size / 2
        if background and background["shapes"]:
            across, up = size + 2 * MARGIN * size.max()
            shape = float(np.clip(shape or across / up, NARROWEST, WIDEST))
            size = np.array([max(across, shape * up), max(up, across / shape)])
        self._north_west = centre + size * [-0.5, 0.5]
        self._scale = LONGER_SIDE / size.max()
        self.width, self.height = size * self._scale
        cell_corners = self._on_page(corners).reshape(len(squares), -1, 2)[:, :4]
        self.middles = cell_corners.mean(axis=1)
        self._cells = shapely.polygons(cell_corners)
        self.region_bounds = shapely.total_bounds(self._cells)
        # Of the middling cell, since Mercator's scale grows towards the poles.
        self.length_of_a_km = float(np.sqrt(np.median(shapely.area(self._cells)))) / results.study["region"]["cell_km"]

    def place(self, points: list | np.ndarray) -> np.ndarray:
        """From rows of (lat, lon) to rows of (x, y)."""
        lat, lon = np.reshape(points, (-1, 2)).T
        return self._on_page(np.column_stack(self._project(lon, lat)))

    def place_steps(self, steps: np.ndarray) -> np.ndarray:
        """From rows of the background's stored positions."""
        return self._on_page(steps * self._step)

    def length_of_steps(self, steps: np.ndarray) -> np.ndarray:
        return steps * self._step * self._scale

    def _on_page(self, projected: np.ndarray) -> np.ndarray:
        return (projected - self._north_west) * [self._scale, -self._scale]

    def area_of(self, is_within: np.ndarray) -> shapely.Geometry:
        """Some of the cells, joined."""
        return shapely.coverage_union_all(self._cells[is_within])

    def cells_path(self, is_drawn: np.ndarray, decimals: int) -> str:
        """SVG's steps around some of the cells."""
        rings = shapely.get_rings(shapely.get_parts(self.area_of(is_drawn)))
        return "".join(f"{_polyline(shapely.get_coordinates(ring), decimals)}z" for ring in rings)

    def lines_path(self, shapes: list, detail: float = FINEST_DETAIL) -> str:
        """SVG's steps for the study's own lines, or for the edges of its polygons."""
        lines = [shapely.LineString(self.place(line)) for line in _lines(shapes) if len(line) > 1]
        simplified = [line.simplify(detail) for line in lines if line.length > detail]
        return "".join(_polyline(shapely.get_coordinates(line)) for line in simplified)

    def background_path(self, paths: list[list[int]], is_area: bool) -> str:
        """SVG's steps for as much of the background's stored paths as is on the page."""
        page = shapely.box(0, 0, self.width, self.height).buffer(BEYOND_THE_EDGE, join_style="mitre")
        lines = [self.place_steps(np.reshape(path, (-1, 2)).cumsum(axis=0)) for path in paths]
        if is_area:
            rings = np.array([shapely.Polygon(line) for line in lines if len(line) >= FEWEST_RING_POINTS], object)
            shapes = shapely.make_valid(rings[shapely.intersects(page, shapely.envelope(rings))], method="structure")
        else:
            shapes = np.array([shapely.LineString(line) for line in lines], object)
        parts = shapely.get_parts(shapely.simplify(shapely.intersection(shapes, page), FINEST_DETAIL))
        parts = parts[shapely.length(parts) > FINEST_DETAIL]
        outlines = shapely.get_rings(parts) if is_area else parts
        return "".join(_polyline(shapely.get_coordinates(outline)) for outline in outlines)


def _polyline(points: np.ndarray, decimals: int = 0) -> str:
    return "M" + " ".join(f"{x:.{decimals}f},{y:.{decimals}f}" for x, y in points.tolist())


def _lines(nested: list) -> list[list]:
    """The lists of points in lines or in polygons' rings, however deep they lie."""
    if not nested:
        return []
    is_list_of_points = not isinstance(nested[0][0], list)
    if is_list_of_points:
        return [nested]
    return [line for part in nested for line in _lines(part)]
