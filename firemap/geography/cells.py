"""A study's cells, with their zones."""

from dataclasses import dataclass

import numpy as np

from firemap.geography.grid import METRES_A_KM, Grid
from firemap.inputs.weather.rows import STATION_REACH_KM


@dataclass(frozen=True)
class Cells:
    grid: Grid
    inside: np.ndarray  # each cell's share inside the boundary and the coverage
    covered: np.ndarray  # for each cell: whether the fire records cover it
    zone: np.ndarray  # each cell's position in `zone_names`
    zone_names: list[str]

    def in_grid(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return self.grid.locate(lon, lat) >= 0

    def km_outside(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """Each point's distance from the region's bounding box; 0 within it."""
        x, y = self.grid.to_metres(lon, lat)
        west, south, east, north = self.grid.bounds
        return np.hypot(x - x.clip(west, east), y - y.clip(south, north)) / METRES_A_KM

    def is_near(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return self.km_outside(lon, lat) <= STATION_REACH_KM

    def square_centres(self, lon: np.ndarray, lat: np.ndarray, cells_a_side: int) -> tuple[np.ndarray, np.ndarray]:
        """The lon and lat of the centre of each point's cell, or of a square of several."""
        side_m = self.grid.size * cells_a_side
        x, y = self.grid.to_metres(lon, lat)
        centre_x = (x // side_m + 0.5) * side_m
        centre_y = (y // side_m + 0.5) * side_m
        return self.grid.to_degrees(centre_x, centre_y)
