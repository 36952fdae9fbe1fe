"""Pixels that nest in the cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firemap.geography.pixels import Pixels, Window


@dataclass(frozen=True)
class Layout:
    """A pixel is known by its cell and its place in that cell. Places run row by row from the north-west."""

    pixels: Pixels
    side: int  # pixels along a cell
    cell_row: np.ndarray  # by cell: its square of the cells' grid
    cell_column: np.ndarray

    @property
    def cell_count(self) -> int:
        return len(self.cell_row)

    @property
    def places(self) -> int:
        return self.side**2

    def window(self, cell: int) -> Window:
        side = self.side
        return Window(int(self.cell_row[cell]) * side, int(self.cell_column[cell]) * side, side, side)

    @cached_property
    def cell_of_square(self) -> np.ndarray:
        """Rows x columns of the cells' grid; -1 where a square is no cell."""
        cells = np.full(self.pixels.shape_at(self.side), -1)
        cells[self.cell_row, self.cell_column] = np.arange(self.cell_count)
        return cells

    def row_and_column(self, cell: np.ndarray | int, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In the whole grid of pixels."""
        down, across = np.divmod(place, self.side)
        return self.cell_row[cell] * self.side + down, self.cell_column[cell] * self.side + across

    def place_of(self, cell: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        """Of positions with fractions. One on its cell's edge stays in that cell."""
        down = np.floor(row - self.cell_row[cell] * self.side).clip(0, self.side - 1)
        across = np.floor(column - self.cell_column[cell] * self.side).clip(0, self.side - 1)
        return (down * self.side + across).astype(int)

    def by_cell(self, image: np.ndarray) -> np.ndarray:
        """Cells x places, from an image of the whole grid."""
        rows, columns = self.cell_of_square.shape
        squares = image.reshape(rows, self.side, columns, self.side)
        return squares[self.cell_row, :, self.cell_column, :].reshape(self.cell_count, self.places)
