"""One susceptibility map as a Cloud-Optimised GeoTIFF."""

import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from firemap.analyses.susceptibility.results import two_way
from firemap.analyses.susceptibility.results.maps import EXPORTED, MAPS, TWO_WAY, Maps
from firemap.errors import choose
from firemap.geography.pixels import NO_DATA, TILE, Window
from firemap.threads import CORES, in_parallel

CACHE_BYTES = 64 * 2**20
TILES_AT_ONCE = 4 * CORES
MAPS_OF_CLASSES = (TWO_WAY, "hardly_seen")


def write_geotiff(maps: Maps, name: str, file: BinaryIO, colour_limits: Iterable[float] | None = None) -> None:
    """Its tags say how it was made and where its classes break. `colour_limits` are the ends of a continuous scale."""
    import rasterio
    import rasterio.shutil

    choose("map", name, EXPORTED)
    tags = _tags(maps, name)
    if colour_limits is not None:
        tags["colour_limits"] = ", ".join(f"{limit:g}" for limit in colour_limits)
    # The format's overviews come first in the file, so it can be made only from a finished raster.
    with tempfile.TemporaryDirectory() as scratch, rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES):
        plain = Path(scratch, "plain.tif")
        optimised = Path(scratch, "optimised.tif")
        _write_plain(maps, name, tags, plain)
        rasterio.shutil.copy(
            plain,
            optimised,
            driver="COG",
            compress="deflate",
            level=1,
            resampling="nearest" if name in MAPS_OF_CLASSES else "average",
            num_threads=CORES,
            bigtiff="if_safer",
        )
        with optimised.open("rb") as finished:
            shutil.copyfileobj(finished, file)


def _write_plain(maps: Maps, name: str, tags: dict[str, str], path: Path) -> None:
    import rasterio

    pixels = maps.stored.pixels
    has_classes = name in MAPS_OF_CLASSES
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        width=pixels.columns,
        height=pixels.rows,
        count=1,
        dtype="uint8" if has_classes else "float32",
        nodata=NO_DATA if has_classes else np.nan,
        crs=pixels.crs,
        transform=pixels.transform(pixels.whole),
        tiled=True,
        blockxsize=TILE,
        blockysize=TILE,
    ) as raster:
        raster.descriptions = [name]
        raster.update_tags(**tags)
        if name == TWO_WAY:
            colours = [tuple(bytes.fromhex(colour.removeprefix("#"))) for colour in two_way.COLOURS]
            raster.write_colormap(1, dict(enumerate(colours)))
        tiles = pixels.tiles
        for start in range(0, len(tiles), TILES_AT_ONCE):
            batch = tiles[start : start + TILES_AT_ONCE]
            images = in_parallel(partial(_image, maps, name), batch)
            for tile, image in zip(batch, images, strict=True):
                raster.write(image, 1, window=rasterio.windows.Window.from_slices(*tile.slices))


def _image(maps: Maps, name: str, window: Window) -> np.ndarray:
    values = maps.values([name], partial(maps.stored.read, window=window))[name]
    if name in MAPS_OF_CLASSES:
        return np.nan_to_num(values, nan=NO_DATA).astype(np.uint8)
    return values.astype(np.float32)


def _tags(maps: Maps, name: str) -> dict[str, str]:
    factors = maps.stored.summary.kept if name == "boosted" else maps.factor_names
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


def _listed(breaks: Iterable[float]) -> str:
    """Rounded as the pixels are, so that the many which lie on a break stay in their class."""
    return ", ".join(str(float(np.float32(value))) for value in breaks)
