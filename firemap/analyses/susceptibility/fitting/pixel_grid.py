"""Laying the pixels over the region, and working on them tile by tile."""

from typing import NamedTuple

import numpy as np
import shapely
from pyproj import CRS, Proj

from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.errors import InputError
from firemap.geography.pixels import Pixels, Window
from firemap.geography.projections import is_in_metres, keeps_areas, reprojected
from firemap.geography.rasters import open_raster
from firemap.inputs.maps import MapLayer
from firemap.sources.reading import Sources
from firemap.sources.region import Land

PIXELS_ALONG_A_CELL = 5  # by default
MOST_PIXELS = 400_000_000
SAME_SIZE = 1e-3  # as a share of a pixel's side
ON_A_LINE = 1e-6  # pixels


class _Lattice(NamedTuple):
    """The lines that pixels lie between. They are `size` metres apart, and two of them cross at `origin`."""

    crs: CRS
    size: float
    origin: tuple[float, float] = (0.0, 0.0)


def plan_pixels(sources: Sources, settings: Susceptibility) -> Pixels:
    """On the first raster's own grid if its pixels have the size, and else on multiples of the size."""
    if settings.dem:
        _require_heights(sources.layers[settings.dem])
    land = sources.land
    size = settings.pixel_m or land.grid.size / PIXELS_ALONG_A_CELL
    layers = [sources.layers[name] for name in sources.study.layers_among(settings.layers)]
    rasters = [layer for layer in layers if layer.kind == "raster" and not layer.settings.builtin]
    lattice = _lattice_of(rasters[0], land, size) if rasters else None
    lattice = lattice or _Lattice(land.grid.crs, size)
    return _covering(reprojected(land.boundary, land.grid.crs, lattice.crs), lattice)


def _require_heights(layer: MapLayer) -> None:
    if layer.kind != "raster" or layer.measure != "mean":
        name = layer.settings.name
        raise InputError(
            f"Layer {name!r} is not a raster of heights.",
            setting="susceptibility.dem",
            action="Check",
            wording=f"susceptibility.dem names {name!r}, which is not a raster of heights.",
        )


def _lattice_of(layer: MapLayer, land: Land, size: float) -> _Lattice | None:
    """None unless the raster's pixels are upright squares of this size on the ground."""
    with open_raster(layer) as raster:
        crs = CRS(raster.crs)
        width, row_shear, west, column_shear, y_step, north, *_ = raster.transform
    height = -y_step
    if row_shear or column_shear or not np.isclose(width, height):
        return None
    if not np.allclose([width, height], size, rtol=SAME_SIZE):
        return None
    centre = land.boundary.centroid
    lon, lat = Proj(land.grid.crs)(centre.x, centre.y, inverse=True)
    # Web Mercator's metres are not those on the ground.
    if not is_in_metres(crs) or not keeps_areas(crs, lon, lat):
        return None
    return _Lattice(crs, width, (west, north))


def _covering(boundary: shapely.Geometry, lattice: _Lattice) -> Pixels:
    corners = (np.reshape(boundary.bounds, (2, 2)) - lattice.origin) / lattice.size
    south_west, north_east = corners  # in pixels from the origin
    west, south = np.floor(south_west + ON_A_LINE)
    east, north = np.ceil(north_east - ON_A_LINE)
    rows = max(int(north - south), 1)
    columns = max(int(east - west), 1)
    if rows * columns > MOST_PIXELS:
        raise InputError(
            f"The region needs {rows * columns:,} pixels; the limit is {MOST_PIXELS:,}.",
            setting="susceptibility.pixel_m",
            action="Raise",
            remedy="Raise susceptibility.pixel_m.",
        )
    x, y = lattice.origin
    return Pixels(
        crs=lattice.crs.to_wkt(),
        size=lattice.size,
        west=float(x + west * lattice.size),
        north=float(y + north * lattice.size),
        rows=rows,
        columns=columns,
    )


class PixelsInWindow(NamedTuple):
    position: np.ndarray  # among all of the index's pixels
    row: np.ndarray  # from the window's corner
    column: np.ndarray


class PixelIndex:
    """Some pixels in rising order, to be found tile by tile."""

    def __init__(self, pixel: np.ndarray, pixels: Pixels) -> None:
        self.row, self.column = pixels.row_and_column(pixel)

    def __len__(self) -> int:
        return len(self.row)

    def within(self, window: Window) -> PixelsInWindow:
        first, last = np.searchsorted(self.row, [window.row, window.row + window.rows])
        column = self.column[first:last] - window.column
        inside = np.flatnonzero((column >= 0) & (column < window.columns))
        position = first + inside
        return PixelsInWindow(position, self.row[position] - window.row, column[inside])
