"""Square cells over a region, with their lines on multiples of the cell size."""

from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import numpy as np
import shapely
from affine import Affine
from pyproj import CRS, Transformer
from rasterio.features import rasterize

from firemap.errors import InputError
from firemap.study.limits import require_few_cells
from firemap.threads import in_parallel

METRES_A_KM = 1000
POINTS_AT_ONCE = 100_000
ON_A_LINE_M = 0.01  # a position in metres comes back from degrees up to a few millimetres out
SLIVER = 1e-8  # a smaller share of a cell is rounding in a reprojected edge


@dataclass(frozen=True)
class Grid:
    """Cells are numbered row by row from the north-west."""

    crs: CRS
    size: float  # a cell's side, in metres
    west: float  # the grid's edges, in the metres of `crs`
    north: float
    mask: np.ndarray  # rows x columns: which squares are cells

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def row(self) -> np.ndarray:
        return np.nonzero(self.mask)[0]

    @cached_property
    def column(self) -> np.ndarray:
        return np.nonzero(self.mask)[1]

    @cached_property
    def x(self) -> np.ndarray:
        """Of each cell's centre, in metres."""
        return self.west + (self.column + 0.5) * self.size

    @cached_property
    def y(self) -> np.ndarray:
        return self.north - (self.row + 0.5) * self.size

    @cached_property
    def lon_lat(self) -> tuple[np.ndarray, np.ndarray]:
        return self.to_degrees(self.x, self.y)

    @cached_property
    def squares(self) -> np.ndarray:
        half = self.size / 2
        return shapely.box(self.x - half, self.y - half, self.x + half, self.y + half)

    @property
    def transform(self) -> Affine:
        return Affine(self.size, 0, self.west, 0, -self.size, self.north)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        rows, columns = self.mask.shape
        south = self.north - rows * self.size
        east = self.west + columns * self.size
        return self.west, south, east, self.north

    @cached_property
    def _projection(self) -> Transformer:
        return Transformer.from_crs(4326, self.crs, always_xy=True)

    def to_metres(self, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = self._projection.transform(lon, lat)
        return np.atleast_1d(x), np.atleast_1d(y)

    def to_degrees(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lon, lat = self._projection.transform(x, y, direction="INVERSE")
        return np.atleast_1d(lon), np.atleast_1d(lat)

    def locate(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The cell of each point, or -1. A point on a line goes to the cell north or east of it."""
        if len(lon) > POINTS_AT_ONCE:
            batches = [slice(start, start + POINTS_AT_ONCE) for start in range(0, len(lon), POINTS_AT_ONCE)]
            return np.concatenate(in_parallel(lambda batch: self.locate(lon[batch], lat[batch]), batches))
        x, y = self.to_metres(lon, lat)
        rows, columns = self.mask.shape
        west, south, _, _ = self.bounds
        column = np.floor((x + ON_A_LINE_M - west) / self.size)
        row = rows - 1 - np.floor((y + ON_A_LINE_M - south) / self.size)
        is_within = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        cell_of_square = np.where(self.mask, np.cumsum(self.mask).reshape(rows, columns) - 1, -1)
        cell = np.full(len(x), -1)
        cell[is_within] = cell_of_square[row[is_within].astype(int), column[is_within].astype(int)]
        return cell

    def share(self, area: shapely.Geometry) -> np.ndarray:
        """The share of each cell that lies in `area`."""
        shapely.prepare(area)
        share = shapely.contains_properly(area, self.squares).astype(float)
        is_on_edge = (share == 0) & shapely.intersects(area, self.squares)
        # Cutting strips first spares each cell a pass over the whole outline.
        for row in np.unique(self.row[is_on_edge]):
            cells = np.flatnonzero(is_on_edge & (self.row == row))
            squares = self.squares[cells]
            strip = shapely.intersection(area, shapely.box(*shapely.total_bounds(squares)))
            share[cells] = shapely.area(shapely.intersection(squares, strip)) / self.size**2
        return share.clip(max=1)


def cell_grid(boundary: shapely.Geometry, crs: CRS, size: float) -> Grid:
    """Every cell that overlaps the boundary. `size` is in metres."""
    touched = _touched_squares(boundary, crs, size)
    mask = touched.mask.copy()
    mask[touched.row, touched.column] = touched.share(boundary) > SLIVER
    return Grid(crs, size, touched.west, touched.north, mask)


def _touched_squares(boundary: shapely.Geometry, crs: CRS, size: float) -> Grid:
    require_few_cells(boundary.area, boundary.bounds, size)
    west, south, east, north = np.array(boundary.bounds) / size  # in cells
    columns = max(int(np.ceil(east) - np.floor(west)), 1)
    rows = max(int(np.ceil(north) - np.floor(south)), 1)
    west_m = float(np.floor(west) * size)
    north_m = float(np.ceil(north) * size)
    transform = Affine(size, 0, west_m, 0, -size, north_m)
    mask = rasterize([boundary], (rows, columns), transform=transform, all_touched=True, dtype="uint8")
    if not mask.any():
        raise InputError(
            "The region is smaller than one of its cells.",
            setting="region.cell_km",
            action="Lower",
            remedy="Lower region.cell_km.",
        )
    return Grid(crs, size, west_m, north_m, mask.astype(bool))


def assign_zones(grid: Grid, zones: gpd.GeoDataFrame) -> np.ndarray:
    """For each cell, the position of the zone that it overlaps most, or else of the nearest."""
    shares = np.array([grid.share(area) for area in zones.geometry])
    zone = shares.round(9).argmax(axis=0)  # rounded, so that a tie always goes to the first
    is_in_no_zone = shares.max(axis=0) == 0
    if is_in_no_zone.any():
        tree = shapely.STRtree(zones.geometry.array)
        _, nearest = tree.query_nearest(grid.squares[is_in_no_zone], all_matches=False)
        zone[is_in_no_zone] = nearest
    return zone
