"""A fine grid of pixels that is never held whole, and the tiles that it is worked through in."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from affine import Affine

TILE = 512  # pixels along its side
LEVELS = 256  # a factor's value is stored as a level, which is one byte
NO_DATA = 255  # the last level

# The levels of the band of land. Outside the boundary it is NO_DATA.
UNRECORDED = 0  # the fire records do not cover it
LEARNED_FROM = 1
HELD_OUT = 2  # for validation


class Window(NamedTuple):
    """A rectangle of pixels: its first row and column, and how many it has of each."""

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
    size: float  # a pixel's side, in metres
    west: float  # the grid's edges, in the metres of `crs`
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
        west, _, _, north = self.bounds(window)
        return Affine(self.size, 0, west, 0, -self.size, north)

    def bounds(self, window: Window) -> tuple[float, float, float, float]:
        west = self.west + window.column * self.size
        north = self.north - window.row * self.size
        east = west + window.columns * self.size
        south = north - window.rows * self.size
        return west, south, east, north

    def row_and_column(self, pixel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.divmod(pixel, self.columns)

    def centres(self, row: np.ndarray, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = self.west + (column + 0.5) * self.size
        y = self.north - (row + 0.5) * self.size
        return x, y

    def locate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each point's pixel, or -1. A point on a line goes to the pixel north or east of it."""
        row = np.ceil((self.north - y) / self.size) - 1
        column = np.floor((x - self.west) / self.size)
        is_within = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        return np.where(is_within, row * self.columns + column, -1).astype(np.int64)

    def shape_at(self, step: int) -> tuple[int, int]:
        """Of every `step`th pixel in both directions."""
        return math.ceil(self.rows / step), math.ceil(self.columns / step)

    def step_for(self, most: int, window: Window | None = None) -> int:
        """The least step, a power of two, at which a window has at most so many pixels."""
        window = window or self.whole
        halvings = math.ceil(math.log2(window.rows * window.columns / most) / 2)
        return 2 ** max(0, halvings)
