"""Observed and expected fires by day and zone, with ranges."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from scipy import sparse

from firemap.analyses.occurrence.models.counts import fires_per_cell, fit_dispersion, fit_fires_per_cell
from firemap.names import ALL, REGION
from firemap.numerics.parameters import Parameters, StoredAs
from firemap.scoring.ranges import count_range, stepped
from firemap.store.arrays import keep_bits, writing_arrays

# Their places once `Totals.with_sums` has put them first.
ALL_CAUSES = 0
WHOLE_REGION = 0


class FireTotals(NamedTuple):
    """One model's numbers of fires, each as causes x days x zones."""

    expected: np.ndarray
    low: np.ndarray  # of the 90% range
    high: np.ndarray
    dispersion: np.ndarray  # the variance is expected + dispersion · expected²

    @classmethod
    def with_range(cls, expected: np.ndarray, dispersion: np.ndarray) -> "FireTotals":
        low, high = count_range(expected.astype(float), dispersion)
        return cls(*np.array([expected, low, high, dispersion], np.float32))

    def replaced_on(self, days: np.ndarray, other: "FireTotals") -> "FireTotals":
        """`days` is true for those to take from `other`."""
        return FireTotals(*np.where(days[:, None], np.array(other), np.array(self)))

    def with_dispersion_on(self, days: np.ndarray, other: "FireTotals") -> "FireTotals":
        """As uncertain as `other` where `days` is true."""
        dispersion = np.where(days[:, None], other.dispersion, self.dispersion)
        return self.with_range(self.expected, dispersion.astype(float))


@dataclass(frozen=True)
class TotalsFit(Parameters):
    """The power laws of `models.counts`."""

    fires_per_cell: np.ndarray  # parts x (scale, power)
    dispersion_scale: Annotated[np.ndarray, StoredAs("dispersion")]  # causes x zones
    dispersion_power: np.ndarray  # causes x zones


class Totals:
    """Tables here are parts x days x zones, until `with_sums` puts all causes and the whole region first.

    The parts are the study's causes, and then any unlisted ones. Zone sums are sums of cells' probabilities.
    """

    def __init__(
        self, zones: list[str], zone_of_cell: np.ndarray, covered: np.ndarray, parts: list[str], dates: np.ndarray
    ) -> None:
        self._zones = zones
        self._parts = parts
        self._dates = dates
        cells = np.flatnonzero(covered)
        shape = (len(zones), len(zone_of_cell))
        self._membership = sparse.csr_array((np.ones(len(cells)), (zone_of_cell[cells], cells)), shape=shape)
        self._cells_in_zone = self._membership.sum(axis=1)
        self._has_causes = parts != [ALL]
        self._has_zones = zones != [REGION]

    def blank(self) -> np.ndarray:
        return np.full((len(self._parts), len(self._dates), len(self._zones)), np.nan)

    def by_zone(self, values: np.ndarray) -> np.ndarray:
        """Days x cells, summed to days x zones."""
        return np.where(self._cells_in_zone > 0, (self._membership @ values.T).T, np.nan)

    def with_sums(self, table: np.ndarray) -> np.ndarray:
        if self._has_causes:
            table = np.concatenate([table.sum(axis=0, keepdims=True), table])
        if self._has_zones:
            of_region = table[:, :, self._cells_in_zone > 0].sum(axis=2, keepdims=True)
            table = np.concatenate([of_region, table], axis=2)
        return table.astype(np.float32)

    def place_of(self, cause: str) -> int:
        """In a table with sums."""
        return self._causes_with_sum().index(cause)

    def fit(self, zone_sums: np.ndarray, burning_cells: np.ndarray, fires: np.ndarray, days: np.ndarray) -> TotalsFit:
        """Fires per burning cell, and the spread of totals, from a model's out-of-fold predictions for `days`."""
        activity = self._activity(zone_sums)
        is_known = days[:, None] & ~np.isnan(zone_sums + fires)
        per_cell = np.zeros((len(self._parts), 2))
        for part, rows in enumerate(is_known):
            per_cell[part] = fit_fires_per_cell(activity[part][rows], burning_cells[part][rows], fires[part][rows])

        expected = self.with_sums(self.expected(zone_sums, per_cell))[:, days].astype(float)
        observed = self.with_sums(fires)[:, days].astype(float)
        if self._has_zones:
            _sum_region_over_known_zones(expected, observed)
        scale, power = self._fit_dispersions(expected, observed)
        return TotalsFit(fires_per_cell=per_cell, dispersion_scale=scale, dispersion_power=power)

    def expected(self, zone_sums: np.ndarray, per_cell: np.ndarray) -> np.ndarray:
        scale, power = per_cell.T[:, :, None, None]
        return zone_sums * fires_per_cell(scale, power, self._activity(zone_sums))

    def with_ranges(self, expected: np.ndarray, fit: TotalsFit, bits: int | None = None) -> FireTotals:
        """With `bits`, the expected fires are first rounded so that they compress."""
        if bits:
            expected = keep_bits(expected, bits)
        expected = self.with_sums(expected).astype(float)
        scale, power = fit.dispersion_scale, fit.dispersion_power
        dispersion = scale[:, None] * expected ** power[:, None]
        dispersion[ALL_CAUSES] *= self._mixed_dispersion(expected, scale, power)
        return FireTotals.with_range(expected, stepped(dispersion).astype(np.float32))

    def predict(self, zone_sums: np.ndarray, fit: TotalsFit, bits: int | None = None) -> FireTotals:
        return self.with_ranges(self.expected(zone_sums, fit.fires_per_cell), fit, bits)

    def over_scenarios(self, totals: FireTotals, days: np.ndarray, zone_sums: np.ndarray, fit: TotalsFit) -> FireTotals:
        """`totals` with the ranges of some days widened. `zone_sums` is scenarios x parts x those days x zones.

        Each scenario's fires are negative binomial, with mean μₛ and dispersion φₛ. The one that stands for their
        mixture has the same variance: φ μ² = mean(φₛ μₛ²) + var(μₛ).
        """
        expected = np.array([self.with_sums(self.expected(sums, fit.fires_per_cell)) for sums in zone_sums], float)
        ratio = expected / expected.mean(axis=0)
        within_scenarios = totals.dispersion[:, days] * (ratio ** (2 + fit.dispersion_power[:, None])).mean(axis=0)
        dispersion = stepped(within_scenarios + ratio.var(axis=0))
        widened = np.array(totals)
        widened[:, :, days] = FireTotals.with_range(totals.expected[:, days], dispersion)
        return FireTotals(*widened)

    def write(self, folder: Path, observed: np.ndarray, by_model: Mapping[str, FireTotals], compact: bool) -> None:
        coordinates = {
            "model": np.array(list(by_model)),
            "cause": np.array(self._causes_with_sum()),
            "date": self._dates,
            "zone": np.array(list(dict.fromkeys([REGION, *self._zones]))),
        }
        by_quantity = np.stack([np.array(totals) for totals in by_model.values()], axis=1)
        shutil.rmtree(folder / "totals.zarr", ignore_errors=True)
        with writing_arrays(folder / "totals.zarr", coordinates, compact) as stored:
            stored.put("observed", ("cause", "date", "zone"), observed, units="fires")
            for name, values in zip(FireTotals._fields, by_quantity, strict=True):
                stored.put(name, tuple(coordinates), values, units="" if name == "dispersion" else "fires")

    def _causes_with_sum(self) -> list[str]:
        return list(dict.fromkeys([ALL, *self._parts]))

    def _activity(self, zone_sums: np.ndarray) -> np.ndarray:
        """The mean probability in a zone."""
        return zone_sums / np.maximum(self._cells_in_zone, 1)

    def _fit_dispersions(self, expected: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Scales and powers, as causes x zones. All causes together come last, since they rest on the others."""
        causes, _, zones = expected.shape
        scale = np.zeros((causes, zones))
        power = np.zeros((causes, zones))
        for cause in reversed(range(causes)):
            factor = np.ones_like(expected[cause])
            if cause == ALL_CAUSES:
                factor = self._mixed_dispersion(expected, scale, power)
            for zone in range(zones):
                law = fit_dispersion(expected[cause, :, zone], observed[cause, :, zone], factor[:, zone])
                scale[cause, zone] = law.scale
                power[cause, zone] = law.power
        return scale, power

    def _mixed_dispersion(self, expected: np.ndarray, scale: np.ndarray, power: np.ndarray) -> np.ndarray:
        """The dispersion of all fires if causes were independent: high on the days of an erratic one."""
        if not self._has_causes:
            return np.ones_like(expected[ALL_CAUSES])
        parts = slice(ALL_CAUSES + 1, None)
        excess_variance = scale[parts, None] * expected[parts] ** (2 + power[parts, None])
        return excess_variance.sum(axis=0) / expected[ALL_CAUSES] ** 2


def _sum_region_over_known_zones(expected: np.ndarray, observed: np.ndarray) -> None:
    """Where some zones' records are missing, the region's spread is learned from the rest."""
    zones = slice(WHOLE_REGION + 1, None)
    is_known = ~np.isnan(observed[:, :, zones])
    for table in (expected, observed):
        of_known = np.where(is_known, table[:, :, zones], 0).sum(axis=2)
        table[:, :, WHOLE_REGION] = np.where(is_known.any(axis=2), of_known, np.nan)
