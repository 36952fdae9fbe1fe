"""Square cells over a region, with their lines on multiples of the cell size."""

from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import numpy as np
import shapely
from affine import Affine
from pyproj import CRS, Proj, Transformer
from pyproj.exceptions import CRSError
from rasterio.features import rasterize

from firemap.errors import InputError
from firemap.inputs.maps import equal_area
from firemap.study.limits import require_few_cells
from firemap.threads import in_parallel

POINTS_AT_ONCE = 100_000
ON_A_LINE_M = 0.01  # a position in metres comes back from degrees up to a few millimetres out
SLIVER = 1e-8  # a smaller share of a cell is rounding in a reprojected edge


@dataclass(frozen=True)
class Grid:
    """Cells are numbered row by row from the north-west."""

    crs: CRS
    size: float
    west: float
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
        return self.west, self.north - rows * self.size, self.west + columns * self.size, self.north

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
            runs = [slice(start, start + POINTS_AT_ONCE) for start in range(0, len(lon), POINTS_AT_ONCE)]
            return np.concatenate(in_parallel(lambda run: self.locate(lon[run], lat[run]), runs))
        x, y = self.to_metres(lon, lat)
        rows, columns = self.mask.shape
        column = np.floor((x + ON_A_LINE_M - self.west) / self.size)
        row = rows - 1 - np.floor((y + ON_A_LINE_M - self.bounds[1]) / self.size)
        within = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        numbers = np.where(self.mask, np.cumsum(self.mask).reshape(rows, columns) - 1, -1)
        cell = np.full(len(x), -1)
        cell[within] = numbers[row[within].astype(int), column[within].astype(int)]
        return cell

    def share(self, area: shapely.Geometry) -> np.ndarray:
        """The share of each cell that lies in `area`."""
        shapely.prepare(area)
        share = shapely.contains_properly(area, self.squares).astype(float)
        on_edge = (share == 0) & shapely.intersects(area, self.squares)
        # Cutting strips first spares each cell a pass over the whole outline.
        for row in np.unique(self.row[on_edge]):
            cells = np.flatnonzero(on_edge & (self.row == row))
            strip = shapely.intersection(area, shapely.box(*shapely.total_bounds(self.squares[cells])))
            share[cells] = shapely.area(shapely.intersection(self.squares[cells], strip)) / self.size**2
        return share.clip(max=1)


def choose_crs(boundary: gpd.GeoDataFrame, setting: str | None) -> CRS:
    """The study's CRS, by default an equal-area projection centred on the region."""
    lon, lat = shapely.get_coordinates(boundary.to_crs(4326).geometry.array).T
    if np.ptp(lon) > 180:  # the region straddles the 180th meridian
        lon = lon % 360
    centre = round(((lon.min() + lon.max()) / 2 + 180) % 360 - 180, 1), round((lat.min() + lat.max()) / 2, 1)
    if setting is None:
        return CRS(equal_area(*centre))

    def refusal(fault: str) -> InputError:
        remedy = "Choose a local projection in metres, or remove region.crs for an equal-area one."
        wording = f"region.crs = {setting!r} {fault}. {remedy}"
        return InputError(f"the projection {setting!r} {fault}.", setting="region.crs", remedy=remedy, wording=wording)

    try:
        crs = CRS(setting)
    except CRSError:
        raise refusal("is not a known CRS") from None
    if not crs.is_projected or crs.axis_info[0].unit_conversion_factor != 1:
        raise refusal("is not in metres")
    if not keeps_areas(crs, *centre):
        raise refusal("distorts areas in this region by over a fifth")
    return crs


def keeps_areas(crs: CRS, lon: float, lat: float) -> bool:
    return bool(0.8 < Proj(crs).get_factors(lon, lat).areal_scale < 1.25)


def cell_grid(boundary: shapely.Geometry, crs: CRS, size: float) -> Grid:
    """Every cell that overlaps the boundary."""
    grid = _rasterise(boundary, crs, size)
    mask = grid.mask.copy()
    mask[grid.row, grid.column] = grid.share(boundary) > SLIVER
    return Grid(crs, size, grid.west, grid.north, mask)


def _rasterise(boundary: shapely.Geometry, crs: CRS, size: float) -> Grid:
    low = np.floor(np.array(boundary.bounds[:2]) / size)
    high = np.ceil(np.array(boundary.bounds[2:]) / size)
    columns, rows = (high - low).astype(int).clip(min=1)
    require_few_cells(boundary.area, boundary.bounds, size)
    west, north = float(low[0] * size), float(high[1] * size)
    transform = Affine(size, 0, west, 0, -size, north)
    mask = rasterize([boundary], (rows, columns), transform=transform, all_touched=True, dtype="uint8")
    if not mask.any():
        raise InputError(
            "The region is smaller than one of its cells.",
            setting="region.cell_km",
            action="Lower",
            remedy="Lower region.cell_km.",
        )
    return Grid(crs, size, west, north, mask.astype(bool))


def assign_zones(grid: Grid, zones: gpd.GeoDataFrame) -> np.ndarray:
    """For each cell, the position of the zone that it overlaps most, or else of the nearest."""
    shares = np.array([grid.share(area) for area in zones.geometry])
    zone = shares.round(9).argmax(axis=0)
    if (outside := shares.max(axis=0) == 0).any():
        tree = shapely.STRtree(zones.geometry.array)
        zone[outside] = tree.query_nearest(grid.squares[outside], all_matches=False)[1]
    return zone
