"""A boundary, a cell size and a time zone, from where the fires are."""

import math
from collections import Counter
from collections.abc import Callable
from zoneinfo import available_timezones

import geopandas as gpd
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.inputs.positions import EARTH_KM, on_sphere
from firemap.inputs.setup import outline

CELL_KM = (1, 2, 5, 10, 20, 25, 50, 100, 200)
FEWEST_CELLS = 50
MOST_CELLS = 3000
FIRES_A_CELL = 3
FIRES_A_SHARED_PLACE = 3  # with more to each position, the positions are those of places such as communes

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


def around(lon: np.ndarray, lat: np.ndarray, is_real: bool = True) -> gpd.GeoDataFrame:
    """An outline of the fires, in WGS84. A few that lie far from all others are taken for slips."""
    return outline.draw(*_sample(lon, lat, FIRES_FOR_SHAPE), centre(lon, lat), is_real)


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
