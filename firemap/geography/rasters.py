"""Reading a raster layer onto another grid."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import rasterio
import rasterio.merge
from affine import Affine
from rasterio.enums import Resampling
from rasterio.warp import reproject, transform_bounds
from rasterio.windows import Window

from firemap.errors import InputError
from firemap.geography.no_data import codes_among, codes_in_file, without_code
from firemap.inputs.maps import MapLayer

MOST_LOOKS = 5  # along a pixel's side, for a mean of directions


@contextmanager
def open_raster(layer: MapLayer) -> Iterator[rasterio.DatasetReader]:
    """Open a raster, or a mosaic of its tiles."""
    try:
        with ExitStack() as stack:
            if len(layer.paths) == 1:
                raster = stack.enter_context(rasterio.open(layer.paths[0]))
                for code in _unlabelled(layer, codes_in_file(layer.paths[0])):
                    view = stack.enter_context(rasterio.MemoryFile(without_code(raster, code), ext=".vrt"))
                    raster = stack.enter_context(view.open())
                yield raster
                return
            first = stack.enter_context(rasterio.open(layer.paths[0]))
            image, transform = rasterio.merge.merge(layer.paths, indexes=[1], dtype="float64", nodata=np.nan)
            image[np.isin(image, _unlabelled(layer, codes_among(image)))] = np.nan
            image = image * first.scales[0] + first.offsets[0]
            memory = stack.enter_context(rasterio.MemoryFile())
            height, width = image.shape[1:]
            with memory.open("GTiff", width, height, 1, first.crs, transform, "float64", np.nan) as mosaic:
                mosaic.write(image)
            yield stack.enter_context(memory.open())
    except rasterio.errors.RasterioError as error:
        raise InputError(
            f"{layer.paths[0]}: the raster cannot be read, or its tiles cannot be joined "
            f"({error}). Save it as one GeoTIFF."
        ) from None


def _unlabelled(layer: MapLayer, codes: list[float]) -> list[float]:
    """A code that the study gives a label is a class."""
    return [code for code in codes if f"{code:.10g}" not in layer.spec.labels]


def _fineness(raster: rasterio.DatasetReader, crs: str, transform: Affine) -> float:
    """About how many of the raster's pixels lie along the side of one of the grid's."""
    west, south, east, north = transform_bounds(crs, raster.crs, *(transform @ (0, 1)), *(transform @ (1, 0)))
    return float(np.nan_to_num(np.sqrt(abs((east - west) * (north - south) / raster.transform.determinant)), posinf=1))


def _warped(
    raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int], way: Resampling
) -> np.ndarray:
    image, (across, _, column, _, down, row) = np.full(shape, np.nan, np.float32), (~raster.transform @ transform)[:6]
    offsets = np.array([row, column])
    if raster.crs == crs and np.allclose([across, down, *offsets], [1, 1, *offsets.round()], 0, 1e-6):
        # The same grid: its pixels are taken as they are.
        start = offsets.round().astype(int)
        first, last = start.clip(0, raster.shape), (start + shape).clip(0, raster.shape)
        if (last > first).all():
            part = raster.read(
                1, window=Window.from_slices(*zip(first, last, strict=True)), masked=True, out_dtype="float32"
            )
            image[*map(slice, first - start, last - start)] = part.filled(np.nan)
    else:
        # Left to itself GDAL widens its kernel by a scale that it guesses anew for each tile, which ripples slopes.
        target = {"dst_transform": transform, "dst_crs": crs, "dst_nodata": np.nan, "XSCALE": 1, "YSCALE": 1}
        reproject(rasterio.band(raster, 1), image, resampling=way, **target)
    return image * np.float32(raster.scales[0]) + np.float32(raster.offsets[0])


def resampled(
    raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int], classes: bool
) -> np.ndarray:
    """From a much finer raster the mean, or the commonest class; else the interpolated value, or the nearest class."""
    if _fineness(raster, crs, transform) > 1.9:
        return _warped(raster, crs, transform, shape, Resampling.mode if classes else Resampling.average)
    return _warped(raster, crs, transform, shape, Resampling.nearest if classes else Resampling.bilinear)


def direction_means(raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int]) -> np.ndarray:
    """Each pixel's mean eastward and northward part of bearings in degrees. A negative one is flat, and has neither."""
    looks = int(np.clip(round(_fineness(raster, crs, transform)), 1, MOST_LOOKS))
    seen = _warped(
        raster, crs, transform @ Affine.scale(1 / looks), (shape[0] * looks, shape[1] * looks), Resampling.nearest
    )
    angle, by_pixel = np.radians(np.nan_to_num(seen)), (shape[0], looks, shape[1], looks)
    east, north, known = (
        own.reshape(by_pixel).sum(axis=(1, 3))
        for own in (np.sin(angle) * (seen >= 0), np.cos(angle) * (seen >= 0), ~np.isnan(seen))
    )
    return np.array([east, north]) / np.where(known > 0, known, np.nan)


def bearings(raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int]) -> np.ndarray:
    """The mean direction, so that 350° and 10° give north; -1 where there is none."""
    east, north = direction_means(raster, crs, transform, shape)
    return np.where(np.hypot(east, north) < 1e-3, -1, np.degrees(np.arctan2(east, north)) % 360)
