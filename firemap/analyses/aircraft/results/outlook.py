"""The targets that one morning issues."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from firemap.store.current import FORECAST
from firemap.store.results import Results

LATEST = "target_outlook"  # the file of those that go with the forecast period's maps


@dataclass(frozen=True)
class TargetOutlook:
    """The numbers are as `aircraft` x `cause` x `date` x `zone`."""

    aircraft: np.ndarray
    cause: np.ndarray  # all causes together come first
    date: np.ndarray
    zone: np.ndarray  # the whole region comes first
    expected: np.ndarray
    low: np.ndarray  # of the 90% range
    high: np.ndarray
    dispersion: np.ndarray

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(**arrays)

    def as_arrays(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    def of(self, name: str, aircraft: str, cause: str) -> np.ndarray:
        """One of the numbers, as days x zones."""
        return getattr(self, name)[self.aircraft.tolist().index(aircraft), self.cause.tolist().index(cause)]

    def on(self, dates: np.ndarray, name: str, aircraft: str, cause: str) -> np.ndarray:
        """The same for any `dates`, with NaN on those that it does not have."""
        day = pd.Index(self.date).get_indexer(dates)
        return np.where(day[:, None] >= 0, self.of(name, aircraft, cause)[day], np.nan)


@lru_cache(maxsize=8)
def latest_outlook(results: Results) -> TargetOutlook | None:
    """None unless these are results with their forecasts' days, and the latest forecast has days ahead."""
    if results is results.built or f"{FORECAST}/{LATEST}.npz" not in results.built.files_in(FORECAST):
        return None
    return TargetOutlook.from_arrays(results.built.arrays(f"{FORECAST}/{LATEST}"))
