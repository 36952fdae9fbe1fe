"""Map layers measured on the cells."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from exactextract import exact_extract
from exactextract.raster import RasterioRasterSource

from firemap.geography.grid import METRES_A_KM, Grid
from firemap.geography.nearby import nearby_sum
from firemap.geography.rasters import direction_means, open_raster
from firemap.inputs.layer_checks import limit_classes, nothing_in_region
from firemap.inputs.maps import MapLayer, project

POINT, LINE, POLYGON = range(3)  # a shape's dimension
NUDGE_M = 1e-3


def measure_cells(layer: MapLayer, grid: Grid) -> dict[str, np.ndarray]:
    """One or more values per cell, by a name that carries the unit. NaN where the layer has no data."""
    name = layer.settings.name
    if layer.measure == "distance":
        return {f"{name}: distance (km)": distance_km(layer.features.geometry.array, grid)}
    if layer.settings.builtin == "population":
        # One city would otherwise squeeze all the countryside into the first span of a spline.
        return {f"{name}: people nearby (log10)": np.log10(1 + _raster_mean(layer, grid))}

    if layer.measure == "length":
        columns = {f"{name}: length (km)": length_km(layer.features.geometry.array, grid)}
    elif layer.measure == "share":
        columns = {f"{name}: share": _covered_share(layer.features.geometry.array, grid)}
    elif layer.measure == "sum":
        columns = {f"{name}: log10(1 + sum nearby)": np.log10(1 + _sum_nearby(layer, grid))}
    elif layer.measure == "direction":
        columns = _direction_columns(layer, grid)
    elif layer.measure == "mean":
        columns = {name: _raster_mean(layer, grid) if layer.kind == "raster" else _polygon_mean(layer, grid)}
    else:
        columns = _class_columns(layer, grid)

    if layer.measure in ("length", "share", "sum"):
        overlaps = any((values > 0).any() for values in columns.values())
    else:
        overlaps = any(not np.isnan(values).all() for values in columns.values())
    if not overlaps:
        raise nothing_in_region(layer)
    return columns


def single_parts(shapes: np.ndarray) -> np.ndarray:
    """Plain points, lines and polygons. It takes two passes, as a collection may hold multi-part shapes."""
    return shapely.get_parts(shapely.get_parts(shapes))


def distance_km(shapes: np.ndarray, grid: Grid) -> np.ndarray:
    """From each cell's centre to the nearest shape; 0 inside a polygon."""
    parts = single_parts(shapes)
    dimension = shapely.get_dimensions(parts)
    polygons = parts[dimension == POLYGON]
    lines = np.concatenate([parts[dimension == LINE], shapely.get_rings(polygons)])
    # Single segments have tight boxes, so the index can rule out nearly all of them.
    tree = shapely.STRtree(np.concatenate([parts[dimension == POINT], _segments(lines)]))
    centres = shapely.points(grid.x, grid.y)
    _, metres = tree.query_nearest(centres, return_distance=True, all_matches=False)
    if len(polygons):
        _, cells_inside = shapely.STRtree(centres).query(polygons, predicate="contains")
        metres[cells_inside] = 0
    return metres / METRES_A_KM


def _segments(lines: np.ndarray) -> np.ndarray:
    vertices, line_of_vertex = shapely.get_coordinates(lines, return_index=True)
    neighbours = np.stack([vertices[:-1], vertices[1:]], axis=1)
    on_one_line = line_of_vertex[:-1] == line_of_vertex[1:]
    return shapely.linestrings(neighbours[on_one_line])


def length_km(lines: np.ndarray, grid: Grid) -> np.ndarray:
    """Of the lines within each cell."""
    lines = np.asarray(lines[shapely.get_dimensions(lines) == LINE])
    # Moved a little, so that a line along a cell's edge counts in one cell and not in two.
    lines = shapely.transform(lines, lambda points: points + NUDGE_M)
    line, cell = shapely.STRtree(grid.squares).query(lines, predicate="intersects")
    metres = shapely.length(shapely.intersection(lines[line], grid.squares[cell]))
    return np.bincount(cell, metres, len(grid)) / METRES_A_KM


def _sum_nearby(layer: MapLayer, grid: Grid) -> np.ndarray:
    """At each cell's centre. Models take its logarithm, or one city would stand for the whole range."""
    return nearby_sum(layer, grid.crs, grid.bounds, least_radius_m=grid.size / 2).at(grid.x, grid.y)


def _covered_share(polygons: np.ndarray, grid: Grid) -> np.ndarray:
    is_near = shapely.intersects(polygons, shapely.box(*grid.bounds))
    return grid.share(shapely.union_all(polygons[is_near]))


def _direction_columns(layer: MapLayer, grid: Grid) -> dict[str, np.ndarray]:
    with open_raster(layer) as raster:
        east, north = direction_means(raster, grid.crs.to_wkt(), grid.transform, grid.mask.shape)
    name = layer.settings.name
    return {f"{name}: eastward": east[grid.mask], f"{name}: northward": north[grid.mask]}


def _class_columns(layer: MapLayer, grid: Grid) -> dict[str, np.ndarray]:
    """Each class's share of each cell. Codes that have the same label are one class."""
    shares = _raster_shares(layer, grid) if layer.kind == "raster" else _polygon_shares(layer, grid)
    columns: dict[str, np.ndarray] = {}
    for code, share in shares.items():
        column = f"{layer.settings.name}: share of {layer.label(code)}"
        columns[column] = columns.get(column, 0) + share
    return columns


def _polygon_shares(layer: MapLayer, grid: Grid) -> dict[object, np.ndarray]:
    near = layer.features[layer.features.intersects(shapely.box(*grid.bounds))]
    limit_classes(layer, near["value"].nunique())
    shares = {code: grid.share(polygons.union_all()) for code, polygons in near.groupby("value")}
    return {code: share for code, share in shares.items() if share.any()}


def _polygon_mean(layer: MapLayer, grid: Grid) -> np.ndarray:
    """Weighted by each polygon's area in the cell."""
    polygons = np.asarray(layer.features.geometry.array)
    polygon, cell = shapely.STRtree(grid.squares).query(polygons, predicate="intersects")
    area = shapely.area(shapely.intersection(polygons[polygon], grid.squares[cell]))
    values = layer.features["value"].to_numpy()[polygon]
    with np.errstate(invalid="ignore"):
        return np.bincount(cell, area * values, len(grid)) / np.bincount(cell, area, len(grid))


def _zonal_statistics(layer: MapLayer, grid: Grid, statistics: list[str]) -> pd.DataFrame:
    """A row per cell, and a column for each of exactextract's `statistics`."""
    with open_raster(layer) as raster:
        # Further vertices let a cell's sides bend in the raster's projection.
        squares = gpd.GeoDataFrame(geometry=shapely.segmentize(grid.squares, grid.size / 4), crs=grid.crs)
        squares = project(squares, raster.crs)
        if len(squares) != len(grid):
            raise nothing_in_region(layer)
        return exact_extract(RasterioRasterSource(raster, 1), squares, statistics, output="pandas")


def _raster_mean(layer: MapLayer, grid: Grid) -> np.ndarray:
    return np.asarray(_zonal_statistics(layer, grid, ["mean"])["mean"], float)


def _raster_shares(layer: MapLayer, grid: Grid) -> dict[object, np.ndarray]:
    by_cell = _zonal_statistics(layer, grid, ["unique", "frac"])
    classes_in_cell = by_cell["unique"].map(len).to_numpy()
    codes, class_number = np.unique(np.concatenate(by_cell["unique"]), return_inverse=True)
    limit_classes(layer, len(codes))
    cell = np.repeat(np.arange(len(grid)), classes_in_cell)
    shares = np.zeros((len(codes), len(grid)))
    shares[class_number, cell] = np.concatenate(by_cell["frac"])
    shares[:, classes_in_cell == 0] = np.nan
    return dict(zip(codes, shares, strict=True))
