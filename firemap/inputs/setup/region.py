"""A boundary, a cell size and a time zone, from where the fires are."""

import math
from collections import Counter
from collections.abc import Callable
from zoneinfo import available_timezones

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from firemap.inputs.maps import equal_area
from firemap.inputs.positions import EARTH_KM, on_sphere

CELL_KM = (1, 2, 5, 10, 20, 25, 50, 100, 200)
FEWEST_CELLS = 50
MOST_CELLS = 3000
FIRES_A_CELL = 3
FIRES_A_SHARED_PLACE = 3  # with more to each position, the positions are those of places such as communes

# The outline is drawn from square bins.
MOST_BINS_ACROSS = 25  # the middle 96% of the fires
MARGIN_BINS = 2 * MOST_BINS_ACROSS  # on each side of those; fires beyond are moved to the edge
FIRES_A_BIN = 10
SMALLEST_BIN_M = 4000
STRAY_SHARE = 0.01  # a patch with fewer of the fires is left out
FEWEST_FIRES_A_PATCH = 3
CONCAVITY = 0.25  # from 0, which follows every bay, to 1 for the convex hull

# Samples of these sizes are enough.
FIRES_FOR_SHAPE = 200_000
FIRES_FOR_DISTANCE = 20_000
FIRES_FOR_TIME_ZONE = 2000


def _sample(lon: np.ndarray, lat: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    step = math.ceil(len(lon) / most)
    return lon[::step], lat[::step]


def centre(lon: np.ndarray, lat: np.ndarray) -> tuple[float, float]:
    """Its lon and lat, to a tenth of a degree. It is right across the 180th meridian too."""
    x, y, z = np.median(on_sphere(lon, lat), axis=0)
    centre_lon = float(np.degrees(np.arctan2(y, x)))
    centre_lat = float(np.degrees(np.arctan2(z, np.hypot(x, y))))
    return round(centre_lon, 1), round(centre_lat, 1)


def around(lon: np.ndarray, lat: np.ndarray) -> gpd.GeoDataFrame:
    """An outline of the fires, in WGS84. A few that lie far from all others are taken for slips."""
    crs = equal_area(*centre(lon, lat))
    points = gpd.GeoSeries.from_xy(*_sample(lon, lat, FIRES_FOR_SHAPE), crs=4326).to_crs(crs)
    xy = shapely.get_coordinates(points.array)
    xy = xy[np.isfinite(xy).all(axis=1)]

    south_west, north_east = np.quantile(xy, [0.02, 0.98], axis=0)
    bins_across = min(MOST_BINS_ACROSS, np.sqrt(len(xy) / FIRES_A_BIN) + 1)
    bin_m = max((north_east - south_west).max() / bins_across, SMALLEST_BIN_M)
    patch = _patches((xy - south_west) // bin_m)

    fire_counts = np.bincount(patch)
    fires_needed = min(max(STRAY_SHARE * len(xy), FEWEST_FIRES_A_PATCH), fire_counts.max())
    outlines = [_outline(xy[patch == number], bin_m) for number in np.flatnonzero(fire_counts >= fires_needed)]
    return gpd.GeoDataFrame(geometry=[shapely.union_all(outlines)], crs=crs).to_crs(4326)


def _patches(bins: np.ndarray) -> np.ndarray:
    """From each fire's bin in x and y, a number that it shares with the fires up to two empty bins away."""
    width = MOST_BINS_ACROSS + 2 * MARGIN_BINS + 1
    x_bin, y_bin = (bins + MARGIN_BINS).clip(0, width - 1).astype(int).T
    has_fire = np.zeros((width, width), bool)
    has_fire[x_bin, y_bin] = True
    patch_of_bin, _ = ndimage.label(ndimage.binary_dilation(has_fire, np.ones((3, 3))))
    return patch_of_bin[x_bin, y_bin]


def _outline(xy: np.ndarray, bin_m: float) -> shapely.Geometry:
    spacing_m = bin_m / 8
    thinned = np.unique((xy / spacing_m).round(), axis=0) * spacing_m
    hull = shapely.concave_hull(shapely.multipoints(thinned), CONCAVITY)
    with_margin = hull.buffer(bin_m / 3)
    return with_margin.simplify(bin_m / 30).segmentize(bin_m)


def cell_km(area_km2: float, lon: np.ndarray, lat: np.ndarray) -> int:
    """Few enough cells for a quick build and for the fires on record, and none finer than their positions."""
    cell_count = np.clip(len(lon) / FIRES_A_CELL, FEWEST_CELLS, MOST_CELLS)
    needed_km = np.sqrt(area_km2 / cell_count)
    fires = on_sphere(lon[:FIRES_FOR_SHAPE], lat[:FIRES_FOR_SHAPE])
    places = np.unique(fires, axis=0) * EARTH_KM
    if 2 < len(places) < len(fires) / FIRES_A_SHARED_PLACE:
        to_neighbour_km, _ = KDTree(places).query(places, k=[2])  # the nearest of all is the place itself
        needed_km = max(needed_km, 2 * np.median(to_neighbour_km))
    return next((size for size in CELL_KM if size >= needed_km), CELL_KM[-1])


def time_zone(lon: np.ndarray, lat: np.ndarray) -> str:
    """The zone that most fires lie in. One at sea, such as Etc/GMT+8, counts only if none lies on land."""
    from tzfpy import get_tz

    lon, lat = _sample(lon, lat, FIRES_FOR_TIME_ZONE)
    degrees_east = (lon + 180) % 360 - 180
    fire_counts = Counter(map(get_tz, degrees_east.tolist(), lat.tolist()))
    zones = sorted(fire_counts.keys() & available_timezones())
    on_land = [zone for zone in zones if not zone.startswith("Etc/")]
    return max(on_land or zones, key=lambda zone: fire_counts[zone], default="Etc/GMT")


def distance_from(fire_lon: np.ndarray, fire_lat: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A measure of the kilometres to the nearest of these fires."""
    fires = KDTree(on_sphere(*_sample(fire_lon, fire_lat, FIRES_FOR_DISTANCE)))

    def km(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        # A station has many rows. As one complex number, each distinct position is quickly found.
        codes, places = pd.factorize(np.nan_to_num(lon) + 1j * np.nan_to_num(lat))
        chords, _ = fires.query(on_sphere(places.real, places.imag))
        return EARTH_KM * chords[codes]

    return km
