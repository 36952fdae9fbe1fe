"""What every occurrence model provides."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import xarray as xr

Arrays = dict[str, np.ndarray]
Settings = dict[str, Any]


@dataclass(frozen=True)
class Fit:
    arrays: Arrays  # all that `predict` needs
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    settings: Settings
    seed: tuple[int, ...] = (1,)
    explain: bool = False  # also test each term, which is wanted of the final fit only
    scratch: Path | None = None  # where to keep what does not fit in memory

    def random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([*self.seed, *stream])


class Model(Protocol):
    DEFAULTS: Settings  # the settings that it takes

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit:
        """Learn from `fire`, a days x cells int8 table of 0, 1 and UNKNOWN."""

    def predict(self, arrays: Arrays, cube: xr.Dataset) -> np.ndarray:
        """Days x cells of probabilities, which a model with a `calibration` setting leaves uncalibrated."""
