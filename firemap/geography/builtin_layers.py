"""Layers made from the world's built-in geography, in the same form as those that are read from files."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from pyproj import Transformer
from scipy.ndimage import gaussian_filter

from firemap.geography.grid import METRES_A_KM, Grid
from firemap.geography.nearby import NearbySum
from firemap.geography.pixels import Pixels
from firemap.inputs.maps import MapLayer, project
from firemap.study import Layer, Study
from firemap.world import CREDITS, land
from firemap.world.heights import heights
from firemap.world.sphere import Bounds
from firemap.world.towns import nearest_towns, towns

MARGIN_KM = 100  # around the cells, since what lies beyond the boundary bears on the land within it
WATER_MARGINS_KM = (MARGIN_KM, 400, 1600)  # each is tried until there is some water
MOST_PIXELS = 1_000_000  # they are 1 km wide, or as many whole km as keeps them below this
NEARBY_KM = 10  # the scale of "nearby", for people and for ruggedness
CREDIT_OF_BUILTIN = {
    "towns": CREDITS["towns"],
    "population": CREDITS["towns"],
    "elevation": CREDITS["heights"],
    "ruggedness": CREDITS["heights"],
    "water": CREDITS["land"],
}


def credit_line(study: Study) -> str:
    """The study's credit, followed by those of its built-in layers."""
    credits = [CREDIT_OF_BUILTIN[layer.builtin] for layer in study.layers if layer.builtin]
    unstated = [credit for credit in dict.fromkeys(credits) if credit not in study.credit]
    return " ".join([study.credit, *unstated]).strip() if unstated else study.credit


def builtin_layer(settings: Layer, grid: Grid) -> MapLayer:
    builtin = settings.builtin
    assert builtin
    settings = settings.model_copy(update={"draw": "none"})  # they are on every map already
    origin = [Path(f"built-in {builtin}")]  # for messages
    if builtin == "towns":
        return MapLayer(settings, origin, "points", "distance", _towns(grid))
    if builtin == "water":
        return MapLayer(settings, origin, "polygons", "distance", _water(grid))
    pixels = _pixels_around(grid)
    raster = RASTERS[builtin]
    geotiff = _as_geotiff(raster.make(grid, pixels), pixels)
    return MapLayer(settings, origin, "raster", "mean", gpd.GeoDataFrame(), geotiff, raster.unit)


def _frame(grid: Grid, margin_km: float) -> shapely.Polygon:
    return shapely.box(*grid.bounds).buffer(margin_km * METRES_A_KM, join_style="mitre")


def _bounds_in_degrees(grid: Grid, margin_km: float) -> Bounds:
    to_degrees = Transformer.from_crs(grid.crs, 4326, always_xy=True)
    west, south, east, north = to_degrees.transform_bounds(*_frame(grid, margin_km).bounds)
    return west, south, east + 360 if east < west else east, north


def _towns(grid: Grid) -> gpd.GeoDataFrame:
    """Those around the region, and each cell's nearest however far that is."""
    near = towns(_bounds_in_degrees(grid, MARGIN_KM))
    places = pd.concat([near, nearest_towns(*grid.lon_lat)]).drop_duplicates(["name", "lat"], ignore_index=True)
    points = gpd.points_from_xy(places["lon"], places["lat"], crs=4326)
    return project(gpd.GeoDataFrame({"value": places["name"]}, geometry=points), grid.crs)


def _water(grid: Grid) -> gpd.GeoDataFrame:
    """The sea and the lakes as polygons, and the rivers as lines."""
    for margin_km in WATER_MARGINS_KM:
        bounds = _bounds_in_degrees(grid, margin_km)
        shapes = shapely.get_parts([shapely.box(*bounds).difference(land.land(bounds)), land.rivers(bounds)])
        shapes = shapes[~shapely.is_empty(shapes)]
        if len(shapes):
            break
    return project(gpd.GeoDataFrame(geometry=shapes, crs=4326), grid.crs)


def _pixels_around(grid: Grid) -> Pixels:
    frame = _frame(grid, MARGIN_KM)
    size = math.ceil(math.sqrt(frame.area / MOST_PIXELS) / METRES_A_KM) * METRES_A_KM
    west, south, east, north = np.array(frame.bounds) / size  # in pixels
    return Pixels(
        crs=grid.crs.to_wkt(),
        size=size,
        west=math.floor(west) * size,
        north=math.ceil(north) * size,
        rows=math.ceil(north) - math.floor(south),
        columns=math.ceil(east) - math.floor(west),
    )


def _elevation(grid: Grid, pixels: Pixels) -> np.ndarray:
    x, y = pixels.centres(*np.indices(pixels.whole.shape))
    return np.nan_to_num(heights(*grid.to_degrees(x, y))).reshape(pixels.whole.shape)


def _ruggedness(grid: Grid, pixels: Pixels) -> np.ndarray:
    """The standard deviation of the heights nearby, with Gaussian weights."""
    metres = _elevation(grid, pixels)
    sigma_pixels = NEARBY_KM * METRES_A_KM / pixels.size
    mean = gaussian_filter(metres, sigma_pixels)
    variance = gaussian_filter(metres**2, sigma_pixels) - mean**2
    return np.sqrt(variance.clip(min=0))


def _population(grid: Grid, pixels: Pixels) -> np.ndarray:
    places = towns(_bounds_in_degrees(grid, MARGIN_KM))
    xy = np.column_stack(grid.to_metres(places["lon"].to_numpy(), places["lat"].to_numpy()))
    people = NearbySum(xy, places["population"].to_numpy(), NEARBY_KM, pixels.bounds(pixels.whole))
    return people.at(*pixels.centres(*np.indices(pixels.whole.shape))).round()


class _Raster(NamedTuple):
    make: Callable[[Grid, Pixels], np.ndarray]
    unit: str


RASTERS = {
    "population": _Raster(_population, "people nearby"),
    "elevation": _Raster(_elevation, "m"),
    "ruggedness": _Raster(_ruggedness, "m"),
}


def _as_geotiff(image: np.ndarray, pixels: Pixels) -> bytes:
    transform = pixels.transform(pixels.whole)
    with rasterio.MemoryFile() as memory:
        with memory.open("GTiff", pixels.columns, pixels.rows, 1, pixels.crs, transform, "float32") as raster:
            raster.write(image.astype(np.float32), 1)
        return memory.read()
