"""A boundary, a cell size and a time zone, from where the fires are."""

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
MOST_CELLS, FEWEST_CELLS = 3000, 50
BINS, STRAY_SHARE = 25, 0.01
FIRES_FOR_TIME_ZONE = 2000


def centre(lon: np.ndarray, lat: np.ndarray) -> tuple[float, float]:
    x, y, z = np.median(on_sphere(lon, lat), axis=0)
    return round(float(np.degrees(np.arctan2(y, x))), 1), round(float(np.degrees(np.arctan2(z, np.hypot(x, y)))), 1)


def around(lon: np.ndarray, lat: np.ndarray) -> gpd.GeoDataFrame:
    """An outline of the fires, in WGS84. A few that lie far from all others are taken for slips."""
    crs = equal_area(*centre(lon, lat))
    step = -(-len(lon) // 200_000)
    xy = shapely.get_coordinates(gpd.GeoSeries.from_xy(lon[::step], lat[::step], crs=4326).to_crs(crs).array)
    low, high = np.quantile(xy := xy[np.isfinite(xy).all(axis=1)], [0.02, 0.98], axis=0)
    size = max((high - low).max() / min(BINS, np.sqrt(len(xy) / 10) + 1), 4000)
    bins = ((xy - low) // size).clip(-2 * BINS, 3 * BINS).astype(int) + 2 * BINS
    burnt = np.zeros((5 * BINS + 1,) * 2, bool)
    burnt[*bins.T] = True
    patch = ndimage.label(ndimage.binary_dilation(burnt, np.ones((3, 3))))[0][*bins.T]
    counts = np.bincount(patch)
    outlines = []
    for number in np.flatnonzero(counts >= min(max(STRAY_SHARE * len(xy), 3), counts.max())):
        points = shapely.multipoints(np.unique((xy[patch == number] / (size / 8)).round(), axis=0) * size / 8)
        outlines.append(shapely.concave_hull(points, 0.25).buffer(size / 3).simplify(size / 30).segmentize(size))
    return gpd.GeoDataFrame(geometry=[shapely.union_all(outlines)], crs=crs).to_crs(4326)


def cell_km(area_km2: float, lon: np.ndarray, lat: np.ndarray) -> int:
    """Few enough cells for a quick build and for the fires on record, and none finer than their positions."""
    needed = np.sqrt(area_km2 / np.clip(len(lon) / 3, FEWEST_CELLS, MOST_CELLS))
    places = np.unique(on_sphere(lon[:200_000], lat[:200_000]), axis=0) * EARTH_KM
    if 2 < len(places) < min(len(lon), 200_000) / 3:  # such as the centres of communes
        needed = max(needed, 2 * np.median(KDTree(places).query(places, 2)[0][:, 1]))
    return next((size for size in CELL_KM if size >= needed), CELL_KM[-1])


def time_zone(lon: np.ndarray, lat: np.ndarray) -> str:
    """The zone that most fires lie in. One at sea, such as Etc/GMT+8, counts only if none lies on land."""
    from tzfpy import get_tz

    step = -(-len(lon) // FIRES_FOR_TIME_ZONE)
    east = (lon[::step] + 180) % 360 - 180
    counts = Counter(map(get_tz, east.tolist(), lat[::step].tolist()))
    known = counts.keys() & available_timezones()
    return max(sorted(known), key=lambda zone: (not zone.startswith("Etc/"), counts[zone]), default="Etc/GMT")


def distance_from(lon: np.ndarray, lat: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A measure of the kilometres to the nearest of these fires."""
    step = -(-len(lon) // 20_000)
    tree = KDTree(on_sphere(lon[::step], lat[::step]))

    def km(east: np.ndarray, north: np.ndarray) -> np.ndarray:
        codes, places = pd.factorize(np.nan_to_num(east) + 1j * np.nan_to_num(north))
        return EARTH_KM * tree.query(on_sphere(places.real, places.imag))[0][codes]

    return km
