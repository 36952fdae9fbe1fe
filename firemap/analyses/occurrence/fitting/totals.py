"""Observed and expected fires by day and zone, with ranges."""

import shutil
from pathlib import Path

import numpy as np
from scipy import sparse

from firemap.analyses.occurrence.models.counts import fires_per_cell, fit_dispersion, fit_fires_per_cell
from firemap.names import ALL, REGION, TOTALS
from firemap.scoring.ranges import count_range, stepped
from firemap.store.arrays import keep_bits, writing_arrays
from firemap.store.stages import Arrays


class Totals:
    """Tables here are parts x days x zones, until `with_sums` puts all causes and the region first."""

    def __init__(
        self, zones: list[str], zone: np.ndarray, covered: np.ndarray, parts: list[str], dates: np.ndarray
    ) -> None:
        self.zones, self.parts, self.dates = zones, parts, dates
        cells = np.flatnonzero(covered)
        self.membership = sparse.csr_array((np.ones(len(cells)), (zone[cells], cells)), shape=(len(zones), len(zone)))
        self.cells = self.membership.sum(axis=1)

    def blank(self) -> np.ndarray:
        return np.full((len(self.parts), len(self.dates), len(self.zones)), np.nan)

    def by_zone(self, values: np.ndarray) -> np.ndarray:
        """Days x cells, summed to days x zones."""
        return np.where(self.cells > 0, (self.membership @ values.T).T, np.nan)

    def with_sums(self, table: np.ndarray) -> np.ndarray:
        if self.parts != [ALL]:
            table = np.concatenate([table.sum(axis=0, keepdims=True), table])
        if self.zones != [REGION]:
            table = np.concatenate([table[:, :, self.cells > 0].sum(axis=2, keepdims=True), table], axis=2)
        return table.astype(np.float32)

    def fit(self, probability: np.ndarray, burning: np.ndarray, fires: np.ndarray, training: np.ndarray) -> Arrays:
        """Fires per burning cell, and the spread of totals, from a model's out-of-fold predictions."""
        activity, known = probability / np.maximum(self.cells, 1), training[:, None] & ~np.isnan(probability + fires)
        per_cell = np.array(
            [fit_fires_per_cell(*(t[n][rows] for t in (activity, burning, fires))) for n, rows in enumerate(known)]
        )
        expected, observed = (
            self.with_sums(t)[:, training].astype(float) for t in (self.expected(per_cell, probability), fires)
        )
        if self.zones != [REGION]:  # where some zones' records are missing, the region's spread is that of the rest
            is_known = ~np.isnan(observed[:, :, 1:])
            for table in (expected, observed):
                of_known = np.where(is_known, table[:, :, 1:], 0).sum(axis=2)
                table[:, :, 0] = np.where(is_known.any(axis=2), of_known, np.nan)
        spread = np.zeros((2, *expected[:, 0].shape))
        for cause in reversed(range(len(expected))):
            shape = self._mixture(expected, *spread) if cause == 0 else np.ones_like(expected[0])
            for zone in range(expected.shape[2]):
                spread[:, cause, zone] = fit_dispersion(
                    *(t[:, zone] for t in (expected[cause], observed[cause], shape))
                )
        return {"fires_per_cell": per_cell, "dispersion": spread[0], "dispersion_power": spread[1]}

    def _mixture(self, expected: np.ndarray, scale: np.ndarray, power: np.ndarray) -> np.ndarray:
        """The dispersion of all fires if causes were independent: high on the days of an erratic one."""
        if self.parts == [ALL]:
            return np.ones_like(expected[0])
        return (scale[1:, None] * expected[1:] ** (2 + power[1:, None])).sum(axis=0) / expected[0] ** 2

    def expected(self, per_cell: np.ndarray, probability: np.ndarray) -> np.ndarray:
        return probability * fires_per_cell(per_cell.T[:, :, None, None], probability / np.maximum(self.cells, 1))

    def with_ranges(self, expected: np.ndarray, fitted: Arrays, bits: int | None = None) -> np.ndarray:
        """TOTALS x causes x days x zones."""
        expected = self.with_sums(keep_bits(expected, bits) if bits else expected).astype(float)
        # Results that were built with one dispersion for all days have no power.
        scale, power = fitted["dispersion"], fitted.get("dispersion_power")
        dispersion = scale[:, None] * expected ** (0 if power is None else power[:, None])
        if power is not None:
            dispersion[0] *= self._mixture(expected, scale, power)
        dispersion = stepped(dispersion).astype(np.float32)
        return np.array([expected, *count_range(expected, dispersion), dispersion], np.float32)

    def of(self, probability: np.ndarray, fitted: Arrays, bits: int | None = None) -> np.ndarray:
        return self.with_ranges(self.expected(fitted["fires_per_cell"], probability), fitted, bits)

    def write(self, folder: Path, observed: np.ndarray, by_model: Arrays) -> None:
        coordinates = {
            "model": np.array(list(by_model)),
            "cause": np.array(list(dict.fromkeys([ALL, *self.parts]))),
            "date": self.dates,
            "zone": np.array(list(dict.fromkeys([REGION, *self.zones]))),
        }
        shutil.rmtree(folder / "totals.zarr", ignore_errors=True)
        with writing_arrays(folder / "totals.zarr", coordinates) as totals:
            totals.put("observed", ("cause", "date", "zone"), observed, units="fires")
            for name, values in zip(TOTALS, np.stack(list(by_model.values()), 1), strict=True):
                totals.put(name, tuple(coordinates), values, units="" if name == "dispersion" else "fires")
