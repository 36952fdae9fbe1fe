"""The sum of what lies near a place, such as the people of the towns around it."""

import numpy as np
from pyproj import CRS
from scipy import ndimage, signal

from firemap.geography.grid import METRES_A_KM
from firemap.geography.pixels import Pixels, Window
from firemap.inputs.maps import MapLayer

REACH_RADII = 10  # a point at this distance has 0.01% of its weight left, and beyond it none
STEPS_A_RADIUS = 10  # of the lattice. A sum is then within 2% of the exact one
MOST_STEPS_ACROSS = 4000
NEGLIGIBLE = 1e-12  # of the largest sum: the noise of the Fourier transform

Bounds = tuple[float, float, float, float]  # west, south, east and north, in metres


class NearbySum:
    """Σ amount / (1 + (d / r)²)² over the points, where d is a point's distance and r the radius.

    A point counts in full where it stands, by 25% at the radius and by 4% at twice that. The sums are worked out on
    a lattice that covers `bounds`, so their cost depends on neither the number of points nor that of the places.

    >>> town = NearbySum(np.array([[0.0, 0.0]]), np.array([1000.0]), 10, (0, 0, 200_000, 50_000))
    >>> town.at(np.array([0, 10_000, 200_000]), np.zeros(3)).round().tolist()
    [1000.0, 250.0, 0.0]
    """

    def __init__(self, xy: np.ndarray, amounts: np.ndarray, radius_km: float, bounds: Bounds) -> None:
        radius_m = radius_km * METRES_A_KM
        reach_m = REACH_RADII * radius_m
        west, south, east, north = bounds
        self.corner = np.array([west, south]) - reach_m
        extent_m = np.array([east, north]) + reach_m - self.corner
        self.step_m = max(radius_m / STEPS_A_RADIUS, extent_m.max() / MOST_STEPS_ACROSS)
        shape = np.ceil(extent_m / self.step_m).astype(int) + 1
        on_lattice = _shared_among_corners((xy - self.corner) / self.step_m, amounts, shape)

        reach_steps = round(reach_m / self.step_m)
        offsets_m = np.arange(-reach_steps, reach_steps + 1) * self.step_m
        distance_m = np.hypot(offsets_m[:, None], offsets_m)
        weights = np.where(distance_m <= reach_m, 1 / (1 + (distance_m / radius_m) ** 2) ** 2, 0)
        sums = signal.oaconvolve(on_lattice, weights, mode="same")
        self.sums = np.where(sums > NEGLIGIBLE * sums.max(), sums, 0)

    def at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        west, south = self.corner
        in_steps = [(x - west) / self.step_m, (y - south) / self.step_m]
        return ndimage.map_coordinates(self.sums, in_steps, order=1, mode="nearest")


def _shared_among_corners(in_steps: np.ndarray, amounts: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """Each amount goes to the four lattice points around it, the nearer getting more."""
    is_within = ((in_steps >= 0) & (in_steps < shape - 1)).all(axis=1)
    first_corner, beyond = np.divmod(in_steps[is_within], 1)
    lattice = np.zeros(shape)
    for offset in np.ndindex(2, 2):
        share = np.where(offset, beyond, 1 - beyond).prod(axis=1)
        x_step, y_step = (first_corner.astype(int) + offset).T
        np.add.at(lattice, (x_step, y_step), share * amounts[is_within])
    return lattice


def nearby_sum(layer: MapLayer, crs: CRS | str, bounds: Bounds, least_radius_m: float) -> NearbySum:
    """Of a layer whose measure is "sum". The least radius keeps a point from falling between the places asked for."""
    points = layer.features.to_crs(crs)
    xy = points.geometry.centroid.get_coordinates().to_numpy()
    radius_km = max(layer.settings.radius_km, least_radius_m / METRES_A_KM)
    return NearbySum(xy, points["amount"].to_numpy(), radius_km, bounds)


class PixelSums:
    """A layer's sum near each pixel."""

    def __init__(self, layer: MapLayer, pixels: Pixels) -> None:
        self.pixels = pixels
        self.nearby = nearby_sum(layer, pixels.crs, pixels.bounds(pixels.whole), pixels.size / 2)

    def read(self, window: Window) -> np.ndarray:
        return self.nearby.at(*self.pixels.centres(*np.mgrid[window.slices])).astype(np.float32)
