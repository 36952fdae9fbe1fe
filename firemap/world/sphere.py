"""Positions on a round Earth, which has no edge at the date line or at the poles."""

import math

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0

Bounds = tuple[float, float, float, float]  # west, south, east, north


def positions(lon: ArrayLike, lat: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Flat arrays of longitudes from -180 to 180 and of latitudes, and whether each pair is a place on Earth."""
    lon, lat = np.broadcast_arrays(np.asarray(lon, float).ravel(), np.asarray(lat, float).ravel())
    is_on_earth = np.isfinite(lon) & (np.abs(lat) <= 90)
    with np.errstate(invalid="ignore"):
        return (lon + 180) % 360 - 180, lat, is_on_earth


def windows(bounds: Bounds) -> list[tuple[Bounds, int]]:
    """The part of the bounds on each side of the date line, with the degrees that move it back into the bounds.

    >>> windows((170, -20, 185, -10))
    [((170, -20, 180, -10), 0), ((-180, -20, -175, -10), 360)]
    """
    west, south, east, north = bounds
    if east < west:
        east += 360
    first_turn = math.floor((west + 180) / 360)
    last_turn = max(first_turn, math.ceil((east - 180) / 360))
    shifts = [360 * turn for turn in range(first_turn, last_turn + 1)]
    return [((max(west - shift, -180), south, min(east - shift, 180), north), shift) for shift in shifts]


def in_space(lon: ArrayLike, lat: ArrayLike) -> np.ndarray:
    """A row of x, y and z for each position, in km from the Earth's centre."""
    east = np.radians(lon)
    north = np.radians(lat)
    directions = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return EARTH_RADIUS_KM * np.column_stack(directions)


def over_the_surface(straight_km: np.ndarray) -> np.ndarray:
    """The great-circle distance between points that are so far apart in a straight line."""
    half_angle = np.arcsin(np.minimum(straight_km / (2 * EARTH_RADIUS_KM), 1))
    return 2 * EARTH_RADIUS_KM * half_angle
