"""Slope, aspect, wetness and wind exposure, from heights in metres on square pixels."""

from typing import NamedTuple

import numpy as np
from affine import Affine

COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW", "flat"]
COMPASS_POINTS = 8
NO_BEARING = -1  # of flat ground
FLAT_DEGREES = 0.05
LEAST_GRADIENT = 1e-3  # m/m; keeps the wetness of flat ground finite


class Gradient(NamedTuple):
    """The rise of the ground, in metres per metre."""

    east: np.ndarray
    north: np.ndarray

    @property
    def steepest(self) -> np.ndarray:
        """The tangent of the slope."""
        return np.hypot(self.east, self.north)


def gradient(heights: np.ndarray, pixel_m: float) -> Gradient:
    """By the method of Horn (1981), as in `gdaldem`, for all but the outermost pixels.

    With each neighbour's height named by its compass point,

        east  = ((NE + 2·E + SE) - (NW + 2·W + SW)) / (8·pixel_m)
        north = ((NW + 2·N + NE) - (SW + 2·S + SE)) / (8·pixel_m)

    Where a neighbour is missing, the slope from the opposite one goes on.

    >>> rise = gradient(np.array([[0.0, 10, 20]] * 3), pixel_m=10)
    >>> slope(rise).item(), aspect(rise).item()
    (45.0, 270.0)
    """
    to_north_east = _rise_across(heights, down=-1, across=1)
    to_south_east = _rise_across(heights, down=1, across=1)
    has_no_height = np.isnan(heights[1:-1, 1:-1])

    def weighted(straight: np.ndarray, diagonals: np.ndarray) -> np.ndarray:
        total = np.where(np.isnan(diagonals), 4 * straight, 2 * straight + diagonals)
        return np.where(has_no_height, np.nan, np.nan_to_num(total) / (8 * pixel_m))

    return Gradient(
        east=weighted(_rise_across(heights, down=0, across=1), to_north_east + to_south_east),
        north=weighted(_rise_across(heights, down=-1, across=0), to_north_east - to_south_east),
    )


def _rise_across(heights: np.ndarray, down: int, across: int) -> np.ndarray:
    """The height of the neighbour so many rows down and columns across, less that of the opposite one."""
    ahead = _neighbours(heights, down, across)
    behind = _neighbours(heights, -down, -across)
    rise = ahead - behind
    lacks_one = np.isnan(rise)
    if lacks_one.any():
        here = _neighbours(heights, 0, 0)
        one_sided = np.where(np.isnan(ahead), here - behind, ahead - here)
        rise[lacks_one] = 2 * one_sided[lacks_one]
    return rise


def _neighbours(heights: np.ndarray, down: int, across: int) -> np.ndarray:
    rows, columns = heights.shape
    return heights[1 + down : rows - 1 + down, 1 + across : columns - 1 + across]


def slope(rise: Gradient) -> np.ndarray:
    """In degrees."""
    return np.degrees(np.arctan(rise.steepest))


def aspect(rise: Gradient) -> np.ndarray:
    """The bearing that the ground faces, in degrees clockwise from the grid's north; NO_BEARING where it is flat."""
    downhill = np.degrees(np.arctan2(-rise.east, -rise.north)) % 360
    return np.where(slope(rise) < FLAT_DEGREES, np.float32(NO_BEARING), downhill)


def compass_class(bearing: np.ndarray) -> np.ndarray:
    """A position in COMPASS, or NaN."""
    nearest_point = np.floor(bearing / (360 / COMPASS_POINTS) + 0.5) % COMPASS_POINTS
    return np.where(bearing < 0, np.float32(COMPASS.index("flat")), nearest_point)


def wind_exposure(rise: Gradient, wind_from: float) -> np.ndarray:
    """sin(slope) · cos(aspect - wind_from): 1 on a wall that faces the wind, -1 behind it, 0 if flat.

    `wind_from` is in degrees clockwise from the grid's north.
    """
    upwind_east = float(np.sin(np.radians(wind_from)))
    upwind_north = float(np.cos(np.radians(wind_from)))
    rise_upwind = rise.east * upwind_east + rise.north * upwind_north
    return -rise_upwind / np.sqrt(1 + rise.east**2 + rise.north**2)


def upstream_pixels(heights: np.ndarray, pixel_m: float) -> np.ndarray:
    """How many pixels drain through each, itself included, by D8 flow after hollows are filled."""
    import pyflwdir

    flow = pyflwdir.from_dem(heights, nodata=np.nan, transform=Affine.scale(pixel_m, -pixel_m))
    return flow.upstream_area("cell")


def wetness(upstream: np.ndarray, rise: Gradient, pixel_m: float) -> np.ndarray:
    """The topographic wetness index, ln(a / tan slope), where a is the upstream area in m² per metre of contour.

    `upstream` is in pixels.
    """
    area_per_metre = upstream.clip(min=1).astype(np.float32) * pixel_m
    return np.log(area_per_metre / np.maximum(rise.steepest, LEAST_GRADIENT))
