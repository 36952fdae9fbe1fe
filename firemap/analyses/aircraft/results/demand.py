"""Expected targets by cell, zone and base, with ranges."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from firemap.analyses.aircraft.results import stored, targets
from firemap.analyses.aircraft.results.outlook import latest_outlook
from firemap.analyses.occurrence.results import days
from firemap.errors import InputError
from firemap.names import ALL, REGION
from firemap.scoring.ranges import count_range, stepped
from firemap.store.results import Results


def distances_km(places: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Places x others, in a straight line. Both have `x` and `y` in metres."""
    offsets = places[["x", "y"]].to_numpy()[:, None] - others[["x", "y"]].to_numpy()
    return np.linalg.norm(offsets, axis=2) / 1000


@lru_cache(maxsize=8)
def base_km(results: Results) -> np.ndarray:
    """Cells x bases."""
    return distances_km(stored.table(results, "centres"), stored.bases(results))


def sum_by_area(values: np.ndarray, area: np.ndarray, area_count: int) -> np.ndarray:
    """Days x cells, to days x areas. An area with no known cell is unknown."""
    cell_count = len(area)
    membership = sparse.csr_array((np.ones(cell_count), (area, np.arange(cell_count))), shape=(area_count, cell_count))
    known_cells = membership @ ~np.isnan(values.T)
    sums = membership @ np.nan_to_num(values.T)
    return np.where(known_cells > 0, sums, np.nan).T


@dataclass(frozen=True)
class Demand:
    """For one type of aircraft, on some days."""

    results: Results
    aircraft: str
    model: str  # of fire occurrence
    conditional: str | None  # the model of aircraft use. None is the type's default
    span: slice
    cause: str = ALL

    def __post_init__(self) -> None:
        has_map = stored.has_map(self.results)
        if not has_map[self.span].all():
            mapped = self.results.dates[has_map]
            raise InputError(f"Targets are mapped for the days after training, from {mapped[0]} to {mapped[-1]}.")

    @property
    def first_date(self) -> np.datetime64:
        return self.results.dates[self.span.start]

    @cached_property
    def zone(self) -> np.ndarray:
        """Each cell's, by number."""
        return pd.Index(self.results.zones).get_indexer(self.results.table("cells")["zone"])

    @cached_property
    def expected(self) -> np.ndarray:
        """Days x cells. A zone's expected fires are shared among its cells, and each of them may be a target."""
        return np.sum([self._expected_of(part) for part in self.results.parts_of(self.cause)], axis=0, dtype=float)

    def _expected_of(self, part: str) -> np.ndarray:
        results = self.results
        zone_count = len(results.zones)
        chance_of_fire = results.probability(self.model, part, self.span)
        fires_per_cell = self._totals("expected", part)[:, -zone_count:] / sum_by_area(
            chance_of_fire, self.zone, zone_count
        )
        given_fire = stored.given_fire(results, self.aircraft, self.conditional, part, self.span)
        per_fire = stored.type_summary(results, self.aircraft).per_fire
        expected = chance_of_fire * fires_per_cell[:, self.zone] * given_fire * per_fire

        # The stored maps are rounded, which would leave their sums a little off what was issued.
        rounding = self._issued("expected", part)[:, -zone_count:] / sum_by_area(expected, self.zone, zone_count)
        return expected * np.where(np.isfinite(rounding), rounding, 1)[:, self.zone]

    @cached_property
    def observed(self) -> np.ndarray:
        """Days x cells, NaN where unknown."""
        return targets.observed(self.results, self.aircraft, self.span, self.cause)

    def of_region(self) -> pd.DataFrame:
        return self._of_areas(np.zeros_like(self.zone), [REGION], "zone")

    def by_zone(self) -> pd.DataFrame:
        """On each day, the region comes first."""
        tables = [self.of_region()]
        if self.results.zones != [REGION]:
            tables.append(self._of_areas(self.zone, self.results.zones, "zone"))
        return pd.concat(tables).sort_values("date", kind="stable", ignore_index=True)

    def by_base(self) -> pd.DataFrame:
        """A base serves the cells that are nearest to it."""
        nearest_base = base_km(self.results).argmin(axis=1)
        return self._of_areas(nearest_base, stored.base_names(self.results), "base")

    def by_cell(self) -> pd.DataFrame:
        """On the first day."""
        results = self.results
        chance = targets.chance_of_target(results, self.aircraft, self.model, self.conditional, self.span, self.cause)
        table = results.table("cells")[["cell", "lat", "lon", "zone"]].assign(aircraft=self.aircraft)
        table.insert(0, "date", self.first_date)
        return table.assign(probability=chance[0], expected=self.expected[0], observed=self.observed[0])

    def _totals(self, name: str, cause: str) -> np.ndarray:
        """Of the fires, as days x (the region, and then any zones)."""
        return days.totals(self.results, name, cause, self.model)[self.span]

    def _issued(self, name: str, cause: str) -> np.ndarray:
        """The same of the targets. It is NaN but on the latest forecast's days, and by the models that issued it."""
        results = self.results
        dates = results.dates[self.span]
        outlook = latest_outlook(results)
        is_default = self.conditional in (None, stored.type_summary(results, self.aircraft).default)
        if not (outlook and is_default and self.model == results.occurrence.default_model):
            return np.full((len(dates), len(days.region_and_zones(results))), np.nan)
        return outlook.on(dates, name, self.aircraft, cause)

    def _dispersion(self) -> np.ndarray:
        """Thinning a negative binomial keeps its dispersion, so targets take that of the fires unless it was issued."""
        issued = self._issued("dispersion", self.cause)
        return np.where(np.isnan(issued), self._totals("dispersion", self.cause), issued)

    def _of_areas(self, area: np.ndarray, names: list[str], label: str) -> pd.DataFrame:
        """A row for each day and area. `area` has each cell's number among the `names`, and `label` heads those."""
        expected = sum_by_area(self.expected, area, len(names))
        observed = sum_by_area(self.observed, area, len(names))

        if names == [REGION]:
            dispersion = self._dispersion()[:, :1]
        else:
            cell_dispersion = self._dispersion()[:, -len(self.results.zones) :][:, self.zone]
            dispersion = sum_by_area(self.expected * cell_dispersion, area, len(names)) / expected
        dispersion = stepped(np.nan_to_num(dispersion, nan=1))

        has_no_cell = np.bincount(area, minlength=len(names)) == 0
        expected[:, has_no_cell] = 0
        observed[:, has_no_cell] = 0
        low, high = count_range(expected, dispersion)
        dates = self.results.dates[self.span]
        return pd.DataFrame(
            {
                "date": dates.repeat(len(names)),
                "aircraft": self.aircraft,
                label: names * len(dates),
                "expected": expected.ravel(),
                "low": low.ravel(),
                "high": high.ravel(),
                "observed": observed.ravel(),
                "dispersion": dispersion.ravel(),
            }
        )


def of_test_seasons(results: Results, aircraft: str, model: str, conditional: str | None) -> list[Demand]:
    spans = [results.span(season) for season in results.test_seasons]
    return [Demand(results, aircraft, model, conditional, span) for span in spans if span.stop > span.start]
