"""Slope, aspect, wetness and wind exposure, from heights in metres on square pixels."""

import numpy as np
from affine import Affine

COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW", "flat"]
FLAT_DEGREES = 0.05
LEAST_GRADIENT = 1e-3  # keeps the wetness of flat ground finite


def gradient(heights: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The rise per metre to the east and to the north, by Horn's method, without the outermost pixels.

    Where a neighbour is missing, the slope from the opposite one goes on.
    """
    rows, columns = heights.shape

    def shifted(down: int, across: int) -> np.ndarray:
        return heights[1 + down : rows - 1 + down, 1 + across : columns - 1 + across]

    def rise(down: int, across: int) -> np.ndarray:
        ahead, behind, here = shifted(down, across), shifted(-down, -across), shifted(0, 0)
        change = ahead - behind
        if (lacking := np.isnan(change)).any():
            one_sided = np.where(np.isnan(ahead), here - behind, ahead - here)
            change[lacking] = 2 * one_sided[lacking]
        return change

    east, north, north_east, south_east = rise(0, 1), rise(-1, 0), rise(-1, 1), rise(1, 1)
    diagonals = north_east + south_east, north_east - south_east
    blank = 0 * shifted(0, 0)
    eastward, northward = (
        np.nan_to_num(np.where(np.isnan(both), 4 * straight, 2 * straight + both)) / (8 * size) + blank
        for straight, both in zip((east, north), diagonals, strict=True)
    )
    return eastward, northward


def slope(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    return np.degrees(np.arctan(np.hypot(east, north)))


def aspect(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    """The bearing that the ground faces, clockwise from the grid's north; -1 where it is flat."""
    return np.where(slope(east, north) < FLAT_DEGREES, np.float32(-1), np.degrees(np.arctan2(-east, -north)) % 360)


def compass_class(bearing: np.ndarray) -> np.ndarray:
    """A position in COMPASS, or NaN."""
    return np.where(bearing < 0, np.float32(len(COMPASS) - 1), np.floor(bearing / 45 + 0.5) % 8)


def wind_exposure(east: np.ndarray, north: np.ndarray, wind_from: float) -> np.ndarray:
    """sin(slope) · cos(aspect - the wind's bearing): 1 on a wall that faces the wind, -1 behind it, 0 if flat."""
    towards_east, towards_north = float(np.sin(np.radians(wind_from))), float(np.cos(np.radians(wind_from)))
    return -(east * towards_east + north * towards_north) / np.sqrt(1 + east**2 + north**2)


def upstream_pixels(heights: np.ndarray, size: float) -> np.ndarray:
    """How many pixels drain through each, itself included, by D8 flow after hollows are filled."""
    import pyflwdir

    flow = pyflwdir.from_dem(heights, nodata=np.nan, transform=Affine.scale(size, -size))
    return flow.upstream_area("cell")


def wetness(upstream: np.ndarray, east: np.ndarray, north: np.ndarray, size: float) -> np.ndarray:
    """The topographic wetness index, ln(upstream area per metre of contour / tan slope)."""
    return np.log(upstream.clip(min=1).astype(np.float32) * size / np.maximum(np.hypot(east, north), LEAST_GRADIENT))
