"""Observed and expected fires by day and zone, with ranges."""

import shutil
from pathlib import Path

import numpy as np
from scipy import sparse

from firemap.build.stages import Arrays
from firemap.models.occurrence.counts import count_range, fires_per_cell, fit_dispersion, fit_fires_per_cell
from firemap.names import ALL, REGION
from firemap.store.arrays import keep_bits, writing_arrays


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
        dispersion = np.zeros(expected[:, 0].shape)
        for cause, zone in np.ndindex(dispersion.shape):
            dispersion[cause, zone] = fit_dispersion(expected[cause, :, zone], observed[cause, :, zone])
        return {"fires_per_cell": per_cell, "dispersion": dispersion}

    def expected(self, per_cell: np.ndarray, probability: np.ndarray) -> np.ndarray:
        return probability * fires_per_cell(per_cell.T[:, :, None, None], probability / np.maximum(self.cells, 1))

    def with_ranges(self, expected: np.ndarray, dispersion: np.ndarray, bits: int | None = None) -> np.ndarray:
        """The expected, low and high totals, each as causes x days x zones."""
        expected = self.with_sums(keep_bits(expected, bits) if bits else expected)
        limits = np.empty((2, *expected.shape), np.float32)
        for cause, zone in np.ndindex(dispersion.shape):
            limits[:, cause, :, zone] = count_range(
                expected[cause, :, zone].astype(float), dispersion.item(cause, zone)
            )
        return np.array([expected, *limits])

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
            for name, values in zip(("expected", "low", "high"), np.stack(list(by_model.values()), 1), strict=True):
                totals.put(name, tuple(coordinates), values, units="fires")
