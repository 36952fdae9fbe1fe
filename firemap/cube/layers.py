"""Map layers measured on a grid: exactly for cells, and by sampling for the many pixels of a fine grid."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import rasterio.merge
import shapely
from exactextract import exact_extract
from exactextract.raster import RasterioRasterSource
from rasterio.enums import Resampling
from rasterio.features import rasterize
from rasterio.vrt import WarpedVRT
from rasterio.warp import reproject

from firemap.cube.grid import Grid
from firemap.errors import InputError
from firemap.inputs.maps import MapLayer, project

MOST_CLASSES = 250


def measure_cells(layer: MapLayer, grid: Grid) -> dict[str, np.ndarray]:
    """One or more values per cell, by a name that carries the unit. NaN where the layer has no data."""
    name, shapes = layer.spec.name, layer.features.get("geometry")
    if layer.measure == "distance":
        return {f"{name}: distance (km)": distance_km(shapes.array, grid)}
    if layer.measure == "length":
        columns = {f"{name}: length (km)": length_km(shapes.array, grid)}
    elif layer.measure == "share":
        columns = {f"{name}: share": grid.share(_union_near(shapes.array, grid))}
    elif layer.measure == "mean":
        mean = _raster_cells(layer, grid, ["mean"])["mean"] if shapes is None else _polygon_mean(layer, grid)
        columns = {name: np.asarray(mean, float)}
    else:
        shares = _raster_shares(layer, grid) if shapes is None else _polygon_shares(layer, grid)
        columns = {}
        for code, share in shares.items():
            key = f"{name}: share of {layer.label(code)}"
            columns[key] = columns.get(key, 0) + share
    touched = [values > 0 if layer.measure in ("length", "share") else ~np.isnan(values) for values in columns.values()]
    _require_overlap(layer, np.any(touched))
    return columns


def measure_pixels(layer: MapLayer, grid: Grid) -> tuple[np.ndarray, list[str] | None]:
    """A value per pixel, NaN for no data. For a layer of classes, also the names that the values index."""
    if layer.measure in ("distance", "length"):
        return distance_km(layer.features.geometry.array, grid), None
    if layer.kind == "raster":
        image = np.full(grid.mask.shape, np.nan)
        with _open(layer) as raster:
            reproject(
                rasterio.band(raster, 1),
                image,
                dst_transform=grid.transform,
                dst_crs=grid.crs.to_wkt(),
                dst_nodata=np.nan,
                resampling=Resampling.mode if layer.measure == "classes" else Resampling.average,
            )
            values = image[grid.mask] * raster.scales[0] + raster.offsets[0]
    elif layer.measure == "share":
        inside = _burn(layer, np.ones(len(layer.features)), grid) == 1
        return inside.astype(float), ["outside", "inside"]
    elif layer.measure == "mean":
        values = _burn(layer, layer.features["value"], grid)
    else:
        numbers, distinct = pd.factorize(layer.features["value"], sort=True)
        values = np.array([*distinct, None])[np.nan_to_num(_burn(layer, numbers, grid), nan=-1).astype(int)]
    _require_overlap(layer, pd.notna(values).any())
    if layer.measure != "classes":
        return values, None
    numbers, distinct = pd.factorize(values, sort=True)
    _limit_classes(layer, len(distinct))
    merged, labels = pd.factorize(np.array([layer.label(code) for code in distinct]))
    return np.where(numbers >= 0, merged[numbers], np.nan), [str(label) for label in labels]


def distance_km(shapes: np.ndarray, grid: Grid) -> np.ndarray:
    """From each cell's centre to the nearest shape; 0 inside a polygon."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    dimension = shapely.get_dimensions(parts)
    areas = parts[dimension == 2]
    # Single segments have tight boxes, so the index can rule out nearly all of them.
    lines = np.concatenate([parts[dimension == 1], shapely.get_rings(areas)])
    points, line = shapely.get_coordinates(lines, return_index=True)
    segments = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[line[:-1] == line[1:]])
    tree = shapely.STRtree(np.concatenate([parts[dimension == 0], segments]))
    centres = shapely.points(grid.x, grid.y)
    distance = tree.query_nearest(centres, return_distance=True, all_matches=False)[1]
    if len(areas):
        distance[shapely.STRtree(centres).query(areas, predicate="contains")[1]] = 0
    return distance / 1000


def _require_overlap(layer: MapLayer, overlaps: bool | np.bool) -> None:
    if not overlaps:
        raise InputError(
            f"{layer.paths[0]}: layer {layer.spec.name!r} has nothing in the region. Check its CRS, or remove it."
        )


def _limit_classes(layer: MapLayer, count: int) -> None:
    if count > MOST_CLASSES:
        raise InputError(
            f"{layer.paths[0]}: layer {layer.spec.name!r} has {count:,} classes; the limit is {MOST_CLASSES}. "
            "If its values are measurements, set categorical = false."
        )


def _union_near(shapes: np.ndarray, grid: Grid) -> shapely.Geometry:
    return shapely.union_all(shapes[shapely.intersects(shapes, shapely.box(*grid.bounds))])


def length_km(lines: np.ndarray, grid: Grid) -> np.ndarray:
    # Moved a millimetre, so that a line along a cell's edge counts in one cell and not in two.
    lines = shapely.transform(np.asarray(lines[shapely.get_dimensions(lines) == 1]), lambda points: points + 1e-3)
    line, cell = shapely.STRtree(grid.squares).query(lines, predicate="intersects")
    lengths = shapely.length(shapely.intersection(lines[line], grid.squares[cell]))
    return np.bincount(cell, lengths, len(grid)) / 1000


def _polygon_shares(layer: MapLayer, grid: Grid) -> dict[object, np.ndarray]:
    near = layer.features[layer.features.intersects(shapely.box(*grid.bounds))]
    _limit_classes(layer, near["value"].nunique())
    shares = {value: grid.share(group.union_all()) for value, group in near.groupby("value")}
    return {value: share for value, share in shares.items() if share.any()}


def _polygon_mean(layer: MapLayer, grid: Grid) -> np.ndarray:
    polygons = np.asarray(layer.features.geometry.array)
    polygon, cell = shapely.STRtree(grid.squares).query(polygons, predicate="intersects")
    area = shapely.area(shapely.intersection(polygons[polygon], grid.squares[cell]))
    weighted = np.bincount(cell, area * layer.features["value"].to_numpy()[polygon], len(grid))
    with np.errstate(invalid="ignore"):
        return weighted / np.bincount(cell, area, len(grid))


def _burn(layer: MapLayer, values: np.ndarray, grid: Grid) -> np.ndarray:
    shapes = zip(layer.features.geometry, values, strict=True)
    return rasterize(shapes, grid.mask.shape, transform=grid.transform, fill=np.nan, dtype="float64")[grid.mask]


@contextmanager
def _open(layer: MapLayer) -> Iterator[rasterio.DatasetReader]:
    """Open a raster, or a mosaic of its tiles."""
    try:
        with ExitStack() as stack:
            if len(layer.paths) == 1:
                raster = stack.enter_context(rasterio.open(layer.paths[0]))
                code = _undeclared_no_data(raster)
                yield raster if code is None else stack.enter_context(WarpedVRT(raster, src_nodata=code, nodata=code))
                return
            first = stack.enter_context(rasterio.open(layer.paths[0]))
            image, transform = rasterio.merge.merge(layer.paths, indexes=[1], dtype="float64", nodata=np.nan)
            image[_is_no_data_code(image)] = np.nan
            image = image * first.scales[0] + first.offsets[0]
            memory = stack.enter_context(rasterio.MemoryFile())
            height, width = image.shape[1:]
            with memory.open("GTiff", width, height, 1, first.crs, transform, "float64", np.nan) as mosaic:
                mosaic.write(image)
            yield stack.enter_context(memory.open())
    except rasterio.errors.RasterioError as error:
        raise InputError(f"{layer.paths[0]}: the raster cannot be read ({error}). Save it as one GeoTIFF.") from None


def _is_no_data_code(values: np.ndarray) -> np.ndarray:
    return np.isin(values, (-9999, -32767, -32768)) | (values < -1e30)


def _undeclared_no_data(raster: rasterio.DatasetReader) -> float | None:
    """Rasters often mark no data with one of the usual codes, and lose the tag that says so."""
    if raster.nodata is not None:
        return None
    lowest = np.fmin.reduce(raster.read(1, out_shape=tuple(min(size, 4000) for size in raster.shape)), axis=None)
    return float(lowest) if _is_no_data_code(lowest) else None


def _raster_cells(layer: MapLayer, grid: Grid, statistics: list[str]) -> pd.DataFrame:
    with _open(layer) as raster:
        squares = gpd.GeoDataFrame(geometry=shapely.segmentize(grid.squares, grid.size / 4), crs=grid.crs)
        squares = project(squares, raster.crs)
        _require_overlap(layer, len(squares) == len(grid))
        return exact_extract(RasterioRasterSource(raster, 1), squares, statistics, output="pandas")


def _raster_shares(layer: MapLayer, grid: Grid) -> dict[object, np.ndarray]:
    found = _raster_cells(layer, grid, ["unique", "frac"])
    sizes = found["unique"].map(len).to_numpy()
    codes, code = np.unique(np.concatenate(found["unique"]), return_inverse=True)
    _limit_classes(layer, len(codes))
    shares = np.zeros((len(codes), len(grid)))
    shares[code, np.repeat(np.arange(len(grid)), sizes)] = np.concatenate(found["frac"])
    shares[:, sizes == 0] = np.nan
    return dict(zip(codes, shares, strict=True))
