"""Predicting seasons in turn, each from the state that the one before left."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.adaptive.gaps import random_earlier_mornings
from firemap.analyses.occurrence.models.adaptive.predictors import NO_MORNING
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.adaptive.seasons import (
    AdaptiveParameters,
    predict_season,
)
from firemap.analyses.occurrence.models.adaptive.settled import SettledDays
from firemap.analyses.occurrence.models.adaptive.state import state_in
from firemap.analyses.occurrence.models.dataset import cube_digest, fold_of_days
from firemap.store.stages import Arrays, Stages, digest

if TYPE_CHECKING:
    from firemap.analyses.occurrence.fitting.fitted import Fitted

LEADS = (1, 2, 3, 4, 6, 9, 13)  # days after the morning of issue at which the test seasons are also predicted
MOST_CELL_DAYS_AHEAD = 1_000_000  # in a season


def days_predicted_ahead(days: int, cells: int) -> slice:
    """In a large study, only every so many of a season's days."""
    return slice(None, None, math.ceil(days * cells / MOST_CELL_DAYS_AHEAD))


@dataclass(frozen=True)
class Follower:
    """`fitted` supplies each season's predictors and reports."""

    fitted: Fitted
    cause: str
    whole: AdaptiveParameters
    # For a fit that is scored. These predict its training seasons, and every season is also predicted days ahead.
    folds: Sequence[AdaptiveParameters] = ()

    def follow(self, seasons: list[int], stages: Stages) -> dict[int, Path]:
        """Each season's stage file, which holds a `SeasonPrediction`."""
        key = digest([fit.as_arrays() for fit in (*self.folds, self.whole)])
        files: dict[int, Path] = {}
        previous_file = None
        for season in seasons:
            cube = self.fitted.cube(season)
            reports = self.fitted.reports(self.cause, season, self.whole.share_reported)
            settled = None
            if stages.lasting:
                settled = SettledDays(stages.lasting / f"settled-{digest(self.cause, season)}.npz", key, cube, reports)
            key = digest(key, cube_digest(cube), reports.as_arrays(), self._is_out_of_fold(season))
            predict = partial(self._predict, season, cube, reports, previous_file, settled)
            files[season] = stages.run("adaptive", [key], predict)
            previous_file = files[season]
        return files

    def _is_out_of_fold(self, season: int) -> bool:
        return bool(self.folds) and season in self.fitted.seasons

    def _predict(
        self, season: int, cube: xr.Dataset, reports: Reports, previous_file: Path | None, settled: SettledDays | None
    ) -> Arrays:
        days, cells = reports.counts.shape
        if self._is_out_of_fold(season):
            fit_of_day = [self.folds[fold] for fold in fold_of_days(cube)]
        else:
            fit_of_day = [self.whole] * days
        state = state_in(previous_file) if previous_file else self.whole.state

        wanted_days = days_predicted_ahead(days, cells)
        every_day = self._earlier_mornings(season, days)
        earlier_mornings = np.full(every_day.shape, NO_MORNING)
        earlier_mornings[:, wanted_days] = every_day[:, wanted_days]
        prediction = predict_season(fit_of_day, cube, reports, state, earlier_mornings, settled)
        return replace(prediction, ahead=prediction.ahead[:, wanted_days]).as_arrays()

    def _earlier_mornings(self, season: int, days: int) -> np.ndarray:
        """Views x days: a random one in training, which the ranges are fitted on, and each of LEADS in testing."""
        if not self.folds:
            return np.empty((0, days), int)
        if self._is_out_of_fold(season):
            return random_earlier_mornings(days, np.random.default_rng(season))[None]
        return (np.arange(days) - np.array(LEADS)[:, None]).clip(min=0)
