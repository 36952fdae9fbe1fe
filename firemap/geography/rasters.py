"""Reading a raster layer onto another grid, which is given by its CRS, transform and shape."""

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
from firemap.geography.terrain import NO_BEARING
from firemap.inputs.maps import MapLayer

MUCH_FINER = 1.9  # raster pixels along the side of one of the grid's
MOST_SAMPLES_A_SIDE = 5  # of a pixel, for a mean of directions
SHORTEST_MEAN_VECTOR = 1e-3  # a shorter mean of unit vectors points nowhere
SAME_GRID_PIXELS = 1e-6


@contextmanager
def open_raster(layer: MapLayer) -> Iterator[rasterio.DatasetReader]:
    """Open a raster, or a mosaic of its tiles."""
    try:
        with ExitStack() as stack:
            if layer.geotiff:
                yield stack.enter_context(stack.enter_context(rasterio.MemoryFile(layer.geotiff)).open())
            elif len(layer.paths) == 1:
                yield _open_file(layer, stack)
            else:
                yield _open_mosaic(layer, stack)
    except rasterio.errors.RasterioError as error:
        raise InputError(
            f"the raster cannot be read, or its tiles cannot be joined ({error}).",
            file=layer.paths[0],
            remedy="Save it as one GeoTIFF.",
        ) from None


def _open_file(layer: MapLayer, stack: ExitStack) -> rasterio.DatasetReader:
    [path] = layer.paths
    raster = stack.enter_context(rasterio.open(path))
    for code in _unlabelled(layer, codes_in_file(path)):
        virtual = stack.enter_context(rasterio.MemoryFile(without_code(raster, code), ext=".vrt"))
        raster = stack.enter_context(virtual.open())
    return raster


def _open_mosaic(layer: MapLayer, stack: ExitStack) -> rasterio.DatasetReader:
    first_tile = stack.enter_context(rasterio.open(layer.paths[0]))
    image, transform = rasterio.merge.merge(layer.paths, indexes=[1], dtype="float64", nodata=np.nan)
    image[np.isin(image, _unlabelled(layer, codes_among(image)))] = np.nan
    image = image * first_tile.scales[0] + first_tile.offsets[0]
    _, height, width = image.shape
    memory = stack.enter_context(rasterio.MemoryFile())
    with memory.open("GTiff", width, height, 1, first_tile.crs, transform, "float64", np.nan) as mosaic:
        mosaic.write(image)
    return stack.enter_context(memory.open())


def _unlabelled(layer: MapLayer, codes: list[float]) -> list[float]:
    """A code that the study gives a label is a class."""
    return [code for code in codes if f"{code:.10g}" not in layer.settings.labels]


def resampled(
    raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int], has_classes: bool
) -> np.ndarray:
    """From a much finer raster the mean, or the commonest class; else the interpolated value, or the nearest class."""
    if _fineness(raster, crs, transform) > MUCH_FINER:
        method = Resampling.mode if has_classes else Resampling.average
    else:
        method = Resampling.nearest if has_classes else Resampling.bilinear
    return _warped(raster, crs, transform, shape, method)


def _fineness(raster: rasterio.DatasetReader, crs: str, transform: Affine) -> float:
    """About how many of the raster's pixels lie along the side of one of the grid's."""
    south_west = transform @ (0, 1)
    north_east = transform @ (1, 0)
    west, south, east, north = transform_bounds(crs, raster.crs, *south_west, *north_east)
    raster_pixels = abs((east - west) * (north - south) / raster.transform.determinant)
    return float(np.nan_to_num(np.sqrt(raster_pixels), posinf=1))


def _warped(
    raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int], method: Resampling
) -> np.ndarray:
    image = np.full(shape, np.nan, np.float32)
    corner = _corner_on_same_grid(raster, crs, transform)
    if corner is not None:
        _copy_pixels(raster, corner, image)
    else:
        # Left to itself GDAL widens its kernel by a scale that it guesses anew for each tile, which ripples slopes.
        reproject(
            rasterio.band(raster, 1),
            image,
            dst_transform=transform,
            dst_crs=crs,
            dst_nodata=np.nan,
            resampling=method,
            XSCALE=1,
            YSCALE=1,
        )
    return image * np.float32(raster.scales[0]) + np.float32(raster.offsets[0])


def _corner_on_same_grid(raster: rasterio.DatasetReader, crs: str, transform: Affine) -> np.ndarray | None:
    """The raster's row and column at the grid's corner. None unless their pixels coincide."""
    column_scale, _, column, _, row_scale, row, *_ = ~raster.transform @ transform
    corner = np.array([row, column])
    is_same_size = np.allclose([column_scale, row_scale], 1, rtol=0, atol=SAME_GRID_PIXELS)
    is_aligned = np.allclose(corner, corner.round(), rtol=0, atol=SAME_GRID_PIXELS)
    if raster.crs == crs and is_same_size and is_aligned:
        return corner.round().astype(int)
    return None


def _copy_pixels(raster: rasterio.DatasetReader, corner: np.ndarray, image: np.ndarray) -> None:
    """Fill the part of the image that the raster reaches."""
    top, left = corner.clip(0, raster.shape)
    bottom, right = (corner + image.shape).clip(0, raster.shape)
    if bottom <= top or right <= left:
        return
    part = raster.read(1, window=Window.from_slices((top, bottom), (left, right)), masked=True, out_dtype="float32")
    row, column = corner
    image[top - row : bottom - row, left - column : right - column] = part.filled(np.nan)


def direction_means(
    raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's mean eastward and northward part of bearings in degrees. A negative one is flat, and has neither."""
    rows, columns = shape
    samples = int(np.clip(round(_fineness(raster, crs, transform)), 1, MOST_SAMPLES_A_SIDE))
    finer = transform @ Affine.scale(1 / samples)
    degrees = _warped(raster, crs, finer, (rows * samples, columns * samples), Resampling.nearest)

    def sum_by_pixel(image: np.ndarray) -> np.ndarray:
        return image.reshape(rows, samples, columns, samples).sum(axis=(1, 3))

    angle = np.radians(np.nan_to_num(degrees))
    has_bearing = degrees >= 0
    east = sum_by_pixel(np.where(has_bearing, np.sin(angle), 0))
    north = sum_by_pixel(np.where(has_bearing, np.cos(angle), 0))
    known = sum_by_pixel(~np.isnan(degrees))
    known = np.where(known > 0, known, np.nan)
    return east / known, north / known


def bearings(raster: rasterio.DatasetReader, crs: str, transform: Affine, shape: tuple[int, int]) -> np.ndarray:
    """The mean direction in degrees, so that 350° and 10° give north; NO_BEARING where there is none."""
    east, north = direction_means(raster, crs, transform, shape)
    degrees = np.degrees(np.arctan2(east, north)) % 360
    return np.where(np.hypot(east, north) < SHORTEST_MEAN_VECTOR, NO_BEARING, degrees)
