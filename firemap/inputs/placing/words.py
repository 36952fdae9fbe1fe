"""Naming the place where positions lie."""

import numpy as np

from firemap.inputs.positions import on_sphere
from firemap.world import countries, land, towns

KNOWN_TOWN_PEOPLE = 20_000
AROUND_KM = 60
REMOTE_KM = 500  # from any such town, so that a smaller one is named
COASTAL_KM = 5
SOUTHMOST_TOWN_LAT = -60


def most_central(lon: np.ndarray, lat: np.ndarray) -> int:
    """The index of the position that is nearest to the median of all."""
    points = on_sphere(lon, lat)
    return int(np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin())


def place_of(lon: np.ndarray, lat: np.ndarray) -> str:
    """Words that follow "they lie".

    >>> place_of(np.array([-7.9]), np.array([40.7]))
    'around Viseu, Portugal'
    """
    km_offshore = land.km_offshore(lon, lat)
    is_on_earth = np.isfinite(km_offshore) & (np.abs(lon) <= 360)
    if is_on_earth.mean() < 0.5:
        return "nowhere on Earth"
    is_at_sea = is_on_earth & (km_offshore > COASTAL_KM)
    share_at_sea = is_at_sea.sum() / is_on_earth.sum()
    described = is_at_sea if share_at_sea > 0.5 else is_on_earth & ~is_at_sea
    lon, lat = lon[described], lat[described]
    middle = most_central(lon, lat)

    town = towns.nearest_towns(lon[middle], lat[middle], KNOWN_TOWN_PEOPLE).iloc[0]
    if town["km"] > REMOTE_KM:
        town = towns.nearest_towns(lon[middle], lat[middle]).iloc[0]
    name = f"{town['name']}, {countries.country_name(town['country'])}"
    distance = f"{max(round(town['km'], -1), 10):,.0f} km from {name}"
    if share_at_sea > 0.5:
        return f"in the sea, {distance}"
    if lat[middle] < SOUTHMOST_TOWN_LAT:
        return "in Antarctica"
    place = f"around {name}" if town["km"] <= AROUND_KM else distance
    return f"{place}, with {share_at_sea:.0%} in the sea" if share_at_sea >= 0.1 else place
