"""One day's pixels as a GeoTIFF, or as rows."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from pyproj import Transformer

from firemap.analyses.fine_map.results.maps import FineMaps

PIXELS_A_PART = 500_000
DEGREE_DECIMALS = 5


def geotiff(maps: FineMaps, day: int, model: str, cause: str) -> bytes:
    """Band 1 is each pixel's chance of fire. It has no data outside the boundary, or where the cell has none."""
    from rasterio.io import MemoryFile

    pixels = maps.layout.pixels
    image = np.full(pixels.whole.shape, np.nan, np.float32)
    for cell, chances in maps.of_day(day, model, cause):
        window = maps.layout.window(cell)
        image[window.slices] = chances.reshape(window.shape)
    with MemoryFile() as memory:
        with memory.open(
            driver="GTiff",
            compress="deflate",
            tiled=True,
            count=1,
            height=pixels.rows,
            width=pixels.columns,
            dtype="float32",
            nodata=np.nan,
            crs=pixels.crs,
            transform=pixels.transform(pixels.whole),
        ) as file:
            file.write(image, 1)
            file.descriptions = ["probability"]
            file.update_tags(study=maps.results.name, date=str(maps.results.dates[day]), cause=cause, model=model)
        return memory.read()


def pixel_rows(maps: FineMaps, day: int, model: str, cause: str) -> Iterator[pd.DataFrame]:
    """In parts, of which there is at least one."""
    layout = maps.layout
    to_degrees = Transformer.from_crs(layout.pixels.crs, 4326, always_xy=True)
    cell_maps = maps.of_day(day, model, cause)
    cells_a_part = max(1, PIXELS_A_PART // layout.places)
    while True:
        part = list(islice(cell_maps, cells_a_part))
        chances = np.array([cell_map.chances for cell_map in part], np.float32).reshape(-1, layout.places)
        position, place = np.nonzero(np.isfinite(chances))
        cell = np.array([cell_map.cell for cell_map in part], int)[position]
        lon, lat = to_degrees.transform(*layout.pixels.centres(*layout.row_and_column(cell, place)))
        rows = {
            "date": np.full(len(cell), maps.results.dates[day], "datetime64[s]"),
            "cell": cell,
            "lat": lat.round(DEGREE_DECIMALS),
            "lon": lon.round(DEGREE_DECIMALS),
            "probability": chances[position, place],
        }
        yield pd.DataFrame(rows)
        if len(part) < cells_a_part:
            return
