"""Land, lakes, rivers and borders, true to about 1 km, and how far a position is out at sea."""

from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from shapely.affinity import translate

from firemap.world import gshhg
from firemap.world.sphere import Bounds, in_space, over_the_surface, positions, windows

LINE = 1  # a shape's dimension
POLYGON = 2
TILE_DEGREES = 10  # positions are tested against the land of their tile, which is far quicker than against a continent
LONGEST_STRETCH_DEGREES = 0.04  # of coast
NEAR_COAST_KM = 30  # further out, only one stretch is tried
STRETCHES_TRIED = 4
FAR_TOLERANCE = 0.01  # of the distance


def land(bounds: Bounds) -> shapely.MultiPolygon:
    """Without lakes, but with the islands in them."""
    return _as_polygons(shapely.difference(_enclosed(gshhg.SEA_COAST, bounds), lakes(bounds)))


def land_and_lakes(bounds: Bounds) -> shapely.MultiPolygon:
    """All that is not sea."""
    return _enclosed(gshhg.SEA_COAST, bounds)


def lakes(bounds: Bounds) -> shapely.MultiPolygon:
    """With the widest rivers and the Caspian Sea, and without their islands."""
    islands = _enclosed(gshhg.ISLAND_IN_LAKE, bounds)
    return _as_polygons(shapely.difference(_enclosed(gshhg.LAKE_SHORE, bounds), islands))


def rivers(bounds: Bounds) -> shapely.MultiLineString:
    return _lines("rivers", bounds)


def borders(bounds: Bounds) -> shapely.MultiLineString:
    """Between countries."""
    return _lines("countries", bounds)


def state_borders(bounds: Bounds) -> shapely.MultiLineString:
    """Between states or provinces. GSHHG has those of the Americas and of Australia."""
    return _lines("states", bounds)


def km_offshore(lon: ArrayLike, lat: ArrayLike) -> np.ndarray:
    """To the nearest sea coast: 0 on land and on lakes, and NaN for what is no position on Earth.

    >>> km_offshore([-3.7, -10.0], [40.4, 38.78]).round(-1)
    array([ 0., 40.])
    """
    lon, lat, is_on_earth = positions(lon, lat)
    km = np.where(is_on_earth, 0.0, np.nan)
    known = np.flatnonzero(is_on_earth)
    at_sea = known[~_is_ashore(lon[known], lat[known])]
    if len(at_sea):
        km[at_sea] = _km_to_coast(in_space(lon[at_sea], lat[at_sea]))
    return km


def _lines(name: str, bounds: Bounds) -> shapely.MultiLineString:
    return shapely.MultiLineString(list(_clipped(gshhg.lines(name), bounds, LINE)))


def _enclosed(levels: tuple[int, ...], bounds: Bounds) -> shapely.MultiPolygon:
    polygons = _as_polygons(_clipped(gshhg.polygons(levels), bounds, POLYGON))
    if polygons.is_valid:
        return polygons
    # Neighbours overlap, or are the halves of one shape at the date line.
    return _as_polygons(shapely.make_valid(polygons, method="structure"))


def _clipped(shapes: shapely.STRtree, bounds: Bounds, dimension: int) -> np.ndarray:
    """The valid single lines or polygons that are left of the shapes within the bounds."""
    pieces = []
    for window, shift in windows(bounds):
        box = shapely.box(*window)
        near = shapes.geometries[np.sort(shapes.query(box))]
        near = shapely.make_valid(near, method="structure", keep_collapsed=False)
        crosses_edge = ~shapely.covers(box, shapely.envelope(near))
        near[crosses_edge] = shapely.intersection(near[crosses_edge], box)
        pieces.append(translate(shapely.geometrycollections(near), shift) if len(near) else None)
    return _parts(np.array(pieces), dimension)


def _parts(shapes: shapely.Geometry | np.ndarray, dimension: int) -> np.ndarray:
    parts = shapely.get_parts(shapes)
    while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts = shapely.get_parts(parts)
    return parts[(shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts)]


def _as_polygons(shapes: shapely.Geometry | np.ndarray) -> shapely.MultiPolygon:
    parts = _parts(shapes, POLYGON)
    return shapely.multipolygons(parts) if len(parts) else shapely.MultiPolygon()


def _is_ashore(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    is_ashore = np.zeros(len(lon), bool)
    if not len(lon):
        return is_ashore
    west = np.floor(lon / TILE_DEGREES) * TILE_DEGREES
    south = np.floor(lat / TILE_DEGREES) * TILE_DEGREES
    tile = south * 360 + west
    by_tile = np.argsort(tile)
    for in_tile in np.split(by_tile, np.flatnonzero(np.diff(tile[by_tile])) + 1):
        ashore = _tile_of_land(west[in_tile[0]], south[in_tile[0]])
        is_ashore[in_tile] = shapely.intersects_xy(ashore, lon[in_tile], lat[in_tile])
    return is_ashore


@cache
def _tile_of_land(west: float, south: float) -> shapely.MultiPolygon:
    """With its lakes. It may be invalid, which does not matter to a test of points."""
    tile = (west - 0.1, south - 0.1, west + TILE_DEGREES + 0.1, south + TILE_DEGREES + 0.1)
    coasts = gshhg.polygons(gshhg.SEA_COAST)
    near = coasts.geometries[coasts.query(shapely.box(*tile))]
    ashore = _as_polygons(shapely.clip_by_rect(near, *tile))
    shapely.prepare(ashore)
    return ashore


class _Coast(NamedTuple):
    """Short straight stretches, in km from the Earth's centre."""

    starts: np.ndarray
    ends: np.ndarray
    middles: KDTree


@cache
def _coast() -> _Coast:
    rings = shapely.get_exterior_ring(gshhg.polygons(gshhg.SEA_COAST).geometries)
    rings = shapely.segmentize(rings, LONGEST_STRETCH_DEGREES)
    degrees, ring_of_vertex = shapely.get_coordinates(rings, return_index=True)
    vertices = in_space(*degrees.T)
    on_one_ring = ring_of_vertex[:-1] == ring_of_vertex[1:]
    starts = vertices[:-1][on_one_ring]
    ends = vertices[1:][on_one_ring]
    return _Coast(starts, ends, KDTree((starts + ends) / 2, leafsize=32, balanced_tree=False, compact_nodes=False))


def _km_to_coast(points: np.ndarray) -> np.ndarray:
    coast = _coast()
    _, nearest = coast.middles.query(points, eps=FAR_TOLERANCE)
    km = _km_to_stretch(points, coast.starts[nearest], coast.ends[nearest])
    near = np.flatnonzero(km < NEAR_COAST_KM)
    _, stretches = coast.middles.query(points[near], k=STRETCHES_TRIED)
    for stretch in stretches.T:
        km[near] = np.minimum(km[near], _km_to_stretch(points[near], coast.starts[stretch], coast.ends[stretch]))
    return over_the_surface(km)


def _km_to_stretch(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    along = ends - starts
    squared_length = np.maximum(np.vecdot(along, along), np.finfo(float).eps)
    share = (np.vecdot(points - starts, along) / squared_length).clip(0, 1)
    return np.linalg.norm(points - (starts + share[:, None] * along), axis=1)
