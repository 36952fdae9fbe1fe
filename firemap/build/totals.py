"""Observed and expected fires by day and zone, with ranges."""

from pathlib import Path

import numpy as np
from scipy import sparse

from firemap.build.sources import Sources
from firemap.build.stages import Arrays
from firemap.models.occurrence.counts import count_range, fires_per_cell, fit_dispersion, fit_fires_per_cell
from firemap.names import ALL, BASELINE, OTHER, REGION
from firemap.store.arrays import keep_bits, writing_arrays


class Totals:
    """Sums over the cells of each zone, as days x zones, gathered season by season."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        land = sources.land
        cells = np.flatnonzero(land.covered)
        shape = (len(land.zones), len(land.grid))
        self.membership = sparse.csr_array((np.ones(len(cells)), (land.zone[cells], cells)), shape=shape)
        self.cells = self.membership.sum(axis=1)
        self.fires: dict[str, np.ndarray] = {}
        self.burning: dict[str, np.ndarray] = {}
        self.probability: dict[tuple[str, str], np.ndarray] = {}

    def _add(self, tables: dict, key: object, days: slice, values: np.ndarray) -> None:
        table = tables.setdefault(key, np.full((len(self.sources.calendar.dates), len(self.cells)), np.nan))
        table[days] = np.where(self.cells > 0, (self.membership @ values.T).T, np.nan)

    def add_fires(self, cause: str, days: slice, counts: np.ndarray) -> None:
        for tables, values in ((self.fires, counts), (self.burning, counts > 0)):
            self._add(tables, cause, days, values)
            tables[cause][~self.sources.known_days] = np.nan

    def add_probability(self, cause: str, model: str, days: slice, probability: np.ndarray) -> None:
        self._add(self.probability, (cause, model), days, probability)

    def write(self, folder: Path, models: list[str], bits: int | None) -> Arrays:
        """Store the totals, and return what was fitted for them on out-of-fold training predictions."""
        sources, training = self.sources, self.sources.calendar.is_train
        per_cell, by_part = {}, {}
        for (cause, model), total in self.probability.items():
            activity = total / np.maximum(self.cells, 1)
            rows = training[:, None] & ~np.isnan(total + self.fires[cause])
            per_cell[cause, model] = fit_fires_per_cell(
                activity[rows], self.burning[cause][rows], self.fires[cause][rows]
            )
            by_part[cause, model] = total * fires_per_cell(per_cell[cause, model], activity)

        keys = [[(cause, BASELINE if cause == OTHER else model) for cause in sources.parts] for model in models]
        observed = self._with_sums(np.array([self.fires[cause] for cause in sources.parts]))
        parts = [np.array([by_part[key] for key in row]).astype(np.float32) for row in keys]
        expected = np.array([self._with_sums(keep_bits(part, bits) if bits else part) for part in parts])

        dispersion = np.zeros(expected[:, :, 0].shape)
        limits = np.empty((2, *expected.shape), np.float32)
        for model, cause, zone in np.ndindex(dispersion.shape):
            mean = expected[model, cause, :, zone].astype(float)
            dispersion[model, cause, zone] = fit_dispersion(mean[training], observed[cause, training, zone])
            limits[:, model, cause, :, zone] = count_range(mean, dispersion.item(model, cause, zone))

        coordinates = {
            "model": np.array(models),
            "cause": np.array(list(dict.fromkeys([ALL, *sources.parts]))),
            "date": sources.calendar.dates,
            "zone": np.array(list(dict.fromkeys([REGION, *sources.land.zones["name"]]))),
        }
        with writing_arrays(folder / "totals.zarr", coordinates) as totals:
            totals.put("observed", ("cause", "date", "zone"), observed.astype(np.float32), units="fires")
            for name, values in (("expected", expected), ("low", limits[0]), ("high", limits[1])):
                totals.put(name, tuple(coordinates), values, units="fires")
        return {"fires_per_cell": np.array([[per_cell[key] for key in row] for row in keys]), "dispersion": dispersion}

    def _with_sums(self, table: np.ndarray) -> np.ndarray:
        """Put the sum over causes, and the sum over zones, first along their axes."""
        if self.sources.parts != [ALL]:
            table = np.concatenate([table.sum(axis=0, keepdims=True), table])
        if self.sources.study.region.zones:
            table = np.concatenate([table[:, :, self.cells > 0].sum(axis=2, keepdims=True), table], axis=2)
        return table
