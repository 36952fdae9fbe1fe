"""One susceptibility map as a Cloud-Optimised GeoTIFF."""

import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from firemap.analyses.susceptibility.results import two_way
from firemap.analyses.susceptibility.results.models import EXPORTED, MAPS, NEED_VALIDATION, TWO_WAY, Maps
from firemap.errors import choose
from firemap.geography.pixels import NO_DATA, TILE, Window
from firemap.threads import CORES, in_parallel

CACHE_MB = 64
OF_CLASSES = (TWO_WAY, "hardly_seen")


def _listed(breaks: Iterable[float]) -> str:
    """Rounded as the pixels are, so that the many which lie on a break stay in their class."""
    return ", ".join(str(float(np.float32(value))) for value in breaks)


def _tags(maps: Maps, name: str) -> dict[str, str]:
    factors = maps.stored.summary["kept"] if name == "boosted" else maps.names
    tags = {"study": maps.stored.results.name, "cause": maps.cause, "factors": ", ".join(factors)}
    if name not in ("logistic", "boosted"):
        tags |= {"discount": f"{maps.discount:g}", "weighting": maps.weighting, "combination": maps.combination}
    if name in ("ebf", *MAPS):
        tags["class_breaks"] = _listed(maps.breaks(name))
    if name == TWO_WAY:
        tags["belief_breaks"] = _listed(maps.two_way_breaks.belief)
        tags["relative_spread_breaks"] = _listed(maps.two_way_breaks.relative_spread)
        tags |= {f"class_{number:02}": words for number, words in enumerate(two_way.CLASS_NAMES)}
    return tags


def write_geotiff(maps: Maps, name: str, file: BinaryIO, colour_limits: Iterable[float] | None = None) -> None:
    """Its tags say how it was made and where its classes break. `colour_limits` are the ends of a continuous scale."""
    import rasterio
    import rasterio.shutil

    pixels = maps.stored.pixels
    name = choose("map", name, EXPORTED)
    if name in NEED_VALIDATION:
        maps.require_validation()
    of_classes = name in OF_CLASSES

    def image(window: Window) -> np.ndarray:
        values = maps.values([name], partial(maps.stored.read, window=window))[name]
        return np.nan_to_num(values, nan=NO_DATA).astype(np.uint8) if of_classes else values.astype(np.float32)

    tags = _tags(maps, name)
    if colour_limits is not None:
        tags["colour_limits"] = ", ".join(f"{limit:g}" for limit in colour_limits)
    layout = {
        "width": pixels.columns,
        "height": pixels.rows,
        "count": 1,
        "dtype": "uint8" if of_classes else "float32",
        "nodata": NO_DATA if of_classes else np.nan,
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
            if name == TWO_WAY:
                raster.write_colormap(1, dict(enumerate(tuple(bytes.fromhex(rgb[1:])) for rgb in two_way.COLOURS)))
            for some in (windows[start : start + 4 * CORES] for start in range(0, len(windows), 4 * CORES)):
                for window, values in zip(some, in_parallel(image, some), strict=True):
                    raster.write(values, 1, window=rasterio.windows.Window.from_slices(*window.slices))
        options = {
            "compress": "deflate",
            "level": 1,
            "resampling": "nearest" if of_classes else "average",
            "num_threads": CORES,
            "bigtiff": "if_safer",
        }
        rasterio.shutil.copy(plain, optimised, driver="COG", **options)
        with optimised.open("rb") as finished:
            shutil.copyfileobj(finished, file)
