"""What is known of each pixel before any fire: whether it is land, and the levels of the layers there."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import shapely
from rasterio.features import rasterize

from firemap.analyses.fine_map.models.layout import Layout
from firemap.geography import terrain
from firemap.geography.distances import Distances
from firemap.geography.nearby import PixelSums
from firemap.geography.painting import Painter
from firemap.geography.pixels import LEVELS, NO_DATA, Window, tiles
from firemap.geography.rasters import bearings, open_raster, resampled
from firemap.inputs.maps import MapLayer
from firemap.sources.region import Land

if TYPE_CHECKING:
    from firemap.analyses.protocol import LandMap

TILE_PIXELS = 256  # along its side, about
SAMPLE_PIXELS = 50_000  # whose values set the levels
MOST_CLASSES = 30  # the commonest. The others have no effect
# Shares of the land. They crowd at the ends, since little land lies right beside a road or a town.
KNOTS = (0, 0.01, 0.04, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97, 1)


class CodedLayer(NamedTuple):
    levels: np.ndarray  # cells x places
    basis: np.ndarray  # levels x coefficients: how the layer's effect may vary


def land_pixels(land: Land, layout: Layout) -> np.ndarray:
    """Cells x places: those with any land that the records cover. A cell with none has those with any land."""
    pixels = layout.pixels
    is_land = np.zeros((layout.cell_count, layout.places), bool)
    for area in dict.fromkeys([land.coverage, land.boundary]):
        transform = pixels.transform(pixels.whole)
        touched = rasterize([area], pixels.whole.shape, transform=transform, all_touched=True, dtype="uint8")
        is_empty = ~is_land.any(axis=1)
        is_land[is_empty] = layout.by_cell(touched)[is_empty]
    for cell in np.flatnonzero(~is_land.any(axis=1)).tolist():  # its land is too thin a sliver to be painted
        centres = shapely.points(*pixels.centres(*layout.row_and_column(cell, np.arange(layout.places))))
        sliver = land.boundary.intersection(land.grid.squares[cell])
        is_land[cell, shapely.distance(sliver, centres).argmin()] = True
    return is_land


def coded_layer(layer: MapLayer, layout: Layout, is_land: np.ndarray) -> CodedLayer:
    pixels = layout.pixels
    if layer.kind != "raster":
        values = _read_cells(_shapes_reader(layer, layout), layout)
    else:
        with open_raster(layer) as raster:

            def read(tile: Window) -> np.ndarray:
                if layer.measure == "direction":
                    return terrain.compass_class(bearings(raster, pixels.crs, pixels.transform(tile), tile.shape))
                return resampled(raster, pixels.crs, pixels.transform(tile), tile.shape, layer.measure == "classes")

            values = _read_cells(read, layout)
    return _coded(values, is_land, has_classes=layer.measure in ("classes", "direction", "share"))


def coded_map(land_map: "LandMap", layout: Layout, is_land: np.ndarray) -> CodedLayer:
    def read(tile: Window) -> np.ndarray:
        return land_map(*layout.pixels.centres(*np.mgrid[tile.slices]))

    return _coded(_read_cells(read, layout), is_land, has_classes=False)


def _shapes_reader(layer: MapLayer, layout: Layout) -> Callable[[Window], np.ndarray]:
    if layer.measure == "sum":
        return PixelSums(layer, layout.pixels).read
    shapes = np.asarray(layer.features.geometry.array)
    if layer.measure in ("distance", "length"):
        return Distances(shapes, layout.pixels).km
    painter = Painter(shapes, layout.pixels)
    if layer.measure == "share":
        return lambda tile: np.nan_to_num(painter.paint(tile))
    values = layer.features["value"]
    numbers = values.to_numpy() if layer.measure == "mean" else pd.factorize(values, sort=True)[0]
    return lambda tile: painter.paint(tile, numbers)


def _read_cells(read: Callable[[Window], np.ndarray], layout: Layout) -> np.ndarray:
    """Cells x places, read in tiles of whole cells."""
    side = layout.side
    values = np.empty((layout.cell_count, layout.places), np.float32)
    rows, columns = layout.cell_of_square.shape
    for squares in tiles(rows, columns, max(1, TILE_PIXELS // side)):
        cells = layout.cell_of_square[squares.slices]
        is_cell = cells >= 0
        if is_cell.any():
            image = read(Window(*(side * edge for edge in squares)))
            by_square = image.reshape(squares.rows, side, squares.columns, side).swapaxes(1, 2)
            values[cells[is_cell]] = by_square[is_cell].reshape(-1, layout.places)
    return values


def _coded(values: np.ndarray, is_land: np.ndarray, has_classes: bool) -> CodedLayer:
    """A class has an effect of its own. A number's effect is linear in its rank between the KNOTS."""
    is_known = np.isfinite(values)
    known = values[is_land & is_known]
    sample = known[:: max(1, len(known) // SAMPLE_PIXELS)]
    levels = np.full(values.shape, NO_DATA, np.uint8)
    if not len(sample):
        return CodedLayer(levels, np.zeros((LEVELS, 1)))
    if has_classes:
        codes = pd.Series(sample).value_counts().index[:MOST_CLASSES]
        for level, code in enumerate(codes):
            levels[values == code] = level
        return CodedLayer(levels, np.eye(LEVELS, len(codes)))

    knot_levels = np.linspace(0, NO_DATA - 1, len(KNOTS))
    share_at_level = np.interp(np.arange(1, NO_DATA), knot_levels, KNOTS)
    edges = np.quantile(sample, share_at_level).astype(np.float32)
    levels[is_known] = edges.searchsorted(values[is_known])
    basis = np.column_stack([np.interp(np.arange(LEVELS), knot_levels, peak) for peak in np.eye(len(KNOTS))])
    basis[NO_DATA] = 0
    return CodedLayer(levels, basis)
