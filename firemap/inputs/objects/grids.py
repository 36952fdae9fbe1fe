"""An xarray Dataset as a NetCDF file, and a DataArray of one map as a GeoTIFF."""

import warnings
from pathlib import Path

import numpy as np
import rasterio
import xarray as xr
from affine import Affine
from pyproj import CRS
from pyproj.exceptions import CRSError

from firemap.errors import InputError

X_NAMES = ("x", "lon", "longitude")
Y_NAMES = ("y", "lat", "latitude")
# xarray may move these attributes into a variable's encoding when it opens a file.
LINKING_ATTRIBUTES = ("bounds", "grid_mapping")
UNEVEN_SHARE = 0.01  # of a pixel's width: more than rounding explains


def write_dataset(given: xr.Dataset | xr.DataArray, path: Path) -> None:
    """The values as they are now: how the file that they came from packed them may no longer fit."""
    if isinstance(given, xr.DataArray):
        if given.name is None:
            raise InputError("it has no name.", remedy='Name its reading, as in rename("temp").')
        given = given.to_dataset()
    dataset = given.copy()
    dataset.attrs = _storable(dataset.attrs)
    for variable in dataset.variables.values():
        links = {name: variable.encoding[name] for name in LINKING_ATTRIBUTES if name in variable.encoding}
        variable.attrs = _storable(variable.attrs | links)
        variable.encoding = {}
    with warnings.catch_warnings(action="ignore"):  # that times and their bounds get units of their own
        dataset.to_netcdf(path, engine="h5netcdf")


def _storable(attributes: dict) -> dict:
    """NetCDF's attributes are numbers or text."""
    return {
        name: value if _is_numeric(value) else str(value) for name, value in attributes.items() if value is not None
    }


def _is_numeric(value: object) -> bool:
    return np.asarray(value).dtype.kind in "iuf"


def is_one_map(given: xr.Dataset | xr.DataArray) -> bool:
    return isinstance(given, xr.DataArray) and given.squeeze().ndim == 2


def write_raster(given: xr.DataArray, path: Path) -> None:
    image = given.squeeze()
    x_name = _dimension(image, X_NAMES)
    y_name = _dimension(image, Y_NAMES)
    image = image.sortby(x_name).sortby(y_name, ascending=False).transpose(y_name, x_name)
    x = image[x_name].to_numpy().astype(float)
    y = image[y_name].to_numpy().astype(float)
    width = _even_step(x)
    height = _even_step(y)  # below 0, since rows run southward
    transform = Affine(width, 0, x[0] - width / 2, 0, height, y[0] - height / 2)

    values = image.to_numpy()
    if values.dtype.kind == "b":
        values = values.astype(np.uint8)
    usual_blank = np.nan if values.dtype.kind == "f" else None
    blank = image.attrs.get("_FillValue", image.attrs.get("nodata", usual_blank))
    crs = _crs(image, is_in_degrees=x_name.casefold() != "x")
    with rasterio.open(path, "w", "GTiff", len(x), len(y), 1, crs.to_wkt(), transform, values.dtype, blank) as file:
        file.write(values, 1)


def _dimension(image: xr.DataArray, usual_names: tuple[str, ...]) -> str:
    for name in map(str, image.dims):
        if name.casefold() in usual_names and name in image.coords:
            return name
    raise InputError(
        f"its dimensions are {image.dims}.",
        remedy="A raster needs x and y, or lon and lat, each with its coordinates.",
    )


def _even_step(middles: np.ndarray) -> float:
    step = (middles[-1] - middles[0]) / (len(middles) - 1)
    if not np.allclose(np.diff(middles), step, rtol=UNEVEN_SHARE, atol=0):
        raise InputError("its coordinates are not evenly spaced.", remedy="Resample it to a regular grid.")
    return float(step)


def _crs(image: xr.DataArray, is_in_degrees: bool) -> CRS:
    """From a grid mapping by the CF conventions, as rioxarray writes one, or else from the attribute `crs`."""
    mappings = [coordinate.attrs for coordinate in image.coords.values()]
    try:
        for mapping in mappings:
            if mapping.keys() & {"crs_wkt", "spatial_ref", "grid_mapping_name"}:
                return CRS.from_cf(mapping)
        return CRS(image.attrs.get("crs", 4326 if is_in_degrees else None))
    except CRSError:
        raise InputError(
            "it has no known coordinate reference system (CRS), so it cannot be placed on the map.",
            remedy='Name the one that its coordinates are in, as in assign_attrs(crs="EPSG:3005").',
        ) from None
