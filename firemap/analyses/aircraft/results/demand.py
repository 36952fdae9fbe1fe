"""Expected targets by cell, zone and base, with ranges."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from firemap.analyses.aircraft.results import stored
from firemap.analyses.occurrence.results import days
from firemap.errors import InputError
from firemap.names import ALL, REGION
from firemap.scoring.ranges import count_range, stepped
from firemap.store.results import Results


@lru_cache(maxsize=8)
def base_km(results: Results) -> np.ndarray:
    """Cells x bases, in a straight line."""
    cells, bases = (own[["x", "y"]].to_numpy() for own in (stored.table(results, "centres"), stored.bases(results)))
    return np.linalg.norm(cells[:, None] - bases, axis=2) / 1000


def sums(values: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """Days x cells, to days x groups. A group with no known cell is unknown."""
    members = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), shape=(groups, len(group)))
    return np.where(members @ ~np.isnan(values.T) > 0, members @ np.nan_to_num(values.T), np.nan).T


@dataclass(frozen=True)
class Demand:
    results: Results
    aircraft: str
    model: str
    conditional: str | None
    span: slice
    cause: str = ALL

    def __post_init__(self) -> None:
        if not stored.has_map(self.results)[self.span].all():
            first, last = self.results.dates[stored.has_map(self.results)][[0, -1]]
            raise InputError(f"Targets are mapped for the days after training, from {first} to {last}.")

    @property
    def first_date(self) -> np.datetime64:
        return self.results.dates[self.span.start]

    @cached_property
    def zone(self) -> np.ndarray:
        return pd.Index(self.results.zones).get_indexer(self.results.table("cells")["zone"])

    def _totals(self, name: str, cause: str) -> np.ndarray:
        return days.totals(self.results, name, cause, self.model)[self.span]

    @cached_property
    def expected(self) -> np.ndarray:
        """Days x cells. A zone's expected fires are shared among its cells, and each may be a target."""
        results, zones, total = self.results, len(self.results.zones), np.zeros(1)
        for part in results.parts_of(self.cause):
            fire = results.probability(self.model, part, self.span)
            per_cell = self._totals("expected", part)[:, -zones:] / sums(fire, self.zone, zones)
            given = stored.given_fire(results, self.aircraft, self.conditional, part, self.span)
            total = total + fire * per_cell[:, self.zone] * given
        return total * stored.summary(results, self.aircraft)["per_fire"]

    @cached_property
    def observed(self) -> np.ndarray:
        return stored.observed(self.results, self.aircraft, self.span, self.cause)

    def of_areas(self, area: np.ndarray, names: list[str], label: str) -> pd.DataFrame:
        """A row per day and area. Thinning a negative binomial keeps its dispersion, so an area takes its zones'."""
        dispersion = self._totals("dispersion", self.cause)
        expected = sums(self.expected, area, len(names))
        if names == [REGION]:
            dispersion = dispersion[:, :1]
        else:
            weighted = self.expected * dispersion[:, -len(self.results.zones) :][:, self.zone]
            dispersion = sums(weighted, area, len(names)) / expected
        observed, empty = sums(self.observed, area, len(names)), np.bincount(area, minlength=len(names)) == 0
        expected[:, empty], observed[:, empty] = 0, 0
        dispersion = stepped(np.nan_to_num(dispersion, nan=1))
        numbers = dict(zip(("low", "high"), count_range(expected, dispersion), strict=True))
        numbers = {"expected": expected, **numbers, "observed": observed, "dispersion": dispersion}
        labels = {"date": self.results.dates[self.span].repeat(len(names)), "aircraft": self.aircraft}
        return pd.DataFrame(labels | {label: names * len(expected)} | {n: own.ravel() for n, own in numbers.items()})

    def of_region(self) -> pd.DataFrame:
        return self.of_areas(np.zeros_like(self.zone), [REGION], "zone")

    def by_zone(self) -> pd.DataFrame:
        """The region first."""
        zones = [self.of_areas(self.zone, self.results.zones, "zone")] * (self.results.zones != [REGION])
        return pd.concat([self.of_region(), *zones]).sort_values("date", kind="stable", ignore_index=True)

    def by_base(self) -> pd.DataFrame:
        """A base serves the cells that are nearest to it."""
        return self.of_areas(base_km(self.results).argmin(axis=1), list(stored.bases(self.results)["base"]), "base")

    def by_cell(self) -> pd.DataFrame:
        """On the first day."""
        results = self.results
        chance = stored.chance_of_target(results, self.aircraft, self.model, self.conditional, self.span, self.cause)
        table = results.table("cells")[["cell", "lat", "lon", "zone"]].assign(aircraft=self.aircraft)
        table.insert(0, "date", self.first_date)
        return table.assign(probability=chance[0], expected=self.expected[0], observed=self.observed[0])


def of_test_seasons(results: Results, aircraft: str, model: str, conditional: str | None) -> list[Demand]:
    spans = [span for span in map(results.span, results.test_seasons) if span.stop > span.start]
    return [Demand(results, aircraft, model, conditional, span) for span in spans]
