"""Blocks: neighbouring cells of one zone, taken together for work that is too costly to do in every cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from firemap.geography.cells import Cells

BLOCKS_WANTED = 48  # halving makes up to twice as many, and every zone has at least one
SMALLEST_LIMIT_CELLS = 24
NEIGHBOURS = 4  # the blocks that a cell takes a smoothed value from
NO_BLOCK = -1


@dataclass(frozen=True)
class Blocks:
    of_cell: np.ndarray  # each cell's block, or NO_BLOCK where the records do not cover it
    # By block:
    cell: np.ndarray  # that stands for it
    zone: np.ndarray
    size: np.ndarray  # in cells

    @classmethod
    def of_single_cells(cls, zone_of_cell: np.ndarray, covered: np.ndarray) -> Self:
        cells = np.flatnonzero(covered)
        return cls.of_groups(list(cells[:, None]), cells, zone_of_cell)

    @classmethod
    def of_groups(cls, groups: list[np.ndarray], standing_for: np.ndarray, zone_of_cell: np.ndarray) -> Self:
        of_cell = np.full(len(zone_of_cell), NO_BLOCK)
        for block, cells in enumerate(groups):
            of_cell[cells] = block
        return cls(of_cell, standing_for, zone_of_cell[standing_for], np.array([len(cells) for cells in groups]))

    def __len__(self) -> int:
        return len(self.cell)

    @cached_property
    def _membership(self) -> sparse.csr_array:
        cells = np.flatnonzero(self.of_cell != NO_BLOCK)
        ones = np.ones(len(cells), np.float32)
        return sparse.csr_array((ones, (self.of_cell[cells], cells)), shape=(len(self), len(self.of_cell)))

    def sums(self, maps: np.ndarray) -> np.ndarray:
        """From days x cells to days x blocks."""
        return (self._membership @ maps.T.astype(np.float32)).T

    def means(self, maps: np.ndarray) -> np.ndarray:
        return self.sums(maps) / self.size.astype(np.float32)

    def by_zone(self, sums: np.ndarray, zones: int) -> np.ndarray:
        """Sums along a last axis of blocks. A zone with no block has NaN."""
        is_in_zone = self.zone[:, None] == np.arange(zones)
        return np.where(is_in_zone.any(axis=0), sums @ is_in_zone, np.nan)


def split_into_blocks(land: Cells, fires_by_cell: np.ndarray) -> Blocks:
    """The blocks follow from the land alone. Each one's cell with most fires stands for it, as it weighs most."""
    places = _places(land)
    most_cells = max(SMALLEST_LIMIT_CELLS, land.covered.sum() / BLOCKS_WANTED * 1.5)
    groups: list[np.ndarray] = []
    for zone in np.unique(land.zone[land.covered]):
        groups += _halved(np.flatnonzero(land.covered & (land.zone == zone)), places, most_cells)

    def busiest(cells: np.ndarray) -> int:
        from_centre = np.linalg.norm(places[cells] - places[cells].mean(axis=0), axis=1)
        return cells[np.lexsort((from_centre, -fires_by_cell[cells]))[0]]

    return Blocks.of_groups(groups, np.array([busiest(cells) for cells in groups]), land.zone)


def _halved(cells: np.ndarray, places: np.ndarray, most_cells: float) -> Iterator[np.ndarray]:
    if len(cells) <= most_cells:
        yield cells
        return
    longer_side = np.ptp(places[cells], axis=0).argmax()
    in_order = cells[np.argsort(places[cells, longer_side], kind="stable")]
    for half in np.array_split(in_order, 2):
        yield from _halved(half, places, most_cells)


def smoothing_weights(blocks: Blocks, land: Cells) -> sparse.csr_array:
    """Cells x blocks, which spread a value at the blocks' cells over all cells with no step at a block's edge.

    They are inverse squared distances, tapered to almost nothing at the farthest block that counts.
    """
    places = _places(land)
    nearest_count = min(NEIGHBOURS + 1, len(blocks))
    distance, nearest = KDTree(places[blocks.cell]).query(places, k=np.arange(nearest_count) + 1)
    reach = distance[:, -1:] + 1
    weights = ((reach - distance) / (reach * (distance + 0.01))) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    cells = np.arange(len(places)).repeat(nearest_count)
    entries = (weights.ravel().astype(np.float32), (cells, nearest.ravel()))
    return sparse.csr_array(entries, shape=(len(places), len(blocks)))


def _places(land: Cells) -> np.ndarray:
    """Cells x 2, in cells."""
    return np.column_stack([land.grid.column, land.grid.row]).astype(float)
