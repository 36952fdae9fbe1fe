"""A fine grid of pixels that is never held whole, and the tiles that it is worked through in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from affine import Affine

TILE = 512
NO_DATA = 255  # a factor's values are stored as up to 255 levels, and this
# What a pixel is. Outside the boundary it is NO_DATA too.
UNRECORDED, LEARNED_FROM, HELD_OUT = range(3)


class Window(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.row, self.row + self.rows), slice(self.column, self.column + self.columns)

    def padded(self, margin: int) -> "Window":
        return Window(self.row - margin, self.column - margin, self.rows + 2 * margin, self.columns + 2 * margin)


def tiles(rows: int, columns: int, side: int = TILE) -> list[Window]:
    return [
        Window(row, column, min(side, rows - row), min(side, columns - column))
        for row in range(0, rows, side)
        for column in range(0, columns, side)
    ]


@dataclass(frozen=True)
class Pixels:
    """Pixels are numbered row by row from the north-west corner, inside the region or not."""

    crs: str
    size: float
    west: float
    north: float
    rows: int
    columns: int

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.rows, self.columns)

    @property
    def tiles(self) -> list[Window]:
        return tiles(self.rows, self.columns)

    def transform(self, window: Window) -> Affine:
        west, north = self.west + window.column * self.size, self.north - window.row * self.size
        return Affine(self.size, 0, west, 0, -self.size, north)

    def bounds(self, window: Window) -> tuple[float, float, float, float]:
        corner = self.transform(window)
        return corner.c, corner.f - window.rows * self.size, corner.c + window.columns * self.size, corner.f

    def centres(self, row: np.ndarray, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.west + (column + 0.5) * self.size, self.north - (row + 0.5) * self.size

    def locate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each point's pixel, or -1. A point on a line goes to the pixel north or east of it."""
        row, column = np.ceil((self.north - y) / self.size) - 1, np.floor((x - self.west) / self.size)
        within = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        return np.where(within, row * self.columns + column, -1).astype(np.int64)

    def shape_at(self, step: int) -> tuple[int, int]:
        """Of every `step`th pixel in both directions."""
        return -(-self.rows // step), -(-self.columns // step)

    def step_for(self, most: int, window: Window | None = None) -> int:
        """The least power of two at which a window has at most so many pixels."""
        area = np.prod((window or self.whole).shape, dtype=float)
        return 2 ** max(0, int(np.ceil(np.log2(area / most) / 2)))
