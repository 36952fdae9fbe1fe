"""NetCDF-4 files by the CF conventions, which need NetCDF's own strings from version 1.8 on."""

import io
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.exports.gridding import GRID_MAPPING, Cube, Raster, Variable, Variables, gridded
from firemap.exports.shapes import is_of_cells
from firemap.store.results import Results
from firemap.weather.variables import WEATHER, weather_variable

CONVENTIONS = "CF-1.8"
SOURCE = "firemap"
DATE_ENCODING = {"units": "days since 1970-01-01", "calendar": "standard"}
DATE_BOUNDS = "date_bounds"
LOCAL_DAYS = "Calendar days in the region's local time."
MOST_VALUES = 200_000_000  # 0.8 GB of memory
# As UDUNITS writes them.
CF_UNITS = {"°C": "degC", "km/h": "km h-1", "%": "percent", "mm": "mm", "": "1"}
LABELS = ("date", "cause", "model", "zone")  # the columns that may be a table's dimensions


def dated(cube: Cube, dates: np.ndarray) -> Cube:
    """With the coordinate `date`, each of which runs from one midnight to the next."""
    dates = dates.astype("datetime64[D]")
    about = {
        "standard_name": "time",
        "axis": "T",
        "bounds": DATE_BOUNDS,
        "comment": LOCAL_DAYS,
    }
    coordinates = {
        "date": Variable(("date",), dates, about),
        DATE_BOUNDS: Variable(("date", "bounds"), np.column_stack([dates, dates + 1]), {}),
    }
    return Cube(cube.variables, coordinates | cube.coordinates, cube.attrs)


def weather_attrs(name: str) -> dict[str, str]:
    variable = weather_variable(name)
    return {"long_name": variable.label, "units": CF_UNITS.get(variable.unit, variable.unit)}


def netcdf_bytes(cube: Cube) -> bytes:
    import h5netcdf

    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        _set_attributes(file, {"Conventions": CONVENTIONS, "source": SOURCE} | cube.attrs)
        for variable in (cube.coordinates | cube.variables).values():
            for dim, size in zip(variable.dims, np.shape(variable.values), strict=True):
                if dim not in file.dimensions:
                    file.dimensions[dim] = size
        for name, variable in cube.coordinates.items():
            _add(file, name, variable, may_be_unknown=False)
        for name, variable in cube.variables.items():
            if GRID_MAPPING in cube.coordinates and "x" in variable.dims:
                variable = variable._replace(attrs=variable.attrs | {"coordinates": f"lat lon {GRID_MAPPING}"})
            _add(file, name, variable, may_be_unknown=True)
    return buffer.getvalue()


def _add(file: Any, name: str, variable: Variable, may_be_unknown: bool) -> None:
    import h5py

    values = np.asarray(variable.values)
    attrs = variable.attrs
    options: dict[str, Any] = {"compression": "gzip", "shuffle": True} if values.ndim > 1 else {}
    if values.dtype.kind == "M":
        values = values.astype("datetime64[D]").astype(np.int32)
        attrs = attrs if name == DATE_BOUNDS else attrs | DATE_ENCODING  # bounds take their coordinate's
    elif values.dtype.kind in "UOT":
        values = values.astype(object)
        options = {"dtype": h5py.string_dtype()}
    elif values.dtype.kind == "f" and may_be_unknown:
        options["fillvalue"] = values.dtype.type(np.nan)
    _set_attributes(file.create_variable(name, variable.dims, data=values, **options), attrs)


def _set_attributes(owner: Any, attrs: dict[str, Any]) -> None:
    """Text is written as characters, which older readers take too."""
    for name, value in attrs.items():
        if not isinstance(value, str):
            owner.attrs[name] = value
        elif value:
            owner.attrs[name] = np.bytes_(value.encode()) if value.isascii() else value


def table_cube(results: Results, table: pd.DataFrame) -> Cube:
    """A variable for each column of numbers, by cell or by zone, and by any date, cause and model."""
    of_cells = is_of_cells(results, table)
    labels = [name for name in LABELS if name in table and not (of_cells and name == "zone")]
    keys = [*labels, "cell"] if of_cells else labels
    is_placed = of_cells or ("zone" in table and "date" in table and "lat" not in table)
    if table.empty or not is_placed or table.duplicated(keys).any() or table[keys].isna().any(axis=None):
        raise InputError(
            "Only a map, such as day, or a table with one row per date and zone, such as outlook, can be a .nc file.",
            remedy="Use .csv, .json or .parquet.",
        )

    attrs = {"title": results.name}
    positions = {}
    values_of = {}
    for name in labels:
        positions[name], values_of[name] = pd.factorize(table[name], sort=name == "date")
        if name in ("cause", "model") and len(values_of[name]) == 1:
            attrs[name] = str(values_of.pop(name)[0])
            del positions[name]
    shape = [len(values) for values in values_of.values()]
    if of_cells:
        positions["cell"] = table["cell"].to_numpy()
        shape.append(len(results.table("cells")))

    columns = table.drop(columns=[*keys, "lat", "lon"], errors="ignore").select_dtypes(["number", "bool"])
    if np.prod(shape) * columns.shape[1] > MOST_VALUES:
        raise InputError(
            f"A .nc file holds at most {MOST_VALUES:,} values.", remedy="Choose one --season, or use .parquet."
        )
    variables = {}
    for name, column in columns.items():
        values = np.full(shape, np.nan, np.float32)
        values[tuple(positions.values())] = column.to_numpy(np.float32, na_value=np.nan)
        variables[_variable_name(name)] = Variable(tuple(positions), values, _column_attrs(name))

    dates = values_of.pop("date", None)
    coordinates = {name: Variable((name,), np.array(values, object), {}) for name, values in values_of.items()}
    cube = Cube(variables, coordinates, attrs)
    if dates is not None:
        cube = dated(cube, np.array(dates, "datetime64[D]"))
    return gridded(results, cube) if of_cells else cube


def _variable_name(column: str) -> str:
    """A layer or a model may be called anything, but a slash would start a group, and a dimension's name is taken."""
    name = column.replace("/", "_")
    return f"{name}_column" if name in ("x", "y", "bounds", DATE_BOUNDS, GRID_MAPPING) else name


def _column_attrs(name: str) -> dict[str, str]:
    return weather_attrs(name) if name in WEATHER else {"long_name": name.replace("_", " ")}


def geotiff_cube(geotiff: bytes) -> Cube:
    """A variable for each band."""
    from pyproj import CRS
    from rasterio.io import MemoryFile

    with MemoryFile(geotiff) as memory, memory.open() as file:
        raster = Raster(CRS(file.crs.to_wkt()), file.transform, file.shape)
        images = file.read(masked=True, out_dtype="float32").filled(np.nan)
        names = file.descriptions
        tags = file.tags()
    tags.pop("AREA_OR_POINT", None)
    variables: Variables = {
        name: Variable(("y", "x"), image, _column_attrs(name) | {"grid_mapping": GRID_MAPPING})
        for name, image in zip(names, images, strict=True)
    }
    return Cube(variables, raster.coordinates(), tags)
