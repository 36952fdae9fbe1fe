"""Earlier fires as densities on the pixels, at several scales, with older fires fading.

A fire of age t and credence c adds c · 2^(-t / half-life) · exp(-d² / 2s²) / 2πs² at a distance d. The spread s is the
smoothing scale, widened if the fire's position was rounded.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from firemap.analyses.fine_map.summary import HistoryWeights
from firemap.geography.pixels import Window

SCALES = np.array([0.45, 0.9, 1.8, 3.6], np.float32)  # a Gaussian kernel's standard deviations, in pixels
HALF_LIVES = np.array([3, 100, 3650], np.float32)  # days: a spell of fires, a season, and the lie of the land
REACH = 10  # pixels, beyond which a fire adds nothing
LEAST_EXPONENT = -20  # smaller numbers would slow the arithmetic down, and add nothing


@dataclass(frozen=True)
class History:
    """One cause's fires, from north to south. Positions are in pixels from the grid's corner, with fractions."""

    row: np.ndarray
    column: np.ndarray
    blur: np.ndarray  # pixels
    credence: np.ndarray
    known_on: np.ndarray  # the date of its report

    @classmethod
    def of(cls, fires: pd.DataFrame) -> Self:
        believed = fires[fires["credence"] > 0].sort_values("row", kind="stable")
        numbers = (believed[name].to_numpy(np.float32) for name in ("row", "column", "blur", "credence"))
        row, column, blur, credence = numbers
        return cls(row, column, blur, credence, believed["known_on"].to_numpy("datetime64[D]"))

    def near(self, window: Window, before: np.datetime64) -> np.ndarray:
        """The fires that reach into a window, and were reported before a date."""
        edges = np.array([window.row - REACH, window.row + window.rows + REACH], np.float32)
        first, last = self.row.searchsorted(edges)
        across = self.column[first:last] - window.column
        is_near = (across > -REACH) & (across < window.columns + REACH)
        return first + np.flatnonzero(is_near & (self.known_on[first:last] < before))

    def _faded(self, fires: np.ndarray, dates: np.ndarray) -> np.ndarray:
        """What the fires count for, as dates x half-lives x fires: nothing until the day after their report."""
        age = (dates[:, None] - self.known_on[fires]).astype(np.float32)[:, None]
        exponent = np.maximum(-np.abs(age) / HALF_LIVES[:, None], LEAST_EXPONENT)
        return np.exp2(exponent) * np.where(age > 0, self.credence[fires], 0)

    def _bells(self, fires: np.ndarray, positions: np.ndarray, first: int, count: int) -> np.ndarray:
        """The kernel along one axis, as scales x fires x pixels."""
        spread = np.hypot(SCALES[:, None], self.blur[fires])[..., None]
        distance = np.arange(first, first + count, dtype=np.float32) + 0.5 - positions[fires, None]
        exponent = np.maximum(-0.5 * (distance / spread) ** 2, LEAST_EXPONENT)
        return np.exp(exponent) / (spread * np.float32(np.sqrt(2 * np.pi)))

    def densities(self, cell: Window, places: np.ndarray, dates: np.ndarray) -> np.ndarray:
        """At some places of a cell, as dates x half-lives x scales x places, in fires per pixel."""
        fires = self.near(cell, dates.max())
        down, across = np.divmod(places, cell.columns)
        kernels = self._bells(fires, self.row, cell.row, cell.rows)[..., down]
        kernels *= self._bells(fires, self.column, cell.column, cell.columns)[..., across]
        return np.tensordot(self._faded(fires, dates), kernels, axes=(2, 1))

    def _summed(self, cell: Window, fires: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        """Maps x places, from the strength of each kernel as maps x scales x fires."""
        down = self._bells(fires, self.row, cell.row, cell.rows).reshape(-1, cell.rows)
        across = self._bells(fires, self.column, cell.column, cell.columns).reshape(-1, cell.columns)
        return np.array([(down.T * strength.ravel()) @ across for strength in strengths]).reshape(len(strengths), -1)

    def pixel_weights(self, cell: Window, dates: np.ndarray, learned: HistoryWeights) -> np.ndarray:
        """(1 + Σ weight × density) ^ power, as dates x places. Far from any fire it is 1."""
        fires = self.near(cell, dates.max())
        if not len(fires):
            return np.ones((len(dates), cell.rows * cell.columns), np.float32)
        strengths = np.array(learned.weights, np.float32).T @ self._faded(fires, dates)
        return (1 + self._summed(cell, fires, strengths)) ** np.float32(learned.power)

    def by_half_life(self, cell: Window, date: np.datetime64, learned: HistoryWeights) -> np.ndarray:
        """Σ weight × density on one date, as half-lives x places. Each of these fades at its own pace from then on."""
        fires = self.near(cell, date)
        (faded,) = self._faded(fires, np.array([date]))
        return self._summed(cell, fires, np.array(learned.weights, np.float32)[..., None] * faded[:, None])
