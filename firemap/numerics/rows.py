"""The rows of an additive fit, in blocks of cells. Past a size they wait in a file, and not in memory."""

import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from firemap.numerics.outcomes import base_rate

LEVELS = 256
ROWS_AT_ONCE, CELLS_AT_ONCE = 3_000_000, 4096
MOST_BYTES_IN_MEMORY = 10**8


class Rows:
    def __init__(
        self, fire: np.ndarray, day: np.ndarray, days: int, bins: Iterable[np.ndarray], scratch: Path | None = None
    ) -> None:
        """`fire` is dates x cells. `bins` has variables x dates x cells for each run of the dates in turn."""
        (dates, self.cells), self.day, self.days, self.rate = fire.shape, day.astype(np.uint16), days, base_rate(fire)
        count = min(self.cells, max(-(-fire.size // ROWS_AT_ONCE), -(-self.cells // CELLS_AT_ONCE)))
        edges = np.linspace(0, self.cells, count + 1).astype(int).tolist()
        self.blocks = list(map(slice, edges, edges[1:]))
        self._pieces: list[list[tuple[int, slice]]] = [[] for _ in self.blocks]
        self._kept: list[np.ndarray] = []
        self._file: IO[bytes] | None = None
        self._lock, start = threading.Lock(), 0
        for run in bins:
            self.variables, span = len(run), slice(start, start := start + run.shape[1])
            if not span.start and fire.size * (1 + len(run)) > MOST_BYTES_IN_MEMORY:
                self._file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
            elif not span.start:
                self._kept = [np.empty((1 + len(run), at.stop - at.start, dates), np.uint8) for at in self.blocks]
            for number, cells in enumerate(self.blocks):
                piece = np.concatenate([fire[None, span, cells].view(np.uint8), run[:, :, cells]]).transpose(0, 2, 1)
                if self._file:
                    self._pieces[number].append((self._file.tell(), span))
                    self._file.write(piece.tobytes())
                else:
                    self._kept[number][:, :, span] = piece

    def __del__(self) -> None:
        if getattr(self, "_file", None):
            self._file.close()  # type: ignore[union-attr]

    @property
    def sizes(self) -> list[int]:
        return [self.cells, self.days, *[LEVELS] * self.variables]

    def block(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes as cells x dates, and the bins as variables x cells x dates."""
        if not self._file:
            return self._kept[number][0].view(np.int8), self._kept[number][1:]
        cells = self.blocks[number]
        table = np.empty((1 + self.variables, cells.stop - cells.start, len(self.day)), np.uint8)
        for position, span in self._pieces[number]:
            piece = table[:, :, span]
            with self._lock:
                self._file.seek(position)
                content = self._file.read(piece.size)
            piece[:] = np.frombuffer(content, np.uint8).reshape(piece.shape)
        return table[0].view(np.int8), table[1:]
