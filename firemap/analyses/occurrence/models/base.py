"""What every occurrence model provides."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import xarray as xr

Arrays = dict[str, np.ndarray]
Settings = dict[str, Any]

UNKNOWN = -1  # in a table of outcomes, beside 0 for no fire and 1 for fire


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


def count(fire: np.ndarray, outcome: int) -> int:
    """A few days at a time, so as to need no second table."""
    return sum(int(np.count_nonzero(own == outcome)) for own in np.array_split(fire, 1 + fire.size // 10**7))


def base_rate(fire: np.ndarray) -> float:
    """The share of known cell-days with fire, kept off 0 and 1 by half a cell-day."""
    rows = (fire.size - count(fire, UNKNOWN)) or 1
    return float(np.clip(count(fire, 1), 0.5, rows - 0.5) / rows)


def tallies(fire: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days with fire, and known days, as groups x cells. `group` numbers each day from 0."""
    tables = (fire[group == number] for number in range(group.max() + 1))
    fires, days = np.array([((own == 1).sum(axis=0), (own != UNKNOWN).sum(axis=0)) for own in tables], float).swapaxes(
        0, 1
    )
    return fires, days
