"""Map layers as factors: a value for each pixel of a window, whatever the layer's own grid."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import rasterio
from pyproj import CRS, Proj

from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.geography import terrain
from firemap.geography.distances import Distances
from firemap.geography.nearby import PixelSums
from firemap.geography.painting import Painter
from firemap.geography.pixels import Pixels, Window
from firemap.geography.rasters import bearings, open_raster, resampled
from firemap.inputs.maps import MapLayer, project


@dataclass(frozen=True)
class FactorDefinition:
    name: str
    unit: str = ""
    label: Callable[[float], str] | None = None  # for a factor of classes: from a value to its class's name
    breaks: list[float] | None = None  # if the study gives them


@dataclass(frozen=True)
class LayerReader:
    """One layer's factors. `read` gives an image for each, with NaN for no data."""

    factors: list[FactorDefinition]
    read: Callable[[Window], list[np.ndarray]] = field(repr=False)


@contextmanager
def open_layer(layer: MapLayer, pixels: Pixels, settings: Susceptibility) -> Iterator[LayerReader]:
    breaks = settings.breaks.get(layer.settings.name, layer.settings.breaks)
    if layer.kind == "raster":
        with open_raster(layer) as raster:
            yield _raster_reader(layer, raster, pixels, breaks, settings)
    else:
        yield _shapes_reader(layer, pixels, breaks)


def _one_factor(factor: FactorDefinition, read: Callable[[Window], np.ndarray]) -> LayerReader:
    return LayerReader([factor], lambda window: [read(window)])


def _compass_label(value: float) -> str:
    return terrain.COMPASS[int(value)]


def _raster_reader(
    layer: MapLayer,
    raster: rasterio.DatasetReader,
    pixels: Pixels,
    breaks: list[float] | None,
    settings: Susceptibility,
) -> LayerReader:
    name = layer.settings.name
    has_classes = layer.measure == "classes"

    def values(window: Window) -> np.ndarray:
        return resampled(raster, pixels.crs, pixels.transform(window), window.shape, has_classes)

    def compass_classes(window: Window) -> np.ndarray:
        return terrain.compass_class(bearings(raster, pixels.crs, pixels.transform(window), window.shape))

    if layer.measure == "direction":
        return _one_factor(FactorDefinition(name, label=_compass_label), compass_classes)
    if has_classes:
        return _one_factor(FactorDefinition(name, label=layer.label), values)
    if name == settings.dem:
        altitude = FactorDefinition(name, unit="m", breaks=breaks)
        derived = [_terrain_factor(factor_name, settings) for factor_name in settings.from_dem]
        return LayerReader([altitude, *derived], _Terrain(values, pixels, settings).read)
    return _one_factor(FactorDefinition(name, unit=layer.unit, breaks=breaks), values)


def _terrain_factor(name: str, settings: Susceptibility) -> FactorDefinition:
    if name == "aspect":
        return FactorDefinition(name, label=_compass_label)
    return FactorDefinition(name, unit="°" if name == "slope" else "", breaks=settings.breaks.get(name))


class _Terrain:
    """The heights, and the factors that are made from them."""

    def __init__(self, heights: Callable[[Window], np.ndarray], pixels: Pixels, settings: Susceptibility) -> None:
        self.heights = heights
        self.pixels = pixels
        self.factor_names = settings.from_dem
        self.wind_from = (settings.wind_from or 0) - _bearing_of_grid_north(pixels)

    def read(self, window: Window) -> list[np.ndarray]:
        with_margin = self.heights(window.padded(1))
        rise = terrain.gradient(with_margin, self.pixels.size)
        return [with_margin[1:-1, 1:-1], *(self._derived(name, rise, window) for name in self.factor_names)]

    def _derived(self, name: str, rise: terrain.Gradient, window: Window) -> np.ndarray:
        if name == "slope":
            return terrain.slope(rise)
        if name == "aspect":
            return terrain.compass_class(terrain.aspect(rise))
        if name == "wetness":
            return terrain.wetness(self._upstream_pixels[window.slices], rise, self.pixels.size)
        return terrain.wind_exposure(rise, self.wind_from)

    @cached_property
    def _upstream_pixels(self) -> np.ndarray:
        """Water crosses tiles, so this alone needs all the heights at once."""
        heights = np.empty(self.pixels.whole.shape, np.float32)
        for tile in self.pixels.tiles:
            heights[tile.slices] = self.heights(tile)
        if np.isfinite(heights).sum() < 2:
            return np.ones(heights.shape)
        return terrain.upstream_pixels(heights, self.pixels.size)


def _bearing_of_grid_north(pixels: Pixels) -> float:
    """In degrees clockwise from true north, at the grid's centre."""
    projection = Proj(pixels.crs)
    x, y = pixels.centres(np.array(pixels.rows / 2), np.array(pixels.columns / 2))
    lon, lat = projection(x, y, inverse=True)
    return projection.get_factors(lon, lat).meridian_convergence


def _shapes_reader(layer: MapLayer, pixels: Pixels, breaks: list[float] | None) -> LayerReader:
    name = layer.settings.name
    if layer.measure == "sum":
        return _one_factor(FactorDefinition(name, unit="nearby", breaks=breaks), PixelSums(layer, pixels).read)
    features = layer.features
    if features.crs != pixels.crs:
        features = project(features, CRS(pixels.crs))
    shapes = np.asarray(features.geometry.array)
    if layer.measure in ("distance", "length"):
        return _one_factor(FactorDefinition(name, unit="km away", breaks=breaks), Distances(shapes, pixels).km)

    painter = Painter(shapes, pixels)
    if layer.measure == "share":
        factor = FactorDefinition(name, label=lambda is_inside: "inside" if is_inside else "outside")
        return _one_factor(factor, lambda window: np.nan_to_num(painter.paint(window)))
    if layer.measure == "mean":
        values = features["value"].to_numpy()
        return _one_factor(FactorDefinition(name, breaks=breaks), lambda window: painter.paint(window, values))
    class_of_shape, codes = pd.factorize(features["value"], sort=True)
    factor = FactorDefinition(name, label=lambda class_number: layer.label(codes[int(class_number)]))
    return _one_factor(factor, lambda window: painter.paint(window, class_of_shape))
