"""Boundaries, zones and layers, from any file that GDAL reads."""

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
from firemap.inputs import values
from firemap.inputs.files import Files
from firemap.names import OUTLINE
from firemap.study.inputs import Layer, Measure

# A straight edge in degrees, such as a border along a parallel, is a curve once projected.
LONGEST_EDGE_DEGREES = 2
COMPASS_NAME = re.compile(r"(slope[ _])?(aspect|orientation)([ _]deg(rees)?)?", re.IGNORECASE)
KINDS = ("points", "lines", "polygons")
MEASURES: dict[str, tuple[Measure, ...]] = {
    "raster": ("mean", "classes", "direction"),
    "points": ("distance",),
    "lines": ("length", "distance"),
    "polygons": ("share", "distance", "classes", "mean"),
}


@dataclass(frozen=True)
class MapLayer:
    spec: Layer
    paths: list[Path]
    kind: str
    measure: Measure
    features: gpd.GeoDataFrame  # in the study's CRS; empty for a raster

    def label(self, code: object) -> str:
        written = f"{code:.10g}" if isinstance(code, float | np.floating) else str(code)
        return self.spec.labels.get(written, written)


def read_polygons(pattern: str, setting: str, files: Files, name: str | None = None) -> gpd.GeoDataFrame:
    """Polygons in their file's CRS. With `name`, that column becomes the text column `name`."""
    paths = files.find(pattern, setting)
    features = _read_features(paths)
    features = features[shapely.get_dimensions(features.geometry.array) == 2]
    if features.empty:
        raise InputError(
            "there are no polygons in it.",
            file=paths[0],
            setting=setting,
            action="Check",
            remedy=f"Point {setting} at a file of areas.",
        )
    if features.crs.is_geographic:
        features = features.set_geometry(features.geometry.map(_short_way_round))
    if name is None:
        return features[["geometry"]]
    names = values.text(features[_column(features, name, paths[0], "region.zones.name")])
    return gpd.GeoDataFrame({"name": names.where(names != "", "Unnamed")}, geometry=features.geometry)


def _short_way_round(area: shapely.Geometry) -> shapely.Geometry:
    """An edge from 179 to -179 crosses the 180th meridian. It does not circle the globe."""
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(area)), return_index=True)
    leaps = np.abs(np.diff(points[:, 0]))[np.diff(ring) == 0]
    if not ((leaps > 180) & (leaps < 360)).any():
        return area
    return shapely.transform(area, lambda lon, lat: (lon % 360, lat), interleaved=False)


def equal_area(lon: float, lat: float) -> str:
    return f"+proj=laea +lon_0={lon} +lat_0={lat} +datum=WGS84 +units=m"


def project(features: gpd.GeoDataFrame, crs: CRS | str) -> gpd.GeoDataFrame:
    if features.crs.is_geographic:
        features = features.set_geometry(features.segmentize(LONGEST_EDGE_DEGREES))
    features = features.to_crs(crs)
    # Parts of a world-wide file may have no place in the study's projection.
    features = features[np.isfinite(features.bounds).all(axis=1)]
    return features.set_geometry(features.make_valid(method="structure", keep_collapsed=False))


def read_layer(spec: Layer, files: Files, crs: CRS) -> MapLayer:
    paths = files.find(spec.path, f"the path of layer {spec.name!r}")
    if all(map(_is_raster, paths)):
        kind, features = "raster", gpd.GeoDataFrame()
    else:
        features = project(_read_features(paths), crs)
        if features.empty:
            raise InputError(f"it has no shapes near the region. Remove layer {spec.name!r}.", file=paths[0])
        kind = KINDS[np.bincount(shapely.get_dimensions(features.geometry.array).clip(min=0)).argmax()]
    default = "classes" if spec.categorical else "mean" if kind == "polygons" and spec.column else None
    if kind == "raster" and not spec.categorical and COMPASS_NAME.fullmatch(spec.name):
        default = "direction"
    measure = spec.measure or default or MEASURES[kind][0]
    if measure not in MEASURES[kind]:
        raise InputError(
            f"layer {spec.name!r} holds {kind}, which cannot give {measure!r}.",
            file=paths[0],
            setting="layers.measure",
            remedy=f"Set its measure to {' or '.join(map(repr, MEASURES[kind]))}, with categorical = false.",
        )
    if kind == "polygons" and measure in ("classes", "mean"):
        column = features[_column(features, spec.column or "", paths[0], f"the column of layer {spec.name!r}")]
        value = values.text(column).replace("", None) if measure == "classes" else values.numbers(column, str(paths[0]))
        features = features.assign(value=value).dropna(subset="value")
        if features.empty:
            raise InputError(
                f"column {spec.column!r} has no usable values.",
                file=paths[0],
                setting="layers.categorical",
                remedy=f"If it holds names of classes, set categorical = true for layer {spec.name!r}.",
            )
    elif kind == "points":
        wanted = (spec.column or "name").casefold()
        names = [column for column in features.columns if column.casefold() == wanted]
        features = features.assign(value=values.text(features[names[0]]) if names else "")
    return MapLayer(spec, paths, kind, measure, features)


def _column(features: gpd.GeoDataFrame, name: str, path: Path, setting: str) -> str:
    columns = [str(column) for column in features.columns if column != "geometry"]
    matches = [c for c in columns if c == name] or [c for c in columns if c.casefold() == name.casefold()]
    if not matches:
        raise InputError(
            f"there is no column {name!r}.",
            file=path,
            setting=setting,
            remedy=f"Set {setting}. {suggest(name, columns)}",
        )
    return matches[0]


def _no_crs(path: Path) -> InputError:
    return InputError(
        "the file has no coordinate reference system (CRS), so it cannot be placed on the map. "
        "Assign its CRS in a GIS and save it again; a shapefile needs its .prj file beside it.",
        file=path,
    )


def _is_raster(path: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"), rasterio.open(path) as raster:
            if raster.count and not raster.crs:
                raise _no_crs(path)
            return bool(raster.count)
    except rasterio.errors.RasterioIOError:
        return False


def read_shapes(path: Path, layer: str | None = None) -> pd.DataFrame:
    """A map of fires as a table: its own columns, a point in each shape, and each polygon as WKB in WGS84."""
    features = _read_vector(path, layer, whole=True).to_crs(4326).reset_index(drop=True)
    shapes = features.make_valid(method="structure")
    table, points = pd.DataFrame(features.drop(columns="geometry")), shapes.representative_point()
    table = table.drop(columns=[name for name in table if str(name).strip().casefold() in ("lat", "lon")])
    outlines = shapes[shapely.get_dimensions(shapes.array) == 2].to_wkb(hex=True).reindex(shapes.index, fill_value="")
    return table.assign(lat=points.y, lon=points.x, **{OUTLINE: outlines})


def _read_features(paths: list[Path]) -> gpd.GeoDataFrame:
    frames = [_read_vector(path) for path in paths]
    return pd.concat([frame.to_crs(frames[0].crs) for frame in frames], ignore_index=True)


def _read_vector(path: Path, layer: str | None = None, whole: bool = False) -> gpd.GeoDataFrame:
    try:
        layers = [name for name, geometry in pyogrio.list_layers(path) if geometry]
        layers = [choose(f"layer in {path.name} named", layer, layers)] if layer and len(layers) > 1 else layers
        if len(layers) != 1:
            raise InputError(
                f"it holds {len(layers)} layers of shapes {layers}. Save the one to use as its own file.", file=path
            )
        features = gpd.read_file(path, layer=layers[0], force_2d=True, on_invalid="fix")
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
    features = features[whole | (features.geometry.notna() & ~features.geometry.is_empty)]
    # GeoJSON that names no CRS is taken for degrees, whatever it holds.
    if features.crs.is_geographic and len(features) and (np.abs(features.total_bounds) > [361, 91, 361, 91]).any():
        raise InputError(
            "its CRS says degrees, but its coordinates are not longitude then latitude. Assign the "
            "true CRS in a GIS and save it again.",
            file=path,
        )
    return features
