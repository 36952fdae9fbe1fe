"""What an occurrence model offers. Planning, the build and forecasts know models only through `Model`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.dataset import FOLDS, NO_FOLD, fold_of_days
from firemap.analyses.occurrence.models.settings import ModelSettings
from firemap.numerics.parameters import Arrays, Parameters
from firemap.threads import in_parallel

if TYPE_CHECKING:
    from firemap.analyses.occurrence.fitting.fitted import Fitted
    from firemap.analyses.occurrence.fitting.task import Task
    from firemap.store.stages import Stages

# From a cube of `dataset.with_scenarios` to its scenarios x days x cells, as seen on the morning of its first day.
Lookahead = Callable[[xr.Dataset], np.ndarray]

SomeSettings = TypeVar("SomeSettings", bound=ModelSettings, covariant=True)
SomeParameters = TypeVar("SomeParameters", bound=Parameters, covariant=True)


@dataclass(frozen=True)
class Job(Generic[SomeSettings]):
    """How one fit is to be made."""

    settings: SomeSettings
    seed: tuple[int, ...] = (1,)
    explain: bool = False  # whether its `findings` will be asked for
    scratch: Path | None = None  # where to keep what does not fit in memory

    def random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([*self.seed, *stream])


@dataclass(frozen=True)
class Fit(Generic[SomeParameters]):
    parameters: SomeParameters
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ModelCost:
    """About what a build takes on two cores."""

    seconds_per_million_cell_days: float  # for each cause
    seconds_per_thousand_fires: float = 0  # in the training seasons


class Model(ABC):
    """Most models subclass `CellDayModel` or `Learner`, which do the training for them."""

    settings_class: ClassVar[type[ModelSettings]] = ModelSettings
    cost: ClassVar[ModelCost]

    uses_weather = True
    is_storable = True  # its parameters are plain arrays, so it can be kept and make forecasts
    is_costly = False  # then it is refitted for forecasts only if it leads or explains, and compact results drop it
    holds_all_seasons = False  # in memory, while it is fitted
    fits_on_one_core = False  # then a few cores are better spent on a cause each
    gives_reasons = False  # its seasons' stage files are `SeasonPrediction`s, with reasons and days ahead
    illustrates_calibration = False  # it is the first choice for showing scores before calibration

    @abstractmethod
    def train(self, task: Task) -> Fitted:
        """Fill in `task.unfitted`. If the task is scored, no training day's output may have seen that day's fires."""

    def output(self, fitted: Fitted, season: int) -> np.ndarray:
        """Days x cells of probabilities, before any calibration."""
        return fitted.kept_output(season)

    def resume(self, fitted: Fitted, cause: str, stages: Stages) -> Fitted:
        """Make a stored fit ready to give its `output` for the days after the study."""
        return fitted

    @abstractmethod
    def lookahead(self, fitted: Fitted, cause: str, season: int) -> Lookahead:
        """For the mornings of a season that a resumed fit has predicted. Its outputs are before any calibration."""


class CellDayModel(Model):
    """A model that predicts each cell-day from that cell-day's predictors alone."""

    parameters_class: ClassVar[type[Parameters]]

    @abstractmethod
    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job[Any]) -> Fit[Parameters]:
        """Learn from `fire`, a days x cells int8 table of 0, 1 and UNKNOWN. `dataset.season_cube` describes `cube`."""

    @abstractmethod
    def predict(self, parameters: Any, cube: xr.Dataset) -> np.ndarray:
        """Days x cells of probabilities, before any calibration."""

    def findings(self, parameters: Any) -> dict[str, pd.DataFrame]:
        """Tables of what it learned, by name."""
        return {}

    def load(self, arrays: Arrays) -> Parameters:
        return self.parameters_class.from_arrays(arrays)

    def train(self, task: Task) -> Fitted:
        if not task.is_scored:
            return task.fitted(task.fit_without(self, NO_FOLD), [])
        whole, *folds = in_parallel(partial(task.fit_without, self), [NO_FOLD, *range(FOLDS)])
        return replace(task.fitted(whole, folds), findings=self.findings(self.load(whole.arrays)))

    def lookahead(self, fitted: Fitted, cause: str, season: int) -> Lookahead:
        parameters = self.load(fitted.whole)

        def outputs(cube: xr.Dataset) -> np.ndarray:
            return self.predict(parameters, cube).reshape(cube.attrs["scenarios"], -1, cube.sizes["cell"])

        return outputs

    def output(self, fitted: Fitted, season: int) -> np.ndarray:
        """A training day is predicted by the fit that did not see it."""
        if season in fitted.outputs:
            return fitted.kept_output(season)
        cube = fitted.cube(season)
        if season not in fitted.seasons:
            return self.predict(self.load(fitted.whole), cube).astype(np.float32)
        fold_of_day = fold_of_days(cube)
        output = np.empty((cube.sizes["date"], cube.sizes["cell"]), np.float32)
        for fold in np.unique(fold_of_day):
            days = fold_of_day == fold
            held_out = cube if days.all() else cube.isel(date=days)
            output[days] = self.predict(self.load(fitted.folds[fold]), held_out)
        return output
