"""The district's terrain, lakes, vegetation, towns, roads and zones, in metres from its centre."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS
from rasterio.features import shapes
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

PROJECTION = CRS("+proj=laea +lon_0=-105 +lat_0=56 +datum=WGS84 +units=m")
PIXEL_M = 1000
PIXELS = 300  # along each side of a raster
TRANSFORM = Affine(PIXEL_M, 0, -PIXELS * PIXEL_M / 2, 0, -PIXEL_M, PIXELS * PIXEL_M / 2)
HALF_WIDTH_M = 128e3
HALF_HEIGHT_M = 88e3
USUAL_ELEVATION_M = 620
SMALLEST_LAKE_M2 = 12e6
# No lake lies so near.
ROAD_VERGE_M = 1200
TOWN_RADIUS_M = 3000

# In km east and north of the centre.
TOWNS = {
    "Alder Crossing": (-62, -52),
    "Port Merganser": (8, -62),
    "Tamarack": (74, -38),
    "Flint Ridge": (-84, 8),
    "Halfway": (-14, -8),
    "Kettle Falls Mill": (52, 26),
    "North Landing": (-28, 58),
}
# Each zone is the land that is nearest to its seat.
ZONES = {
    "Alder": (-70, -40),
    "Merganser": (10, -45),
    "Tamarack": (80, -5),
    "Highlands": (-60, 40),
    "North Lakes": (25, 50),
}


class Cover(IntEnum):
    WATER = 1
    GRASS = 2
    ASPEN = 3
    SPRUCE = 4
    MUSKEG = 5


@dataclass(frozen=True)
class Land:
    boundary: shapely.Polygon
    zones: list[shapely.Geometry]
    towns: np.ndarray  # towns x (x, y)
    roads: list[shapely.LineString]
    lakes: list[shapely.Geometry]
    elevation: np.ndarray  # a raster, in metres
    cover: np.ndarray  # a raster of `Cover`


def pixel_of(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    row = (PIXELS / 2 - y / PIXEL_M).astype(int)
    column = (PIXELS / 2 + x / PIXEL_M).astype(int)
    return row, column


def smooth_noise(random: np.random.Generator, *scales_km: float) -> np.ndarray:
    """A random raster with unit spread, in which each finer scale counts half as much."""
    surface = np.zeros((PIXELS, PIXELS))
    for number, scale_km in enumerate(scales_km):
        layer = ndimage.gaussian_filter(random.normal(size=surface.shape), scale_km, mode="wrap")
        surface += layer / layer.std() / 2**number
    return (surface - surface.mean()) / surface.std()


def make_land(random: np.random.Generator) -> Land:
    boundary = _boundary(random)
    towns = np.array(list(TOWNS.values())) * 1000.0
    north, east = np.mgrid[1 : -1 : PIXELS * 1j, -1 : 1 : PIXELS * 1j]  # from -1 to 1 across the rasters

    highlands = 330 * np.exp(-((east + 0.45) ** 2 + (north - 0.3) ** 2) / 0.09)
    elevation = USUAL_ELEVATION_M + 90 * smooth_noise(random, 20, 7, 2.5) + highlands
    rise_m = elevation - USUAL_ELEVATION_M
    roads = _roads(random, towns)

    wetness = smooth_noise(random, 5, 2) - rise_m / 200 + 0.4 * north
    settled = shapely.union_all(
        [*shapely.buffer(roads, ROAD_VERGE_M), *shapely.buffer(shapely.points(towns), TOWN_RADIUS_M)]
    )
    is_settled = shapely.contains_xy(settled, east * PIXELS * PIXEL_M / 2, north * PIXELS * PIXEL_M / 2)
    is_water = (wetness > 1.75) & ~is_settled

    coldness = north + 0.3 * smooth_noise(random, 9, 3) + rise_m / 900
    where = {
        Cover.WATER: is_water,
        Cover.MUSKEG: wetness > 1,
        Cover.GRASS: coldness < -0.45,
        Cover.ASPEN: coldness < -0.05,
    }
    cover = np.select(list(where.values()), list(where), default=Cover.SPRUCE)
    return Land(
        boundary=boundary,
        zones=_zones(boundary),
        towns=towns,
        roads=roads,
        lakes=[lake for lake in _lakes(is_water) if lake.intersects(boundary)],
        elevation=elevation.round().astype("int16"),
        cover=cover.astype("uint8"),
    )


def _boundary(random: np.random.Generator) -> shapely.Polygon:
    """An ellipse with a ragged edge."""
    angle = np.linspace(0, 2 * np.pi, 240, endpoint=False)
    ripples = [0.1 / waves * np.sin(waves * angle + random.uniform(0, 2 * np.pi)) for waves in range(3, 16)]
    radius = 1 + sum(ripples)
    x = HALF_WIDTH_M * radius * np.cos(angle)
    y = HALF_HEIGHT_M * radius * np.sin(angle)
    return shapely.Polygon(np.column_stack([x, y]))


def _zones(boundary: shapely.Polygon) -> list[shapely.Geometry]:
    seats = shapely.multipoints(np.array(list(ZONES.values())) * 1000)
    nearest_land = shapely.get_parts(shapely.voronoi_polygons(seats, extend_to=boundary, ordered=True))
    return list(shapely.intersection(nearest_land, boundary))


def _lakes(is_water: np.ndarray) -> list[shapely.Geometry]:
    lakes = []
    for geometry, _ in shapes(is_water.astype("uint8"), is_water, transform=TRANSFORM):
        outline = shapely.geometry.shape(geometry)
        if outline.area > SMALLEST_LAKE_M2:
            # Shrinking and growing again rounds off the pixels' corners.
            lakes.append(outline.simplify(700).buffer(-600).buffer(900).simplify(100))
    return lakes


def _roads(random: np.random.Generator, towns: np.ndarray) -> list[shapely.LineString]:
    """The shortest highways that join all towns, one through the southern three, and a forestry road out of each."""
    shortest_links = zip(*minimum_spanning_tree(cdist(towns, towns)).nonzero(), strict=True)
    southern_links = pairwise(range(3))
    highways = dict.fromkeys([*shortest_links, *southern_links])
    ends = [(towns[start], towns[end]) for start, end in highways]
    ends += [(town, town * 1.35 + random.normal(0, 16e3, 2)) for town in towns]
    return [_winding_road(random, start, end) for start, end in ends]


def _winding_road(random: np.random.Generator, start: np.ndarray, end: np.ndarray) -> shapely.LineString:
    progress = np.linspace(0, 1, 30)
    bends = [random.normal(0, 0.05 / waves) * np.sin(waves * np.pi * progress) for waves in range(1, 6)]
    forwards = end - start
    sideways = forwards[::-1] * [1, -1]
    return shapely.LineString(start + np.outer(progress, forwards) + np.outer(sum(bends), sideways))
