"""The rows of an additive fit, in blocks of cells. Past a size they wait in a file, and not in memory."""

import math
import tempfile
import threading
import weakref
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from firemap.numerics.outcomes import base_rate

LEVELS = 256  # the bins of a variable that varies by both cell and date
ROWS_AT_ONCE = 3_000_000
CELLS_AT_ONCE = 4096
MOST_BYTES_IN_MEMORY = 10**8

Shape = tuple[int, int, int]  # of a block's bytes: the outcomes and then each variable, x cells x dates


class _InMemory:
    def __init__(self, shapes: list[Shape]) -> None:
        self._tables = [np.empty(shape, np.uint8) for shape in shapes]

    def write(self, block: int, dates: slice, piece: np.ndarray) -> None:
        self._tables[block][:, :, dates] = piece

    def read(self, block: int) -> np.ndarray:
        return self._tables[block]


class _InFile:
    def __init__(self, shapes: list[Shape], folder: Path | None) -> None:
        self._shapes = shapes
        self._pieces: list[list[tuple[int, slice]]] = [[] for _ in shapes]  # by block: places in the file, and dates
        self._lock = threading.Lock()
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def write(self, block: int, dates: slice, piece: np.ndarray) -> None:
        self._pieces[block].append((self._file.tell(), dates))
        self._file.write(piece.tobytes())

    def read(self, block: int) -> np.ndarray:
        table = np.empty(self._shapes[block], np.uint8)
        for position, dates in self._pieces[block]:
            piece = table[:, :, dates]
            with self._lock:
                self._file.seek(position)
                content = self._file.read(piece.size)
            piece[:] = np.frombuffer(content, np.uint8).reshape(piece.shape)
        return table


class Rows:
    def __init__(
        self, outcomes: np.ndarray, day: np.ndarray, days: int, bins: Iterable[np.ndarray], scratch: Path | None = None
    ) -> None:
        """`outcomes` is dates x cells, and `day` each date's place among the season's `days`.

        `bins` has variables x dates x cells for each run of the dates in turn.
        """
        self.cells = outcomes.shape[1]
        self.day = day.astype(np.uint16)
        self.days = days
        self.base_rate = base_rate(outcomes)
        self.blocks = _blocks_of_cells(outcomes)

        first_date = 0
        for run in bins:
            if first_date == 0:
                self.variables = len(run)
                self._store = self._empty_store(scratch)
            dates = slice(first_date, first_date + run.shape[1])
            for number, cells in enumerate(self.blocks):
                piece = np.concatenate([outcomes[None, dates, cells].view(np.uint8), run[:, :, cells]])
                self._store.write(number, dates, piece.transpose(0, 2, 1))
            first_date = dates.stop

    def _empty_store(self, scratch: Path | None) -> _InMemory | _InFile:
        shapes = [(1 + self.variables, cells.stop - cells.start, len(self.day)) for cells in self.blocks]
        if sum(map(math.prod, shapes)) > MOST_BYTES_IN_MEMORY:
            return _InFile(shapes, scratch)
        return _InMemory(shapes)

    @property
    def sizes(self) -> list[int]:
        """How many values each index has: the cell, the day, and each variable's bin."""
        return [self.cells, self.days, *[LEVELS] * self.variables]

    def block(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes as cells x dates, and the bins as variables x cells x dates."""
        table = self._store.read(number)
        return table[0].view(np.int8), table[1:]


def _blocks_of_cells(outcomes: np.ndarray) -> list[slice]:
    cells = outcomes.shape[1]
    wanted = max(math.ceil(outcomes.size / ROWS_AT_ONCE), math.ceil(cells / CELLS_AT_ONCE))
    edges = np.linspace(0, cells, min(cells, wanted) + 1).astype(int).tolist()
    return list(map(slice, edges, edges[1:]))
