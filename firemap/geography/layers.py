"""Map layers measured on the cells."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from exactextract import exact_extract
from exactextract.raster import RasterioRasterSource
from pyproj import CRS

from firemap.errors import InputError
from firemap.geography.grid import Grid
from firemap.geography.rasters import direction_means, open_raster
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
    elif layer.measure == "direction":
        with open_raster(layer) as raster:
            east, north = direction_means(raster, grid.crs.to_wkt(), grid.transform, grid.mask.shape)[:, grid.mask]
        columns = {f"{name}: eastward": east, f"{name}: northward": north}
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


def limit_classes(layer: MapLayer, count: int) -> None:
    if count > MOST_CLASSES:
        raise InputError(
            f"layer {layer.spec.name!r} has {count:,} classes; the limit is {MOST_CLASSES}.",
            file=layer.paths[0],
            setting="layers.categorical",
            remedy="If its values are measurements, set categorical = false.",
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
    limit_classes(layer, near["value"].nunique())
    shares = {value: grid.share(group.union_all()) for value, group in near.groupby("value")}
    return {value: share for value, share in shares.items() if share.any()}


def _polygon_mean(layer: MapLayer, grid: Grid) -> np.ndarray:
    polygons = np.asarray(layer.features.geometry.array)
    polygon, cell = shapely.STRtree(grid.squares).query(polygons, predicate="intersects")
    area = shapely.area(shapely.intersection(polygons[polygon], grid.squares[cell]))
    weighted = np.bincount(cell, area * layer.features["value"].to_numpy()[polygon], len(grid))
    with np.errstate(invalid="ignore"):
        return weighted / np.bincount(cell, area, len(grid))


def _raster_cells(layer: MapLayer, grid: Grid, statistics: list[str]) -> pd.DataFrame:
    with open_raster(layer) as raster:
        squares = gpd.GeoDataFrame(geometry=shapely.segmentize(grid.squares, grid.size / 4), crs=grid.crs)
        squares = project(squares, raster.crs)
        _require_overlap(layer, len(squares) == len(grid))
        return exact_extract(RasterioRasterSource(raster, 1), squares, statistics, output="pandas")


def _raster_shares(layer: MapLayer, grid: Grid) -> dict[object, np.ndarray]:
    found = _raster_cells(layer, grid, ["unique", "frac"])
    sizes = found["unique"].map(len).to_numpy()
    codes, code = np.unique(np.concatenate(found["unique"]), return_inverse=True)
    limit_classes(layer, len(codes))
    shares = np.zeros((len(codes), len(grid)))
    shares[code, np.repeat(np.arange(len(grid)), sizes)] = np.concatenate(found["frac"])
    shares[:, sizes == 0] = np.nan
    return dict(zip(codes, shares, strict=True))


def moved(shape: shapely.Geometry, crs: CRS, to: CRS | str) -> shapely.Geometry:
    if crs == to:
        return shape
    return project(gpd.GeoDataFrame(geometry=[shape.segmentize(1000)], crs=crs), CRS(to)).geometry.iloc[0]
