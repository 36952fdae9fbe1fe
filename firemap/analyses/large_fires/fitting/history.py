"""A study's fires, weather and maps, as large-fire potential learns from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from firemap.analyses.large_fires.models.growth import sum_by_zone, zone_membership
from firemap.analyses.large_fires.summary import DAYS_TO_FINAL_SIZE
from firemap.seasons import DAY, Calendar
from firemap.sources.reading import Record
from firemap.sources.season_weather import SeasonWeather
from firemap.store.stages import Arrays

LEAST_WEIGHT = 0.01  # of a cell, in fires, so that a zone without any still has a mean


class FireFacts(NamedTuple):
    """Each by fire."""

    reported: np.ndarray  # dates
    cell: np.ndarray
    cause: np.ndarray  # its place among the modelled causes, or -1
    is_large: np.ndarray  # 1 or 0, or NaN without a size

    @classmethod
    def of(cls, fires: pd.DataFrame, causes: list[str], size_ha: float) -> Self:
        reported = fires["reported"].fillna(fires["date"]) if "reported" in fires else fires["date"]
        sizes = fires["size_ha"].to_numpy(float)
        return cls(
            reported=reported.to_numpy("datetime64[D]"),
            cell=fires["cell"].to_numpy(int),
            cause=pd.Index(causes).get_indexer(fires["cause"]),
            is_large=np.where(np.isnan(sizes), np.nan, sizes >= size_ha),
        )


def learned_days(calendar: Calendar, seasons: list[int]) -> np.ndarray:
    """Those of some seasons, without any whose fires would still be growing when the next season starts."""
    next_start = calendar.days_of(max(seasons) + 1)[0]
    return np.isin(calendar.season, seasons) & (calendar.dates + DAYS_TO_FINAL_SIZE * DAY <= next_start)


@dataclass(frozen=True)
class History:
    record: Record
    weather: SeasonWeather
    has_map: np.ndarray  # by day
    layers: np.ndarray  # cells x static predictors
    chance_of_fire: Callable[[int], np.ndarray]  # of a season, as causes x days x cells; out of fold in training
    size_ha: float

    @property
    def variables(self) -> list[str]:
        return self.record.weather.variables if self.record.weather else []

    @cached_property
    def membership(self) -> sparse.csr_array:
        """Zones x cells."""
        land = self.record.land
        return zone_membership(land.zone, land.covered, len(land.zone_names))

    @cached_property
    def cells_by_zone(self) -> np.ndarray:
        """Those that the records cover."""
        return self.membership.sum(axis=1)

    @cached_property
    def _known_fires(self) -> pd.DataFrame:
        return self.record.fires[self.record.known_fires]

    @cached_property
    def fires(self) -> FireFacts:
        """Those on days and in places that the records cover."""
        return FireFacts.of(self._known_fires, self.record.causes, self.size_ha)

    @cached_property
    def fire_day(self) -> np.ndarray:
        return self._known_fires["day"].to_numpy()

    @cached_property
    def fire_zone(self) -> np.ndarray:
        return self.record.land.zone[self.fires.cell]

    @cached_property
    def fire_weather(self) -> Arrays:
        return self.weather.at(self.fire_day, self.fires.cell)

    def outcomes(self, is_large: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether any fire was large, as days x zones and as days x 1 for the region. NaN without records or a map.

        For a fire with no size, `is_large` may hold its chance.
        """
        none_large = np.ones(self.record.known.shape)
        np.multiply.at(none_large, (self.fire_day, self.fire_zone), 1 - is_large)
        is_zone_known = self.record.known & self.has_map[:, None] & (self.cells_by_zone > 0)
        is_region_known = (self.record.whole_days & self.has_map)[:, None]
        in_zones = np.where(is_zone_known, 1 - none_large, np.nan)
        in_region = np.where(is_region_known, 1 - none_large.prod(axis=1, keepdims=True), np.nan)
        return in_zones, in_region

    def weather_where_fires_start(self, variable: str) -> tuple[np.ndarray, np.ndarray]:
        """Its mean as days x zones, and as days x 1 for the region. Each cell counts by its training fires."""
        calendar = self.record.calendar
        training_cells = self.fires.cell[calendar.is_train[self.fire_day]]
        weight = np.bincount(training_cells, minlength=len(self.record.land.grid)) + LEAST_WEIGHT
        fields = (self.weather.fields(season, [variable])[variable] for season in calendar.used)
        sums = np.concatenate([sum_by_zone(field * weight, self.membership) for field in fields])
        zone_weight = np.maximum(self.membership @ weight, LEAST_WEIGHT)
        return sums / zone_weight, sums.sum(axis=1, keepdims=True) / zone_weight.sum()
