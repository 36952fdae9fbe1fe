"""What a recorded size says about the true one (Becker, Woolford and Dean 2022, section 3.2).

A crew either rounds a size or heaps it on a favourite number. Unlike in their equation 6, each of these two regimes is
a partition of the true sizes. So P(record) = Σ P(regime)·P(interval | regime) sums to 1 over the records, and WAIC can
compare the models.
"""

from dataclasses import dataclass, replace

import numpy as np

HECTARES_PER_ACRE = 0.404686
HALF_WAY_ROUNDS_UP = 1e-9  # in steps: 0.35 / 0.1 falls just short of 3.5


@dataclass(frozen=True)
class Rounding:
    """Sizes are in hectares, and a record is a whole number of steps.

    >>> Rounding().written(np.array([0.68, 0.68]), is_heaped=np.array([False, True]))
    array([7., 5.])
    """

    step: float = 0.1
    heaps: tuple[float, ...] = (0.1, 0.5, 1, 1.5, 2)
    spot: float | None = None  # a size up to this means "too small to measure", and is never heaped

    def in_acres(self) -> "Rounding":
        """The first heap stays, since a quarter of an acre is 0.1 ha."""
        first, *others = self.heaps
        return replace(self, heaps=(first, *(acres * HECTARES_PER_ACRE for acres in others)))

    def record(self, hectares: np.ndarray) -> np.ndarray:
        """The nearest record. All spot fires share one."""
        return np.maximum(self._nearest(hectares), self._spot_record)

    def intervals(self, record: np.ndarray) -> np.ndarray:
        """Regimes (rounded, heaped) x (lower, upper) x records, in hectares. An impossible record's is empty."""
        is_spot = record <= self._spot_record
        lower = np.where(is_spot, 0, np.maximum(record - 0.5, 0))
        rounded = np.array([lower, record + 0.5]) * self.step

        heap_records, edges = self._heaps()
        # Beyond the last heap's reach, a crew that heaps rounds like any other.
        heaped = np.where(is_spot, rounded, np.maximum(rounded, edges[-1]))
        for heap, heap_record in enumerate(heap_records):
            heaped[:, record == heap_record] = edges[heap : heap + 2, None]
        return np.array([rounded, heaped])

    def written(self, hectares: np.ndarray, is_heaped: np.ndarray) -> np.ndarray:
        """The records that true sizes get."""
        heap_records, edges = self._heaps()
        heap = np.searchsorted(edges, hectares, side="right") - 1
        is_moved = is_heaped & (heap >= 0) & (heap < len(heap_records))
        record = self.record(hectares)
        record[is_moved] = heap_records[heap[is_moved]]
        return record

    @property
    def _spot_record(self) -> int:
        return -1 if self.spot is None else int(self._nearest(np.array(self.spot)))

    def _nearest(self, hectares: np.ndarray) -> np.ndarray:
        return np.floor(hectares / self.step + 0.5 + HALF_WAY_ROUNDS_UP)

    def _heaps(self) -> tuple[np.ndarray, np.ndarray]:
        """The heaps' records, and the edges in hectares of the sizes that each one takes."""
        records = np.unique(self._nearest(np.array(self.heaps)))
        records = records[records > self._spot_record]
        first_edge = max(self._spot_record + 0.5, 0)
        midpoints = (records[1:] + records[:-1]) / 2
        last_spacing = np.diff(records, prepend=self._spot_record)[-1:]
        last_edge = records[-1:] + last_spacing / 2
        return records, self.step * np.r_[first_edge, midpoints, last_edge]
