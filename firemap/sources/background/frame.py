"""The part of the world that a study's maps can show, and how finely it is drawn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from firemap.geography import mercator
from firemap.geography.grid import Grid
from firemap.geography.layers import POLYGON, single_parts
from firemap.sources.drawing import to_degrees
from firemap.sources.region import Land
from firemap.world.sphere import Bounds

KM_A_DEGREE = 111.2
# How far the frame reaches from the region's middle, in lengths of the region. A window is wider than it is tall.
REACH_ACROSS = 2.6
REACH_UP = 1.6
NEAR_MARGIN = 0.25  # of the region's length
LEAST_MARGIN_KM = 40
NEAR_TOLERANCES = 4000  # in the region's length. A map is about 500 pixels tall, and is zoomed into
FAR_TOLERANCES = 400
STEPS_A_TOLERANCE = 2  # stored positions are whole numbers of steps
SHORTEST_SHAPE = 8  # tolerances
STRAIGHT_EDGES = 100  # in the region's length; a longer edge would bend visibly

Path = list[int]  # x and y of the first point, and then the change in each to every next one


@dataclass(frozen=True)
class Frame:
    """Shapes and lengths are in the degrees of `mercator`."""

    grid: Grid
    boundary: shapely.Geometry
    length: float  # the region's longer side
    km: float  # the length of a kilometre in the region's middle
    near: shapely.Polygon  # drawn in detail
    whole: shapely.Polygon

    @classmethod
    def around(cls, land: Land) -> Self:
        boundary = from_metres(land.grid, land.boundary)
        west, south, east, north = boundary.bounds
        middle = boundary.envelope.centroid
        length = max(east - west, north - south)
        km = 1 / (KM_A_DEGREE * np.cos(np.radians(mercator.latitude_of(middle.y))))
        margin = max(NEAR_MARGIN * length, LEAST_MARGIN_KM * km)
        across = min(max(REACH_ACROSS * length, length + margin), 180)
        up = max(REACH_UP * length, length + margin)
        top_of_world = float(mercator.y_of(90))
        bottom = max(middle.y - up, -top_of_world)
        top = min(middle.y + up, top_of_world)
        whole = shapely.box(middle.x - across, bottom, middle.x + across, top)
        near = shapely.box(west - margin, south - margin, east + margin, north + margin).intersection(whole)
        return cls(land.grid, boundary, length, float(km), near, whole)

    @property
    def degrees(self) -> Bounds:
        west, south, east, north = self.whole.bounds
        return west, float(mercator.latitude_of(south)), east, float(mercator.latitude_of(north))

    @property
    def tolerance(self) -> float:
        return self.length / NEAR_TOLERANCES

    @property
    def step(self) -> float:
        return self.tolerance / STEPS_A_TOLERANCE

    def points(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return shapely.points(mercator.x_of(lon, self.whole.centroid.x), mercator.y_of(lat))

    def visible(self, shapes: shapely.Geometry) -> shapely.Geometry:
        """From WGS84, and simplified: a little near the region, and more beyond."""
        shapes = shapely.transform(shapes, lambda lon, lat: (lon, mercator.y_of(lat)), interleaved=False)
        parts = single_parts(np.array([shapes]))
        near = _simplified(parts[shapely.intersects(parts, self.near)], self.tolerance)
        far = _simplified(parts, self.length / FAR_TOLERANCES)
        return shapely.union(near.intersection(self.near), far.difference(self.near))

    def paths(self, shapes: shapely.Geometry, dimension: int) -> list[Path]:
        """Of its lines, or of its polygons' rings."""
        parts = parts_of(shapes, dimension)
        lines = shapely.get_rings(parts) if dimension == POLYGON else parts
        paths = []
        for line in lines:
            steps = np.round(shapely.get_coordinates(line) / self.step).astype(int)
            paths.append(np.diff(steps, axis=0, prepend=0).ravel().tolist())
        return paths


def from_metres(grid: Grid, area: shapely.Geometry) -> shapely.Geometry:
    """An area in the grid's CRS, as the map has it."""

    def project(points: np.ndarray) -> np.ndarray:
        lat, lon = to_degrees(grid, points).T
        return np.column_stack([lon, mercator.y_of(lat)])

    longest_edge_m = max(grid.mask.shape) * grid.size / STRAIGHT_EDGES
    projected = shapely.transform(area.segmentize(longest_edge_m), project)
    return shapely.make_valid(projected, method="structure", keep_collapsed=False)


def parts_of(shapes: shapely.Geometry, dimension: int) -> np.ndarray:
    parts = single_parts(np.array([shapes]))
    return parts[(shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts)]


def _simplified(parts: np.ndarray, tolerance: float) -> shapely.Geometry:
    """Without the islands and lakes that would be specks. A short line may be a link in a long one."""
    if not len(parts):
        return shapely.Polygon()
    if shapely.get_dimensions(parts[0]) != POLYGON:
        return shapely.multilinestrings(shapely.simplify(parts, tolerance))
    large_enough = parts[shapely.length(parts) > SHORTEST_SHAPE * tolerance]
    polygons = single_parts(shapely.simplify(large_enough, tolerance, preserve_topology=False))
    return shapely.make_valid(shapely.MultiPolygon(list(polygons)), method="structure", keep_collapsed=False)
