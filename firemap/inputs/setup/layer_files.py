"""What a file that is given as a further layer holds, and how it is used unless the user says otherwise."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely

from firemap.errors import InputError
from firemap.inputs import headers, maps, point_tables, values
from firemap.inputs.files import Files
from firemap.inputs.layer_checks import MOST_CLASSES, limit_classes, nothing_in_region, require_near
from firemap.inputs.setup.settings import Settings, validated
from firemap.inputs.sheets import read_sheets
from firemap.study import Layer
from firemap.study.base import LONGEST_NAME

HEIGHTS = "elevation"  # a raster of this name outranks the built-in heights
HEIGHT_WORDS = re.compile(r"(?i)(?<![a-z])(eleva[a-z]*|elev|altitude?|dem|dtm|srtm|etopo|md[te]|mnt)(?![a-z])")
COMPASS_WORDS = re.compile(r"(?i)aspect|orienta|exposi[tcç]")
FROM_HEIGHTS_WORDS = re.compile(r"(?i)slope|pente|pendiente|declive|shade|rugged|rough")
POPULATION_NAMES = "population|pop|pop max|inhabitants|habitants|poblacion|habitantes|populacao"
MOST_CLASSES_GUESSED = 50  # a raster of whole numbers with no more values than this holds classes
SAMPLE_SIDE = 500  # pixels
SAMPLE_ROWS = 2000
LEAST_SHARE_OF_NUMBERS = 0.9  # of the values that are not blank


@dataclass(frozen=True)
class Contents:
    kind: str  # "raster", "points", "lines" or "polygons"
    has_few_values: bool = False  # of a raster
    table_header: list[str] = field(default_factory=list)  # of points that come as a table
    number_columns: list[str] = field(default_factory=list)
    class_columns: list[str] = field(default_factory=list)


def contents(path: Path, sheet_title: str | None = None, encoding: str | None = None) -> Contents:
    if point_tables.is_table(path):
        sheet = max(read_sheets(path, sheet_title, encoding), key=lambda sheet: len(sheet.frame))
        header = [name for name in headers.unrepeated(sheet.header) if name]
        positions = headers.usual("lat", header) + headers.usual("lon", header)
        others = sheet.frame[[name for name in header if name not in positions]]
        return Contents("points", table_header=header, number_columns=_number_columns(others))
    if maps.is_raster(path):
        distinct = _sampled_values(path)
        return Contents("raster", has_few_values=len(distinct) <= MOST_CLASSES_GUESSED and not (distinct % 1).any())
    features = maps.read_features([path])
    if features.empty:
        raise InputError("it has no shapes.", file=path)
    attributes = pd.DataFrame(features.drop(columns="geometry"))
    classes = [name for name in attributes if 1 < values.text(attributes[name]).nunique() <= MOST_CLASSES]
    return Contents(maps.kind_of(features), number_columns=_number_columns(attributes), class_columns=classes)


def _number_columns(table: pd.DataFrame) -> list[str]:
    found = []
    for name, column in table.iloc[:SAMPLE_ROWS].items():
        written = values.text(column[~values.is_blank(column)])
        # Spaces and marks may part the thousands.
        if len(written) and written.str.fullmatch(r"[-+]?\d[\d\s.,eE+-]*").mean() >= LEAST_SHARE_OF_NUMBERS:
            found.append(str(name))
    return found


def _sampled_values(path: Path) -> np.ndarray:
    """The distinct ones of a raster."""
    try:
        with rasterio.open(path) as raster:
            shape = tuple(min(side, SAMPLE_SIDE) for side in raster.shape)
            sample = raster.read(1, out_shape=shape, masked=True).compressed()
    except rasterio.errors.RasterioError:
        raise InputError("the file is damaged.", file=path, remedy="Save it again as a GeoTIFF.") from None
    return np.unique(sample[np.isfinite(sample)])


def first_settings(path: Path, taken_names: Collection[str]) -> Settings:
    """Its `[[layers]]` table, without the path."""
    held = contents(path)
    name = path.name.partition(".")[0].replace("_", " ")[: LONGEST_NAME - len(" 100")].strip() or "layer"
    settings: Settings = {}
    if held.kind == "raster" and COMPASS_WORDS.search(name):
        settings = {"categorical": True} if held.has_few_values else {"measure": "direction"}
    elif held.kind == "raster" and not FROM_HEIGHTS_WORDS.search(name):
        if HEIGHT_WORDS.search(name):
            name = HEIGHTS
        elif held.has_few_values:
            settings["categorical"] = True
    population = headers.first_of(POPULATION_NAMES, held.number_columns)
    if held.kind == "points" and population:
        settings["sum"] = population
    names = chain([name], (f"{name} {number}" for number in count(2)))
    return {"name": next(name for name in names if name not in taken_names)} | settings


def require_usable(settings: Settings, files: Files, land: gpd.GeoSeries) -> None:
    """What a build would refuse, as far as that can be told without cells. `land` is in metres."""
    layer = maps.read_layer(validated(Layer, settings, "layers"), files, land.crs)
    region = land.union_all()
    require_near(layer, region)
    if layer.kind == "raster":
        overlaps = any(_covers_any(path, land) for path in layer.paths)
    else:
        overlaps = layer.measure in ("distance", "sum") or layer.features.intersects(region).any()
    if not overlaps:
        raise nothing_in_region(layer)
    if layer.kind == "raster" and layer.measure == "classes":
        limit_classes(layer, len(_sampled_values(layer.paths[0])))


def _covers_any(raster_path: Path, land: gpd.GeoSeries) -> bool:
    with rasterio.open(raster_path) as raster:
        outline = land.to_crs(raster.crs)
        # A raster in degrees may count them from 0 to 360.
        turns = (0, 360) if raster.crs.is_geographic else (0,)
        return any(outline.translate(turn).intersects(shapely.box(*raster.bounds)).any() for turn in turns)
