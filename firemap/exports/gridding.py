"""Values by cell, laid out on the study's grid as `y` x `x`, with the CF conventions' description of its projection."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from affine import Affine
from pyproj import CRS, Transformer

from firemap.exports.shapes import squares
from firemap.store.results import Results

if TYPE_CHECKING:
    import xarray as xr

GRID_MAPPING = "spatial_ref"  # the name that rioxarray looks for
NO_CELL = -1


class Variable(NamedTuple):
    """In the order in which xarray takes one."""

    dims: tuple[str, ...]
    values: Any  # an array of numpy's or dask's
    attrs: dict[str, Any]


Variables = dict[str, Variable]


@dataclass(frozen=True, eq=False)
class Raster:
    """Rows run from north to south, and columns from west to east."""

    crs: CRS
    transform: Affine
    shape: tuple[int, ...]

    def coordinates(self) -> Variables:
        rows, columns = self.shape
        x = self.transform.c + (np.arange(columns) + 0.5) * self.transform.a
        y = self.transform.f + (np.arange(rows) + 0.5) * self.transform.e
        lon, lat = Transformer.from_crs(self.crs, 4326, always_xy=True).transform(*np.meshgrid(x, y))
        # GDAL cannot work out the size of a square from a single row or column, and then reads this.
        for_gdal = {"GeoTransform": " ".join(map(str, self.transform.to_gdal()))}
        return {
            "y": Variable(("y",), y, {"standard_name": "projection_y_coordinate", "units": "m", "axis": "Y"}),
            "x": Variable(("x",), x, {"standard_name": "projection_x_coordinate", "units": "m", "axis": "X"}),
            "lat": Variable(("y", "x"), np.float32(lat), {"standard_name": "latitude", "units": "degrees_north"}),
            "lon": Variable(("y", "x"), np.float32(lon), {"standard_name": "longitude", "units": "degrees_east"}),
            GRID_MAPPING: Variable((), np.int32(0), self.crs.to_cf() | for_gdal),
        }


@dataclass(frozen=True, eq=False)
class CellRaster(Raster):
    cell: np.ndarray  # the number of each square's, or NO_CELL

    def image(self, by_cell: Any) -> Any:
        """From ... x cells to ... x rows x columns, with NaN where there is no cell. A dask array stays lazy."""
        values = by_cell[..., self.cell.ravel()].reshape(*by_cell.shape[:-1], *self.shape)
        return np.where(self.cell == NO_CELL, np.float32(np.nan), values)

    def variable(self, by_cell: Variable) -> Variable:
        """One whose last dimension is `cell` gets `y` and `x` in its place. Any other stays as it is."""
        if by_cell.dims[-1:] != ("cell",):
            return by_cell
        dims = (*by_cell.dims[:-1], "y", "x")
        return Variable(dims, self.image(by_cell.values), by_cell.attrs | {"grid_mapping": GRID_MAPPING})


@lru_cache(maxsize=2)
def cell_raster(results: Results) -> CellRaster:
    shapes = squares(results)
    cell_m = results.study["region"]["cell_km"] * 1000
    west, _, _, north = shapes.total_bounds.tolist()
    bounds = shapes.bounds
    row = np.round((north - bounds["maxy"].to_numpy()) / cell_m).astype(int)
    column = np.round((bounds["minx"].to_numpy() - west) / cell_m).astype(int)
    cell = np.full((row.max() + 1, column.max() + 1), NO_CELL)
    cell[row, column] = np.arange(len(shapes))
    return CellRaster(shapes.crs, Affine(cell_m, 0, west, 0, -cell_m, north), cell.shape, cell)


@dataclass(frozen=True)
class Cube:
    """What an xarray Dataset holds. A file is written from this alone, since xarray takes a second to load."""

    variables: Variables
    coordinates: Variables
    attrs: dict[str, Any]

    def to_xarray(self) -> "xr.Dataset":
        import xarray as xr

        variables = {name: tuple(variable) for name, variable in self.variables.items()}
        coordinates = {name: tuple(variable) for name, variable in self.coordinates.items()}
        return xr.Dataset(variables, coordinates, self.attrs)


def gridded(results: Results, by_cell: Cube) -> Cube:
    """With every variable by `cell`, such as one of `date` x `cell`, laid out on the grid."""
    raster = cell_raster(results.built)
    variables = {name: raster.variable(variable) for name, variable in by_cell.variables.items()}
    return Cube(variables, by_cell.coordinates | raster.coordinates(), by_cell.attrs)
