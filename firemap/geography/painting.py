"""Putting shapes and coarse images on pixels."""

import numpy as np
import shapely
from rasterio.features import rasterize

from firemap.geography.pixels import Pixels, Window


class Painter:
    """Paints shapes on the pixels whose centres they cover."""

    def __init__(self, shapes: np.ndarray, pixels: Pixels) -> None:
        self.shapes = np.asarray(shapes)
        self.pixels = pixels
        self.tree = shapely.STRtree(shapes)

    def paint(self, window: Window, values: np.ndarray | None = None) -> np.ndarray:
        """Each shape's value, or 1; NaN where there is none. A later shape covers an earlier one."""
        bounds = self.pixels.bounds(window.padded(1))
        near = np.sort(self.tree.query(shapely.box(*bounds)))
        clipped = shapely.clip_by_rect(self.shapes[near], *bounds)
        near_values = np.ones(len(near)) if values is None else values[near]
        visible = [(shape, value) for shape, value in zip(clipped, near_values, strict=True) if not shape.is_empty]
        image = np.full(window.shape, np.nan, np.float32)
        if visible:
            rasterize(visible, out=image, transform=self.pixels.transform(window))
        return image


def enlarged(coarse: np.ndarray, step: int, window: Window) -> np.ndarray:
    """A window of an image, by linear interpolation from its every `step`th pixel. Leading axes are kept."""
    rows, columns = window.slices
    if step == 1:
        return coarse[..., rows, columns]
    coarse_rows, row_weights = _interpolation(rows, step, coarse.shape[-2])
    coarse_columns, column_weights = _interpolation(columns, step, coarse.shape[-1])
    return row_weights @ coarse[..., coarse_rows, coarse_columns] @ column_weights.T


def _interpolation(fine: slice, step: int, coarse_length: int) -> tuple[slice, np.ndarray]:
    """Along one axis: the coarse pixels that are needed, and their weights as fine x coarse pixels."""
    position = (np.arange(fine.start, fine.stop) / step).clip(max=coarse_length - 1)
    needed = slice(int(position[0]), int(np.ceil(position[-1])) + 1)
    distance = np.abs(position[:, None] - np.arange(needed.start, needed.stop))
    return needed, np.maximum(1 - distance, 0).astype(np.float32)
