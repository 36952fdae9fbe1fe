"""What a recorded size says about the true one.

A crew either rounds a size or heaps it on a favourite number. Each regime is a partition of the true sizes, so
P(record) = Σ P(regime)·P(interval | regime) sums to 1 over the records, and WAIC can compare the models.
"""

from dataclasses import dataclass, replace

import numpy as np

ACRE_HA = 0.404686


@dataclass(frozen=True)
class Rounding:
    step: float = 0.1
    heaps: tuple[float, ...] = (0.1, 0.5, 1, 1.5, 2)
    spot: float | None = None  # a record up to this means "too small to measure", and is never heaped

    def in_acres(self) -> "Rounding":
        """The first heap stays, since a quarter of an acre is 0.1 ha."""
        return replace(self, heaps=(self.heaps[0], *(heap * ACRE_HA for heap in self.heaps[1:])))

    @property
    def _last_spot(self) -> int:
        return -1 if self.spot is None else int(self._nearest(np.array(self.spot)))

    def _nearest(self, hectares: np.ndarray) -> np.ndarray:
        return np.floor(hectares / self.step + 0.5 + 1e-9)

    def record(self, hectares: np.ndarray) -> np.ndarray:
        """As a number of steps. All spot fires share one record."""
        return np.maximum(self._nearest(hectares), self._last_spot)

    def _heaps(self) -> tuple[np.ndarray, np.ndarray]:
        """The heaps' records, and the edges of the sizes that each one takes."""
        records = np.unique(self._nearest(np.array(self.heaps)))
        records = records[records > self._last_spot]
        first = max(self._last_spot + 0.5, 0)
        reach = np.diff(records, prepend=self._last_spot)[-1:] / 2
        return records, self.step * np.r_[first, (records[1:] + records[:-1]) / 2, records[-1:] + reach]

    def intervals(self, record: np.ndarray) -> np.ndarray:
        """Regimes (rounded, heaped) x (lower, upper) x records, in hectares. An impossible record's is empty."""
        is_spot = record <= self._last_spot
        rounded = np.array([np.where(is_spot, 0, np.maximum(record - 0.5, 0)), record + 0.5]) * self.step
        heaps, edges = self._heaps()
        heaped = np.where(is_spot, rounded, np.maximum(rounded, edges[-1]))
        for at, heap in enumerate(heaps):
            heaped[:, record == heap] = edges[at : at + 2, None]
        return np.array([rounded, heaped])

    def written(self, hectares: np.ndarray, heaped: np.ndarray) -> np.ndarray:
        """The records that true sizes get."""
        heaps, edges = self._heaps()
        record, at = self.record(hectares), np.searchsorted(edges, hectares, side="right") - 1
        moved = heaped & (at >= 0) & (at < len(heaps))
        record[moved] = heaps[at[moved]]
        return record
