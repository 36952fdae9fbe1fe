"""Map layers as factors: a value for each pixel of a window, whatever the layer's own grid."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS, Proj
from rasterio.features import rasterize
from scipy.spatial import KDTree

from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.errors import InputError
from firemap.geography import terrain
from firemap.geography.grid import keeps_areas
from firemap.geography.layers import moved
from firemap.geography.pixels import Pixels, Window
from firemap.geography.rasters import bearings, open_raster, resampled
from firemap.inputs.maps import MapLayer, project

MOST_PIXELS = 400_000_000
SAME_SIZE = 1e-3
EXACT_UP_TO = 1_000_000  # pixels; on larger grids, far distances are interpolated
LATTICE, NEAR = 8, 32  # pixels


@dataclass(frozen=True)
class Factor:
    name: str
    unit: str = ""
    label: Callable[[float], str] | None = None  # for a factor of classes: from a value to its class's name
    breaks: list[float] | None = None


@dataclass(frozen=True)
class Reader:
    """One layer's factors. `read` gives an image for each, with NaN for no data."""

    factors: list[Factor]
    read: Callable[[Window], list[np.ndarray]] = field(repr=False)


def choose_pixels(boundary: shapely.Geometry, crs: CRS, size: float, layers: list[MapLayer]) -> Pixels:
    """On the first raster's own grid if its pixels have this size, and else on multiples of the size."""
    x = y = 0.0
    if first := next((layer for layer in layers if layer.kind == "raster"), None):
        with open_raster(first) as raster:
            own, at = CRS(raster.crs), raster.transform
        in_metres = own.is_projected and own.axis_info[0].unit_conversion_factor == 1
        # Web Mercator's metres are not those on the ground.
        in_metres = in_metres and keeps_areas(own, *Proj(crs)(boundary.centroid.x, boundary.centroid.y, inverse=True))
        if (
            in_metres
            and not (at.b or at.d)
            and np.allclose([at.a, -at.e], size, rtol=SAME_SIZE)
            and np.isclose(at.a, -at.e)
        ):
            boundary, crs, size, x, y = moved(boundary, crs, own), own, at.a, at.c, at.f
    low = np.floor((np.array(boundary.bounds[:2]) - [x, y]) / size + 1e-6)
    high = np.ceil((np.array(boundary.bounds[2:]) - [x, y]) / size - 1e-6)
    columns, rows = (high - low).clip(min=1).astype(int).tolist()
    if rows * columns > MOST_PIXELS:
        raise InputError(
            f"The region needs {rows * columns:,} pixels; the limit is {MOST_PIXELS:,}.",
            setting="susceptibility.pixel_m",
            action="Raise",
            remedy="Raise susceptibility.pixel_m.",
        )
    return Pixels(crs.to_wkt(), size, float(x + low[0] * size), float(y + high[1] * size), rows, columns)


class Painter:
    """Paints shapes on the pixels whose centres they cover."""

    def __init__(self, shapes: np.ndarray, pixels: Pixels) -> None:
        self.shapes, self.pixels, self.tree = np.asarray(shapes), pixels, shapely.STRtree(shapes)

    def paint(self, window: Window, values: np.ndarray | None = None) -> np.ndarray:
        """Each shape's value, or 1; NaN where there is none."""
        bounds = self.pixels.bounds(window.padded(1))
        near = np.sort(self.tree.query(shapely.box(*bounds)))
        parts = zip(
            shapely.clip_by_rect(self.shapes[near], *bounds),
            np.ones(len(near)) if values is None else values[near],
            strict=True,
        )
        image = np.full(window.shape, np.nan, np.float32)
        if present := [(part, value) for part, value in parts if not part.is_empty]:
            rasterize(present, out=image, transform=self.pixels.transform(window))
        return image


@contextmanager
def reading(layer: MapLayer, pixels: Pixels, spec: Susceptibility) -> Iterator[Reader]:
    name, breaks = layer.spec.name, spec.breaks.get(layer.spec.name, layer.spec.breaks)
    if layer.kind != "raster":
        yield _of_shapes(layer, pixels, breaks)
        return
    with open_raster(layer) as raster:

        def values(window: Window) -> np.ndarray:
            return resampled(raster, pixels.crs, pixels.transform(window), window.shape, layer.measure == "classes")

        def directions(window: Window) -> list[np.ndarray]:
            return [terrain.compass_class(bearings(raster, pixels.crs, pixels.transform(window), window.shape))]

        if layer.measure == "direction":
            yield Reader([Factor(name, label=_compass)], directions)
        elif layer.measure == "classes":
            yield Reader([Factor(name, label=layer.label)], lambda window: [values(window)])
        elif name == spec.dem:
            yield _of_heights(Factor(name, "m", breaks=breaks), values, pixels, spec)
        else:
            yield Reader([Factor(name, breaks=breaks)], lambda window: [values(window)])


def _compass(value: float) -> str:
    return terrain.COMPASS[int(value)]


def _of_heights(
    altitude: Factor, heights: Callable[[Window], np.ndarray], pixels: Pixels, spec: Susceptibility
) -> Reader:
    projection = Proj(pixels.crs)
    centre = projection(*pixels.centres(np.array(pixels.rows / 2), np.array(pixels.columns / 2)), inverse=True)
    wind_from = (spec.wind_from or 0) - projection.get_factors(*centre).meridian_convergence  # from the grid's north

    @cache
    def upstream() -> np.ndarray:
        whole = np.empty(pixels.whole.shape, np.float32)
        for window in pixels.tiles:
            whole[window.slices] = heights(window)
        return terrain.upstream_pixels(whole, pixels.size) if np.isfinite(whole).sum() > 1 else np.ones(whole.shape)

    def read(window: Window) -> list[np.ndarray]:
        around = heights(window.padded(1))
        rise = terrain.gradient(around, pixels.size)
        derived = {
            "slope": lambda: terrain.slope(*rise),
            "aspect": lambda: terrain.compass_class(terrain.aspect(*rise)),
            "wetness": lambda: terrain.wetness(upstream()[window.slices], *rise, pixels.size),
            "wind exposure": lambda: terrain.wind_exposure(*rise, wind_from),
        }
        return [around[1:-1, 1:-1], *(derived[name]() for name in spec.from_dem)]

    factors = [
        Factor(name, "°" * (name == "slope"), _compass if name == "aspect" else None, spec.breaks.get(name))
        for name in spec.from_dem
    ]
    return Reader([altitude, *factors], read)


def _of_shapes(layer: MapLayer, pixels: Pixels, breaks: list[float] | None) -> Reader:
    name, features = layer.spec.name, layer.features
    features = features if features.crs == pixels.crs else project(features, CRS(pixels.crs))
    shapes = np.asarray(features.geometry.array)
    if layer.measure in ("distance", "length"):
        distance = _Distance(shapes, pixels)
        return Reader([Factor(name, "km away", breaks=breaks)], lambda window: [distance.km(window)])
    painter = Painter(shapes, pixels)
    if layer.measure == "share":
        inside = Factor(name, label=lambda value: "inside" if value else "outside")
        return Reader([inside], lambda window: [np.nan_to_num(painter.paint(window))])
    if layer.measure == "mean":
        return Reader(
            [Factor(name, breaks=breaks)], lambda window: [painter.paint(window, features["value"].to_numpy())]
        )
    numbers, distinct = pd.factorize(features["value"], sort=True)
    classes = Factor(name, label=lambda value: layer.label(distinct[int(value)]))
    return Reader([classes], lambda window: [painter.paint(window, numbers)])


class _Distance:
    """To the nearest shape, inside the region or beyond it; 0 within a polygon."""

    def __init__(self, shapes: np.ndarray, pixels: Pixels) -> None:
        parts = shapely.get_parts(shapely.get_parts(shapes))
        areas = shapely.get_dimensions(parts) == 2
        self.pixels, self.areas = pixels, Painter(parts[areas], pixels)
        outlines, frame = (
            np.concatenate([parts[~areas], shapely.get_rings(parts[areas])]),
            shapely.box(*pixels.bounds(pixels.whole)),
        )
        # No pixel's nearest shape lies farther out than this, so a world-wide file costs little.
        reach = shapely.distance(outlines, frame).min() + frame.length / 2
        points = [
            shapely.get_coordinates(
                shapely.segmentize(shapely.clip_by_rect(outlines, *frame.buffer(margin).bounds), spacing)
            )
            for margin, spacing in ((NEAR * pixels.size, pixels.size / 3), (reach, LATTICE * pixels.size))
        ]
        self.tree = KDTree(np.concatenate(points), 32, balanced_tree=False, compact_nodes=True)

    def _exact(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        return self.tree.query(np.stack(np.broadcast_arrays(*self.pixels.centres(row, column)), axis=-1))[0]

    def km(self, window: Window) -> np.ndarray:
        step = LATTICE if self.pixels.rows * self.pixels.columns > EXACT_UP_TO else 1
        down, across = (np.arange(0, length + step - 1, step) for length in window.shape)
        metres = self._exact(window.row + down[:, None], window.column + across).astype(np.float32)
        if step > 1:
            metres = enlarged(metres, step, Window(0, 0, *window.shape))
            row, column = np.nonzero(metres < NEAR * self.pixels.size)
            metres[row, column] = self._exact(window.row + row, window.column + column)
        return np.where(self.areas.paint(window) == 1, np.float32(0), metres / 1000)


def enlarged(coarse: np.ndarray, step: int, window: Window) -> np.ndarray:
    """A window of an image, by linear interpolation from its every `step`th pixel. Leading axes are kept."""
    if step == 1:
        return coarse[(..., *window.slices)]
    spans, weights = [], []
    for wanted, length in zip(window.slices, coarse.shape[-2:], strict=True):
        at = (np.arange(wanted.start, wanted.stop) / step).clip(max=length - 1)
        spans.append(slice(int(at[0]), int(np.ceil(at[-1])) + 1))
        weights.append(np.maximum(1 - np.abs(at[:, None] - np.arange(spans[-1].start, spans[-1].stop)), 0).astype("f4"))
    return weights[0] @ coarse[..., spans[0], spans[1]] @ weights[1].T
