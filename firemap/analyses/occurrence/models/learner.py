"""What the machine-learning models share: they learn from balanced samples, and so must be calibrated afterwards."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.base import CellDayModel, Fit, Job
from firemap.analyses.occurrence.models.calibration import Method, fit_calibration
from firemap.analyses.occurrence.models.dataset import FOLDS, NO_FOLD, fold_of_days
from firemap.analyses.occurrence.models.features import Features, LabelledRows, feature_groups, features_of
from firemap.analyses.occurrence.models.history import historical_rates
from firemap.analyses.occurrence.models.importance import importance_table, shuffled_losses
from firemap.analyses.occurrence.models.settings import PredictorSettings, Varies
from firemap.numerics.parameters import Arrays, Parameters

if TYPE_CHECKING:
    from firemap.analyses.occurrence.fitting.fitted import Fitted
    from firemap.analyses.occurrence.fitting.task import Task

UNINFORMED_OUTPUT = 0.5  # on a balanced sample

UsesHistoricalRate = Annotated[bool, Varies(lambda is_used: "with_rate" if is_used else "no_rate")]
CalibrationMethod = Annotated[
    Method, Varies(lambda method: "uncalibrated" if method == "none" else f"{method}_scaling")
]


class LearnerSettings(PredictorSettings):
    historical_rate: UsesHistoricalRate = True
    calibration: CalibrationMethod = "gam"

    def for_fitting(self) -> dict[str, Any]:
        return self.model_dump(exclude={"calibration"})


@dataclass(frozen=True)
class Learned(Parameters):
    ensemble: Any = None  # of the learner's `parameters_class`; None if there was nothing to learn from
    historical_rate: np.ndarray | None = None  # by cell, on the logit


class Learner(CellDayModel):
    """A subclass has `learn` and `score`. It gets calibration and importance."""

    is_costly = True
    holds_all_seasons = True  # since its samples draw rows from anywhere

    @abstractmethod
    def learn(self, rows: LabelledRows, job: Job[Any]) -> Parameters: ...

    @abstractmethod
    def score(self, ensemble: Any, features: Features) -> np.ndarray:
        """Days x cells of outputs from 0 to 1."""

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job[LearnerSettings]) -> Fit[Learned]:
        if not ((fire == 1).any() and (fire == 0).any()):
            return Fit(Learned(), ["There were not both kinds of cell-day to learn from."])
        if not job.settings.historical_rate:
            return Fit(Learned(self.learn(LabelledRows(features_of(cube, None), fire), job)))
        rates = historical_rates(cube, fire)
        ensemble = self.learn(LabelledRows(features_of(cube, rates.in_training), fire), job)
        return Fit(Learned(ensemble, rates.afterwards))

    def predict(self, parameters: Learned, cube: xr.Dataset) -> np.ndarray:
        features = features_of(cube, parameters.historical_rate)
        if parameters.ensemble is None:
            return np.full(features.shape, UNINFORMED_OUTPUT, np.float32)
        return self.score(parameters.ensemble, features)

    def load(self, arrays: Arrays) -> Learned:
        if not self.parameters_class.is_in(arrays):
            return Learned()
        return Learned(self.parameters_class.from_arrays(arrays), arrays.get("historical_rate"))

    def train(self, task: Task) -> Fitted:
        # The fits go in turn, since each spreads its trees or networks over the cores.
        whole = task.fit_without(self, NO_FOLD)
        folds = [task.fit_without(self, fold) for fold in range(FOLDS)]
        fitted = task.with_outputs_kept(task.fitted(whole, folds))

        out_of_fold = np.concatenate([fitted.output(season) for season in fitted.seasons])
        calibration = fit_calibration(task.job.settings.calibration, out_of_fold, task.fire)
        warnings = fitted.warnings + calibration.warnings
        fitted = replace(fitted, calibration=calibration.parameters.as_arrays(), warnings=warnings)

        findings = {"importance": self._importance(task, fitted)} if task.is_scored else {}
        # The folds' fits are not needed again, and there may be many candidates.
        return replace(fitted, folds=[], findings=findings)

    def _importance(self, task: Task, fitted: Fitted) -> pd.DataFrame:
        def probability(learned: Learned, features: Features) -> np.ndarray:
            return fitted.probability(self.score(learned.ensemble, features))

        groups = feature_groups(task.cube, task.job.settings.historical_rate)
        terms = list(dict.fromkeys(groups))
        losses = np.zeros(1 + len(terms))
        for fold, learned in enumerate(map(self.load, fitted.folds)):
            held_out = fold_of_days(task.cube) == fold
            if learned.ensemble is not None and held_out.any():
                features = features_of(task.cube.isel(date=held_out), learned.historical_rate)
                rows = LabelledRows(features, task.fire[held_out])
                losses += shuffled_losses(partial(probability, learned), rows, groups, np.random.default_rng(fold))
        return importance_table(terms, losses[0], losses[1:])
