"""All that one fit has learned, as it is stored."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from firemap.analyses.large_fires.models.growth import Expected, Growth
from firemap.analyses.large_fires.models.memory import Memory
from firemap.analyses.large_fires.models.potential import Chances, Evidence, Potential, with_region_first
from firemap.numerics.parameters import Parameters, StoredAs


@dataclass(frozen=True)
class LargeFireModel(Parameters):
    growth: Annotated[Growth, StoredAs("growth_")]
    place_effect: np.ndarray  # by cell
    of_zones: Annotated[Potential, StoredAs("zones_")]
    of_region: Annotated[Potential, StoredAs("region_")]
    memory: Annotated[Memory, StoredAs("memory_")]  # of the seasons that it learned from
    is_recorded: np.ndarray  # by zone: whether the fire records cover any of its cells
    has_zones: np.ndarray  # if not, the one zone is the whole region

    def predict(self, dates: np.ndarray, expected: Expected, recent_fires: np.ndarray, memory: Memory) -> Chances:
        """For the whole region, and then any zones."""
        in_zones, in_region = Evidence.of_zones_and_region(dates, expected, recent_fires, memory)
        of_region = self.of_region.predict(in_region)
        if not self.has_zones:
            return of_region
        return with_region_first(self.of_zones.predict(in_zones), of_region, self.is_recorded)
