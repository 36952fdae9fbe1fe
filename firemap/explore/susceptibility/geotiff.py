"""One susceptibility map as a Cloud-Optimised GeoTIFF."""

import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from firemap.errors import choose
from firemap.explore.susceptibility.models import MAPS, Maps
from firemap.pixels import TILE, Window
from firemap.threads import CORES, in_parallel

CACHE_MB = 64


def write_geotiff(maps: Maps, name: str, file: BinaryIO) -> None:
    """Its tags say how it was made, and where its five classes break."""
    import rasterio
    import rasterio.shutil

    pixels, name = maps.stored.pixels, choose("map", name, ("ebf", *MAPS))
    if name not in ("ebf", *maps.on_offer):
        maps.require_validation()

    def image(window: Window) -> np.ndarray:
        return maps.values([name], partial(maps.stored.read, window=window))[name].astype(np.float32)

    tags = {
        "study": maps.stored.results.name,
        "cause": maps.cause,
        "class_breaks": ", ".join(map(str, maps.breaks(name))),
    }
    tags["factors"] = ", ".join(maps.stored.summary["kept"] if name == "boosted" else maps.names)
    if name not in ("logistic", "boosted"):
        tags |= {"discount": f"{maps.discount:g}", "weighting": maps.weighting, "combination": maps.combination}
    layout = {"width": pixels.columns, "height": pixels.rows, "count": 1, "dtype": "float32", "nodata": np.nan}
    layout |= {
        "crs": pixels.crs,
        "transform": pixels.transform(pixels.whole),
        "tiled": True,
        "blockxsize": TILE,
        "blockysize": TILE,
    }
    # The format's overviews come first in the file, so it can be made only from a finished raster.
    with tempfile.TemporaryDirectory() as scratch, rasterio.Env(GDAL_CACHEMAX=CACHE_MB * 2**20):
        plain, optimised, windows = Path(scratch, "plain.tif"), Path(scratch, "optimised.tif"), pixels.tiles
        with rasterio.open(plain, "w", driver="GTiff", **layout) as raster:
            raster.descriptions = [name]
            raster.update_tags(**tags)
            for some in (windows[start : start + 4 * CORES] for start in range(0, len(windows), 4 * CORES)):
                for window, values in zip(some, in_parallel(image, some), strict=True):
                    raster.write(values, 1, window=rasterio.windows.Window.from_slices(*window.slices))
        options = {
            "compress": "deflate",
            "level": 1,
            "resampling": "average",
            "num_threads": CORES,
            "bigtiff": "if_safer",
        }
        rasterio.shutil.copy(plain, optimised, driver="COG", **options)
        with optimised.open("rb") as finished:
            shutil.copyfileobj(finished, file)
