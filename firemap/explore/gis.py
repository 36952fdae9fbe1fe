"""A table with a row per cell, as a GeoTIFF or a GeoPackage in the study's projection."""

import io
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.store.results import Results

ENDINGS = (".tif", ".tiff", ".gpkg")


def squares(results: Results) -> Any:
    """The cells as a GeoSeries."""
    import geopandas as gpd

    return gpd.read_parquet(results.contents / "cells.parquet", columns=["geometry"]).geometry


def gis_bytes(results: Results, table: pd.DataFrame, ending: str) -> bytes:
    if "cell" not in table or not table["cell"].is_unique or "lat" not in table or "size_ha" in table:
        raise InputError(f"Only a table with one row per cell, such as day or map, can be a {ending} file.")
    shapes = squares(results).iloc[table["cell"]]
    return _geopackage(table, shapes) if ending == ".gpkg" else _geotiff(results, table, shapes)


def _geopackage(table: pd.DataFrame, shapes: Any) -> bytes:
    import geopandas as gpd

    # A date with no time of day: as a moment, a GIS would shift it into the viewer's time zone.
    dates = {name: table[name].dt.date.astype("date32[pyarrow]") for name in table.select_dtypes("datetime")}
    buffer, cells = io.BytesIO(), gpd.GeoDataFrame(table.assign(**dates), geometry=shapes.to_numpy(), crs=shapes.crs)
    cells.to_file(buffer, driver="GPKG", layer="cells", index=False, use_arrow=True, VERSION="1.3")
    return buffer.getvalue()


def _geotiff(results: Results, table: pd.DataFrame, shapes: Any) -> bytes:
    """A band for each column of numbers, with the default model's first, since a GIS opens on that."""
    from affine import Affine
    from rasterio.io import MemoryFile

    first = ("probability", results.manifest.get("occurrence", {}).get("default_model"))
    bands = sorted(
        table.select_dtypes("number").columns.drop(["cell", "lat", "lon"]), key=lambda name: name not in first
    )
    size, (west, _, _, north), corners = results.study["region"]["cell_km"] * 1000, shapes.total_bounds, shapes.bounds
    row, column = (
        np.round(at.to_numpy() / size).astype(int) for at in (north - corners["maxy"], corners["minx"] - west)
    )
    image = np.full((len(bands), row.max() + 1, column.max() + 1), np.nan, np.float32)
    image[:, row, column] = table[bands].to_numpy(np.float32, na_value=np.nan).T
    layout = dict(zip(("count", "height", "width"), image.shape, strict=True), dtype="float32", nodata=np.nan)
    place = {"crs": shapes.crs.to_wkt(), "transform": Affine(size, 0, west, 0, -size, north)}
    labels = [name for name in ("date", "issued", "cause", "model") if name in table]
    with MemoryFile() as memory:
        with memory.open(driver="GTiff", compress="deflate", **layout, **place) as file:
            file.write(image)
            file.descriptions = bands
            file.update_tags(study=results.name, **{name: table[name].astype(str).iloc[0] for name in labels})
        return memory.read()
