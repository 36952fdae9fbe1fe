"""The part of the world that a study's maps can show, and how finely it is drawn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import shapely

from firemap.geography import mercator
from firemap.geography.grid import METRES_A_KM, Grid
from firemap.geography.layers import LINE, POLYGON, single_parts
from firemap.sources.drawing import to_degrees
from firemap.sources.region import Land
from firemap.world.sphere import Bounds

KM_A_DEGREE = 111.2
# How far the frame reaches from the region's middle, in lengths of the region. A window is wider than it is tall.
REACH_ACROSS = 2.6
REACH_UP = 1.6
NEAR_MARGIN = 0.25  # of the region's length
LEAST_MARGIN_KM = 40
WIDEST_MARGIN = 60  # degrees. Half a continent needs no map of the whole world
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
    usual_edge_km: float  # the median length of the boundary's straight pieces, as the study gives it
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
        furthest = length / 2 + WIDEST_MARGIN
        across = min(max(REACH_ACROSS * length, length + margin), furthest, 180)
        up = min(max(REACH_UP * length, length + margin), furthest)
        top_of_world = float(mercator.y_of(90))
        bottom = max(middle.y - up, -top_of_world)
        top = min(middle.y + up, top_of_world)
        whole = shapely.box(middle.x - across, bottom, middle.x + across, top)
        near = shapely.box(west - margin, south - margin, east + margin, north + margin).intersection(whole)
        edges_m = np.hypot(*np.diff(shapely.get_coordinates(land.boundary), axis=0).T)
        return cls(land.grid, boundary, float(np.median(edges_m)) / METRES_A_KM, length, float(km), near, whole)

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

    @cached_property
    def simple_boundary(self) -> shapely.MultiPolygon:
        return _valid(self.boundary.simplify(self.tolerance))

    def points(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return shapely.points(mercator.x_of(lon, self.whole.centroid.x), mercator.y_of(lat))

    def visible(self, shapes: shapely.MultiPolygon | shapely.MultiLineString) -> shapely.Geometry:
        """From WGS84, and simplified: a little near the region, and more beyond."""
        shapes = shapely.transform(shapes, lambda lon, lat: (lon, mercator.y_of(lat)), interleaved=False)
        dimension = POLYGON if isinstance(shapes, shapely.MultiPolygon) else LINE
        parts = parts_of(shapes, dimension)
        near = _simplified(parts[shapely.intersects(parts, self.near)], dimension, self.tolerance)
        far = _simplified(parts, dimension, self.length / FAR_TOLERANCES)
        near = only(near.intersection(self.near), dimension)
        return only(near.union(only(far.difference(self.near), dimension)), dimension)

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
    return _valid(shapely.transform(only(area, POLYGON).segmentize(longest_edge_m), project))


def parts_of(shapes: shapely.Geometry, dimension: int) -> np.ndarray:
    parts = single_parts(np.array([shapes]))
    return parts[(shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts)]


def only(shapes: shapely.Geometry, dimension: int) -> shapely.MultiPolygon | shapely.MultiLineString:
    """Its polygons or its lines. Cutting shapes may leave a mixture, which GEOS cannot always cut again."""
    kind = shapely.MultiPolygon if dimension == POLYGON else shapely.MultiLineString
    return kind(list(parts_of(shapes, dimension)))


def _simplified(parts: np.ndarray, dimension: int, tolerance: float) -> shapely.Geometry:
    """Without the islands and lakes that would be specks. A short line may be a link in a long one."""
    if dimension == LINE:
        return shapely.MultiLineString(list(shapely.simplify(parts, tolerance)))
    large_enough = parts[shapely.length(parts) > SHORTEST_SHAPE * tolerance]
    polygons = single_parts(shapely.simplify(large_enough, tolerance, preserve_topology=False))
    return _valid(shapely.MultiPolygon(list(polygons)))


def _valid(area: shapely.Geometry) -> shapely.MultiPolygon:
    return only(shapely.make_valid(area, method="structure", keep_collapsed=False), POLYGON)
