"""The district's terrain, lakes, vegetation, towns, roads and zones, in metres from its centre."""

from dataclasses import dataclass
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
PIXELS = 300
TRANSFORM = Affine(PIXEL_M, 0, -PIXELS * PIXEL_M / 2, 0, -PIXEL_M, PIXELS * PIXEL_M / 2)
TOWNS = {
    "Alder Crossing": (-62, -52),
    "Port Merganser": (8, -62),
    "Tamarack": (74, -38),
    "Flint Ridge": (-84, 8),
    "Halfway": (-14, -8),
    "Kettle Falls Mill": (52, 26),
    "North Landing": (-28, 58),
}
ZONES = {
    "Alder": (-70, -40),
    "Merganser": (10, -45),
    "Tamarack": (80, -5),
    "Highlands": (-60, 40),
    "North Lakes": (25, 50),
}


@dataclass(frozen=True)
class Land:
    boundary: shapely.Polygon
    zones: list[shapely.Geometry]
    towns: np.ndarray
    roads: list[shapely.LineString]
    lakes: list[shapely.Geometry]
    elevation: np.ndarray
    cover: np.ndarray


def pixel_of(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (PIXELS / 2 - y / PIXEL_M).astype(int), (PIXELS / 2 + x / PIXEL_M).astype(int)


def smooth_noise(random: np.random.Generator, *scales_km: float) -> np.ndarray:
    """A random surface with unit spread, in which each finer scale counts half as much."""
    layers = [ndimage.gaussian_filter(random.normal(size=(PIXELS, PIXELS)), km, mode="wrap") for km in scales_km]
    surface = sum(layer / layer.std() / 2**n for n, layer in enumerate(layers))
    return (surface - np.mean(surface)) / np.std(surface)


def make_land(random: np.random.Generator) -> Land:
    angle = np.linspace(0, 2 * np.pi, 240, endpoint=False)
    radius = 1 + sum(0.1 / n * np.sin(n * angle + random.uniform(0, 2 * np.pi)) for n in range(3, 16))
    boundary = shapely.Polygon(np.column_stack([128e3 * radius * np.cos(angle), 88e3 * radius * np.sin(angle)]))
    seats = shapely.multipoints(np.array(list(ZONES.values())) * 1000)
    zones = shapely.get_parts(shapely.voronoi_polygons(seats, extend_to=boundary, ordered=True))

    y, x = np.mgrid[1 : -1 : PIXELS * 1j, -1 : 1 : PIXELS * 1j]
    elevation = 620 + 90 * smooth_noise(random, 20, 7, 2.5) + 330 * np.exp(-((x + 0.45) ** 2 + (y - 0.3) ** 2) / 0.09)
    towns = np.array(list(TOWNS.values())) * 1000.0
    roads = _roads(random, towns)
    wetness = smooth_noise(random, 5, 2) - (elevation - 620) / 200 + 0.4 * y
    settled = shapely.union_all([*shapely.buffer(roads, 1200), *shapely.buffer(shapely.points(towns), 3000)])
    water = (wetness > 1.75) & ~shapely.contains_xy(settled, x * PIXELS * PIXEL_M / 2, y * PIXELS * PIXEL_M / 2)
    outlines = [shapely.geometry.shape(shape) for shape, _ in shapes(water.astype("uint8"), water, transform=TRANSFORM)]
    lakes = [lake.simplify(700).buffer(-600).buffer(900).simplify(100) for lake in outlines if lake.area > 12e6]

    northness = y + 0.3 * smooth_noise(random, 9, 3) + (elevation - 620) / 900
    cover = np.select([water, wetness > 1, northness < -0.45, northness < -0.05], [1, 5, 2, 3], 4)
    return Land(
        boundary,
        list(shapely.intersection(zones, boundary)),
        towns,
        roads,
        [lake for lake in lakes if lake.intersects(boundary)],
        elevation.round().astype("int16"),
        cover.astype("uint8"),
    )


def _roads(random: np.random.Generator, towns: np.ndarray) -> list[shapely.LineString]:
    """Highways that join the towns, and a forestry road out of each."""
    links = [(towns[a], towns[b]) for a, b in zip(*minimum_spanning_tree(cdist(towns, towns)).nonzero(), strict=True)]
    links += list(pairwise(towns[:3]))
    links += [(town, town * 1.35 + random.normal(0, 16e3, 2)) for town in towns]
    roads, along = [], np.linspace(0, 1, 30)
    for start, end in {(*start, *end): (start, end) for start, end in links}.values():
        sideways = (end - start)[::-1] * [1, -1]
        bends = sum(random.normal(0, 0.05 / n) * np.sin(n * np.pi * along) for n in range(1, 6))
        roads.append(shapely.LineString(start + np.outer(along, end - start) + np.outer(bends, sideways)))
    return roads
