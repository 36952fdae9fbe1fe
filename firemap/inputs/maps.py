"""Boundaries, zones and layers, from any file that GDAL reads. A layer of points may also be a table."""

import re
import textwrap
import warnings
from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio.errors
import rasterio
import shapely
from pyproj import CRS

from firemap.errors import InputError, choose, suggest
from firemap.inputs import point_tables, values
from firemap.inputs.files import Files
from firemap.inputs.picking import picked
from firemap.names import OUTLINE
from firemap.study.inputs import Layer, Measure

# A straight edge in degrees, such as a border along a parallel, is a curve once projected.
LONGEST_EDGE_DEGREES = 2
COMPASS_NAME = re.compile(r"(slope[ _])?(aspect|orientation)([ _]deg(rees)?)?", re.IGNORECASE)
KINDS = ("points", "lines", "polygons")  # by their number of dimensions
WIDEST_BOUNDS_DEGREES = [361, 91, 361, 91]  # west, south, east and north, without their signs
# What each kind of layer can give, the default first
MEASURES: dict[str, tuple[Measure, ...]] = {
    "raster": ("mean", "classes", "direction"),
    "points": ("distance", "sum"),
    "lines": ("length", "distance"),
    "polygons": ("share", "distance", "classes", "mean"),
}


@dataclass(frozen=True)
class MapLayer:
    settings: Layer
    paths: list[Path]
    kind: str
    measure: Measure
    features: gpd.GeoDataFrame  # in the study's CRS; empty for a raster
    geotiff: bytes = b""  # of a built-in raster, which has no file
    unit: str = ""  # of a raster's values, if it is known
    notes: tuple[str, ...] = ()  # for the audit

    def label(self, code: object) -> str:
        written = f"{code:.10g}" if isinstance(code, float | np.floating) else str(code)
        return self.settings.labels.get(written, written)


def read_polygons(
    pattern: str, setting: str, files: Files, name: str | None = None, where: dict[str, list[str]] | None = None
) -> gpd.GeoDataFrame:
    """Polygons in their file's CRS. With `name`, that column becomes the text column `name`."""
    paths = files.find(pattern, setting)
    features = read_features(paths)
    features = features[_is_polygon(features.geometry)]
    if features.empty:
        raise InputError(
            "there are no polygons in it.",
            file=paths[0],
            setting=setting,
            action="Check",
            remedy=f"Point {setting} at a file of areas.",
        )
    if where:
        features = picked(features, where, paths[0], f"{setting}.where")
    if features.crs.is_geographic:
        features = features.set_geometry(features.geometry.map(_short_way_round))
    if name is None:
        return features[["geometry"]]
    names = values.text(features[_column(features, name, paths[0], "region.zones.name")])
    return gpd.GeoDataFrame({"name": names.where(names != "", "Unnamed")}, geometry=features.geometry)


def _is_polygon(shapes: gpd.GeoSeries) -> np.ndarray:
    return shapely.get_dimensions(shapes.array) == KINDS.index("polygons")


def _short_way_round(area: shapely.Geometry) -> shapely.Geometry:
    """An edge from 179 to -179 crosses the 180th meridian. It does not circle the globe."""
    rings = shapely.get_rings(shapely.get_parts(area))
    points, ring_of_point = shapely.get_coordinates(rings, return_index=True)
    longitudes, _ = points.T
    is_edge = np.diff(ring_of_point) == 0
    edge_degrees = np.abs(np.diff(longitudes))[is_edge]
    if not ((edge_degrees > 180) & (edge_degrees < 360)).any():
        return area
    return shapely.transform(area, lambda lon, lat: (lon % 360, lat), interleaved=False)


def equal_area(lon: float, lat: float) -> str:
    """Lambert's azimuthal equal-area projection about this point, in metres."""
    return f"+proj=laea +lon_0={lon} +lat_0={lat} +datum=WGS84 +units=m"


def project(features: gpd.GeoDataFrame, crs: CRS | str) -> gpd.GeoDataFrame:
    if features.crs.is_geographic:
        features = features.set_geometry(features.segmentize(LONGEST_EDGE_DEGREES))
    features = features.to_crs(crs)
    # Parts of a world-wide file may have no place in the study's projection.
    features = features[np.isfinite(features.bounds).all(axis=1)]
    return features.set_geometry(features.make_valid(method="structure", keep_collapsed=False))


def read_layer(settings: Layer, files: Files, crs: CRS) -> MapLayer:
    paths = files.find(settings.path, f"the path of layer {settings.name!r}")
    notes = []
    if all(map(point_tables.is_table, paths)):
        rows = point_tables.read_points(settings, paths, files)
        features = rows[rows.geometry.notna()]
        if unplaced_count := len(rows) - len(features):
            notes.append(f"Layer {settings.name!r} has no position in {unplaced_count:,} rows, which are left out.")
    elif all(map(is_raster, paths)):
        return MapLayer(settings, paths, "raster", _measure(settings, "raster", paths[0]), gpd.GeoDataFrame())
    else:
        features = read_features(paths)

    features = project(features, crs)
    if features.empty:
        raise InputError("it has no shapes near the region.", file=paths[0], remedy=f"Remove layer {settings.name!r}.")
    kind = kind_of(features)
    measure = _measure(settings, kind, paths[0])
    if kind == "polygons" and measure in ("classes", "mean"):
        features = _with_values(features, settings, measure, paths[0])
    elif kind == "points":
        if measure == "sum":
            amounts = _amounts(features, settings, paths[0])
            if blank_count := np.isnan(amounts).sum():
                notes.append(f"Layer {settings.name!r} has no {settings.sum!r} at {blank_count:,} points, taken as 0.")
            features = features.assign(amount=np.nan_to_num(amounts))
        features = _with_names(features, settings.column or "name")
    return MapLayer(settings, paths, kind, measure, features, notes=tuple(notes))


def kind_of(features: gpd.GeoDataFrame) -> str:
    """That of most of its shapes."""
    dimensions = shapely.get_dimensions(features.geometry.array).clip(min=0)
    return KINDS[np.bincount(dimensions).argmax()]


def _measure(settings: Layer, kind: str, path: Path) -> Measure:
    measure = settings.measure or _default_measure(settings, kind)
    if settings.sum and kind != "points":
        raise InputError(
            f"layer {settings.name!r} holds no points, and only those have a column to sum.",
            file=path,
            setting="layers.sum",
            action="Check",
            remedy="Leave out its sum.",
        )
    if measure not in MEASURES[kind]:
        raise InputError(
            f"layer {settings.name!r} holds {kind}, which cannot give {measure!r}.",
            file=path,
            setting="layers.measure",
            remedy=f"Set its measure to {' or '.join(map(repr, MEASURES[kind]))}, with categorical = false.",
        )
    return measure


def _default_measure(settings: Layer, kind: str) -> Measure:
    if settings.categorical:
        return "classes"
    if settings.sum:
        return "sum"
    if kind == "polygons" and settings.column:
        return "mean"
    if kind == "raster" and COMPASS_NAME.fullmatch(settings.name):
        return "direction"
    return MEASURES[kind][0]


def _with_values(polygons: gpd.GeoDataFrame, settings: Layer, measure: Measure, path: Path) -> gpd.GeoDataFrame:
    """Those that have a class or a number, which becomes their `value`."""
    column = polygons[_column(polygons, settings.column or "", path, f"the column of layer {settings.name!r}")]
    value = values.text(column).replace("", None) if measure == "classes" else values.numbers(column, str(path))
    polygons = polygons.assign(value=value).dropna(subset="value")
    if polygons.empty:
        raise InputError(
            f"column {settings.column!r} has no usable values.",
            file=path,
            setting="layers.categorical",
            remedy=f"If it holds names of classes, set categorical = true for layer {settings.name!r}.",
        )
    return polygons


def _amounts(points: gpd.GeoDataFrame, settings: Layer, path: Path) -> np.ndarray:
    """What each point adds to the sum, or NaN. Without a column to sum, the points are counted."""
    if not settings.sum:
        return np.ones(len(points))
    column = points[_column(points, settings.sum, path, f"the sum of layer {settings.name!r}")]
    amounts = values.numbers(column, str(path))
    amounts[amounts < 0] = np.nan  # a code for no value, such as -99
    if not (amounts > 0).any():
        raise InputError(
            f"column {settings.sum!r} has no number above 0 to sum.",
            file=path,
            setting="layers.sum",
            action="Check",
            remedy=f"Name a column of numbers as the sum of layer {settings.name!r}.",
        )
    return amounts


def _with_names(points: gpd.GeoDataFrame, name_column: str) -> gpd.GeoDataFrame:
    """Each point's name, or "", becomes its `value`."""
    matching = [column for column in points.columns if column.casefold() == name_column.casefold()]
    return points.assign(value=values.text(points[matching[0]]) if matching else "")


def _column(features: gpd.GeoDataFrame, name: str, path: Path, setting: str) -> str:
    columns = [str(column) for column in features.columns if column != "geometry"]
    if name in columns:
        return name
    for column in columns:
        if column.casefold() == name.casefold():
            return column
    remedy = f"Set {setting}. {suggest(name, columns)}"
    raise InputError(f"there is no column {name!r}.", file=path, setting=setting, remedy=remedy)


def _no_crs(path: Path) -> InputError:
    return InputError(
        "the file has no coordinate reference system (CRS), so it cannot be placed on the map.",
        file=path,
        remedy="Assign its CRS in a GIS and save it again; a shapefile needs its .prj file beside it.",
    )


def is_raster(path: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"), rasterio.open(path) as raster:
            if raster.count and not raster.crs:
                raise _no_crs(path)
            return bool(raster.count)
    except rasterio.errors.RasterioIOError:
        return False


def read_shapes(path: Path, layer: str | None = None) -> pd.DataFrame:
    """A map of fires as a table: its columns, a point in each shape, and each polygon as WKB in WGS84."""
    features = _read_vector(path, layer, keep_empty=True).to_crs(4326).reset_index(drop=True)
    shapes = features.make_valid(method="structure")
    points = shapes.representative_point()
    table = pd.DataFrame(features.drop(columns="geometry"))
    table = table.drop(columns=[name for name in table if str(name).strip().casefold() in ("lat", "lon")])
    outlines = shapes[_is_polygon(shapes)].to_wkb(hex=True).reindex(shapes.index, fill_value="")
    return table.assign(lat=points.y, lon=points.x, **{OUTLINE: outlines})


def read_features(paths: list[Path]) -> gpd.GeoDataFrame:
    frames = [_read_vector(path) for path in paths]
    return pd.concat([frame.to_crs(frames[0].crs) for frame in frames], ignore_index=True)


def _read_vector(path: Path, layer: str | None = None, keep_empty: bool = False) -> gpd.GeoDataFrame:
    try:
        features = gpd.read_file(path, layer=_layer_to_read(path, layer), force_2d=True, on_invalid="fix")
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        remedy = "Give a GeoJSON, GeoPackage, shapefile or GeoTIFF."
        raise InputError(
            "not readable as a map.",
            file=path,
            remedy=remedy,
            wording=f"not readable as a map ({textwrap.shorten(str(error), 250)}). {remedy}",
        ) from None
    if features.crs is None or not (features.crs.is_geographic or features.crs.is_projected):
        raise _no_crs(path)
    if not keep_empty:
        features = features[features.geometry.notna() & ~features.geometry.is_empty]
    # GeoJSON that names no CRS is taken for degrees, whatever it holds.
    if features.crs.is_geographic and len(features) and (np.abs(features.total_bounds) > WIDEST_BOUNDS_DEGREES).any():
        raise InputError(
            "its CRS says degrees, but its coordinates are not longitude then latitude.",
            file=path,
            remedy="Assign the true CRS in a GIS and save it again.",
        )
    return features


def _layer_to_read(path: Path, stated: str | None) -> str:
    layers = [name for name, geometry_type in pyogrio.list_layers(path) if geometry_type]
    if len(layers) == 1:
        return layers[0]
    if stated and layers:
        return choose(f"layer in {path.name} named", stated, layers)
    problem = f"it holds {len(layers)} layers of shapes {layers}."
    raise InputError(problem, file=path, remedy="Save the one to use as its own file.")
