"""What a model is handed to train on, and the steps that models share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.models.base import CellDayModel, Fit, Job
from firemap.analyses.occurrence.models.dataset import NO_FOLD, cube_digest, fold_of_days
from firemap.store.stages import Arrays, Stages, load


class StoredFit(NamedTuple):
    arrays: Arrays
    warnings: list[str]


@dataclass(frozen=True)
class Task:
    """One candidate to fit for one cause."""

    unfitted: Fitted  # its candidate, predictors and seasons
    cause: str
    cube: xr.Dataset  # of all those seasons
    fire: np.ndarray  # days x cells of 0, 1 and UNKNOWN
    job: Job[Any]
    is_scored: bool  # a fit for forecasts is not, and so needs no outputs out of fold
    stages: Stages
    key: str  # a digest of all the above

    def staged_fit(self, name: str, inputs: list[object], fit: Callable[[], Fit[Any]]) -> StoredFit:
        """Call `fit`, unless an earlier build did for the same task and `inputs`."""

        def compute() -> Arrays:
            made = fit()
            return made.parameters.as_arrays() | {"warnings": np.array(made.warnings, str)}

        is_storable = self.unfitted.candidate.storable
        arrays = load(self.stages.run(name, [self.key, *inputs], compute)) if is_storable else compute()
        warnings = arrays.pop("warnings").tolist()
        return StoredFit(arrays, warnings)

    def fit_without(self, model: CellDayModel, fold: int) -> StoredFit:
        def fit() -> Fit[Any]:
            job = replace(self.job, seed=(*self.job.seed, fold), explain=self.is_scored and fold == NO_FOLD)
            is_kept = fold_of_days(self.cube) != fold
            if is_kept.all():  # selecting would copy the cube
                return model.fit(self.cube, self.fire, job)
            return model.fit(self.cube.isel(date=is_kept), self.fire[is_kept], job)

        return self.staged_fit("fit", [fold], fit)

    def fitted(self, whole: StoredFit, folds: list[StoredFit]) -> Fitted:
        warnings = list(whole.warnings)
        for number, fold in enumerate(folds, start=1):
            warnings += [f"Without fold {number}: {warning}" for warning in fold.warnings]
        return replace(self.unfitted, whole=whole.arrays, folds=[fold.arrays for fold in folds], warnings=warnings)

    def with_outputs_kept(self, fitted: Fitted) -> Fitted:
        """For a model that is slow to predict: each season that will be needed is predicted once."""

        def compute(season: int) -> Arrays:
            return {"output": fitted.output(season)}

        def kept(season: int) -> Path | np.ndarray:
            if not fitted.candidate.storable:
                return fitted.output(season)
            return self.stages.run("output", [self.key, cube_digest(fitted.cube(season))], partial(compute, season))

        seasons = fitted.predictors.sources.calendar.used if self.is_scored else fitted.seasons
        return replace(fitted, outputs={season: kept(season) for season in seasons})
