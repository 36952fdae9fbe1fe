"""A table with a row per cell, as a GeoTIFF or a GeoPackage in the study's projection."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.exports.gridding import Raster, cell_raster
from firemap.exports.overwriting import refusal
from firemap.exports.shapes import squares as squares
from firemap.store.results import Results

ENDINGS = (".tif", ".tiff", ".gpkg")
LAYER = "cells"
COLUMNS_WRITTEN = "firemap_columns"  # in the layer's metadata
SQLITE_MARK = b"SQLite format 3"


def gis_bytes(results: Results, table: pd.DataFrame, ending: str) -> bytes:
    shapes = _shapes_of(results, table, ending)
    if ending != ".gpkg":
        return _geotiff(results, table)
    buffer = io.BytesIO()
    _write_layer(table, shapes, buffer)
    return buffer.getvalue()


def _shapes_of(results: Results, table: pd.DataFrame, ending: str) -> Any:
    if "cell" not in table or not table["cell"].is_unique or "lat" not in table or "size_ha" in table:
        raise InputError(f"Only a table with one row per cell, such as day or map, can be a {ending} file.")
    return squares(results).iloc[table["cell"]]


def _write_layer(table: pd.DataFrame, shapes: Any, target: Path | io.BytesIO) -> None:
    import geopandas as gpd

    # A date with no time of day: as a moment, a GIS would shift it into the viewer's time zone.
    dates = {name: table[name].dt.date.astype("date32[pyarrow]") for name in table.select_dtypes("datetime")}
    cells = gpd.GeoDataFrame(table.assign(**dates), geometry=shapes.to_numpy(), crs=shapes.crs)
    about = {COLUMNS_WRITTEN: json.dumps(list(table.columns))}
    cells.to_file(target, driver="GPKG", layer=LAYER, index=False, use_arrow=True, VERSION="1.3", layer_metadata=about)


def put_in_geopackage(results: Results, table: pd.DataFrame, path: Path, overwrite: bool) -> None:
    """Add firemap's layer to a GeoPackage that exists, or replace it there. Its other layers stay."""
    import pyogrio

    shapes = _shapes_of(results, table, ".gpkg")
    with path.open("rb") as file:
        is_database = file.read(len(SQLITE_MARK)) == SQLITE_MARK
    try:
        # GDAL deletes a file that it cannot open, as it does one that has rasters only.
        layers = [name.casefold() for name, _ in pyogrio.list_layers(path)] if is_database else []
    except pyogrio.errors.DataSourceError:
        layers = []
    if not overwrite and not layers:
        raise refusal(path, "it exists, and is not a GeoPackage of shapes")
    if not overwrite and LAYER in layers:
        about = pyogrio.read_info(path, LAYER)
        written = json.loads((about["layer_metadata"] or {}).get(COLUMNS_WRITTEN, "[]"))
        if "cell" not in about["fields"] or not set(about["fields"]) <= {*written, *table.columns}:
            raise refusal(path, f"its layer {LAYER!r} has columns that firemap did not write")
    try:
        _write_layer(table, shapes, path)
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"the file cannot be written ({error}).",
            file=path,
            setting="--out",
            remedy="Close it, or choose another --out.",
        ) from None


def _geotiff(results: Results, table: pd.DataFrame) -> bytes:
    """A pixel for each cell, and a band for each column of numbers."""
    bands = _bands(results, table)
    by_cell = np.full((len(bands), len(results.table("cells"))), np.nan, np.float32)
    by_cell[:, table["cell"]] = table[bands].to_numpy(np.float32, na_value=np.nan).T
    raster = cell_raster(results.built)
    tags = {name: table[name].astype(str).iloc[0] for name in ("date", "issued", "cause", "model") if name in table}
    return geotiff_bytes(raster, raster.image(by_cell), bands, {"study": results.name} | tags)


def geotiff_bytes(raster: Raster, images: np.ndarray, names: list[str], tags: dict[str, str], **options: str) -> bytes:
    """A band for each of `images`, with NaN for no data. `options` are GDAL's, and may name another driver."""
    from rasterio.io import MemoryFile

    height, width = raster.shape
    with MemoryFile() as memory:
        with memory.open(
            count=len(images),
            height=height,
            width=width,
            dtype="float32",
            nodata=np.nan,
            crs=raster.crs.to_wkt(),
            transform=raster.transform,
            **{"driver": "GTiff", "compress": "deflate"} | options,
        ) as file:
            file.write(images)
            file.descriptions = names
            file.update_tags(**tags)
        return memory.read()


def _bands(results: Results, table: pd.DataFrame) -> list[str]:
    """The default model's chance comes first, since a GIS opens on that band."""
    leading = {"probability"}
    if results.has_daily_maps:
        leading.add(results.occurrence.default_model)
    numbers = table.select_dtypes("number").columns.drop(["cell", "lat", "lon"])
    return sorted(numbers, key=lambda name: name not in leading)
