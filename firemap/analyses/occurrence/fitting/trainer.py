"""Handing each candidate its training seasons, and judging it on them out of fold."""

import zlib
from dataclasses import replace
from functools import partial

import numpy as np

from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.fires import fire_counts
from firemap.analyses.occurrence.fitting.fitted import Fitted, narrowed_for
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.task import Task
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.dataset import cube_digest, join_seasons
from firemap.numerics.outcomes import UNKNOWN, count
from firemap.store.stages import Stages, digest
from firemap.threads import CORES, in_parallel

FEW_FIRES = 50
MOST_VALUES_IN_MEMORY = 5 * 10**7  # of the training weather


def fit_ahead(
    predictors: Predictors, stages: Stages, wanted: list[tuple[str, Candidate]], refit_on: list[int] | None = None
) -> None:
    """Fit the `wanted` causes and candidates on a cluster, if there is one. The costliest, the last, go first."""
    storable = [(cause, candidate) for cause, candidate in reversed(wanted) if candidate.storable]
    tasks = [(predictors, stages, refit_on, cause, candidate) for cause, candidate in storable]
    stages.ahead("Fitting for forecasts" if refit_on else "Fitting", _fit_one, tasks)


def _fit_one(
    predictors: Predictors, stages: Stages, refit_on: list[int] | None, cause: str, candidate: Candidate
) -> None:
    Trainer(predictors, stages, refit_on).fit(cause, candidate)


class Trainer:
    def __init__(self, predictors: Predictors, stages: Stages, refit_on: list[int] | None = None) -> None:
        """It fits on the training seasons or, for forecasts, on `refit_on`. Those fits are never scored."""
        self.predictors = predictors
        self._stages = stages
        self._is_scored = refit_on is None
        self._calendar = predictors.sources.calendar
        self._seasons = refit_on or self._calendar.train
        self._days = slice(self._calendar.span(self._seasons[0]).start, self._calendar.span(self._seasons[-1]).stop)
        cell_days = (self._days.stop - self._days.start) * len(predictors.sources.land.grid)
        is_large = cell_days * len(predictors.plan.weather) > MOST_VALUES_IN_MEMORY
        self._cube = join_seasons([predictors.cube(season, lazy=is_large) for season in self._seasons])

    def fit_each(self, by_cause: dict[str, Candidate]) -> dict[str, Fitted]:
        each_takes_one_core = all(candidate.model.fits_on_one_core for candidate in by_cause.values())
        at_once = CORES if each_takes_one_core and len(by_cause) >= CORES else 1
        fits = in_parallel(lambda cause: self.fit(cause, by_cause[cause]), by_cause, at_once)
        return dict(zip(by_cause, fits, strict=True))

    def fit(self, cause: str, candidate: Candidate) -> Fitted:
        task = self._task(cause, candidate)
        fitted = candidate.model.train(task)
        fires = count(task.fire, 1)
        if fires < FEW_FIRES:
            warning = f"Too few training cell-days have fire to trust the fit: {fires}."
            fitted = replace(fitted, warnings=[*fitted.warnings, warning])
        if not self._is_scored:
            return fitted
        summed_loss = sum(in_parallel(partial(self._summed_log_score, fitted, task.fire), self._seasons))
        known_rows = task.fire.size - count(task.fire, UNKNOWN)
        return replace(fitted, training_loss=summed_loss / known_rows)

    def _task(self, cause: str, candidate: Candidate) -> Task:
        fire = self._outcomes(cause)
        cube = narrowed_for(candidate, self._cube)
        if candidate.model.holds_all_seasons:
            cube = cube.compute()
        settings = candidate.model_settings
        seed = (self.predictors.sources.study.seed, zlib.crc32(f"{candidate.kind} {cause}".encode()))
        return Task(
            unfitted=Fitted(candidate, self.predictors, whole={}, seasons=self._seasons),
            cause=cause,
            cube=cube,
            fire=fire,
            job=Job(settings, seed, scratch=self._stages.folder),
            is_scored=self._is_scored,
            stages=self._stages,
            key=digest(candidate.kind, settings.for_fitting(), seed, cube_digest(cube), fire, self._is_scored),
        )

    def _outcomes(self, cause: str) -> np.ndarray:
        """Days x cells of 0, 1 and UNKNOWN. A day without weather is unknown, so that all models get the same rows."""
        fire = np.empty((self._cube.sizes["date"], self._cube.sizes["cell"]), np.int8)
        for season in self._seasons:
            counts = fire_counts(self.predictors.sources, cause, self._calendar.span(season))
            fire[self._cube["season"].values == season] = np.minimum(counts, 1)
        fire[~self.predictors.plan.has_weather[self._days]] = UNKNOWN
        return fire

    def _summed_log_score(self, fitted: Fitted, fire: np.ndarray, season: int) -> float:
        outcome = fire[self._calendar.season[self._days] == season]
        probability = fitted.probability(fitted.output(season))
        with_fire = -np.log(probability[outcome == 1]).sum(dtype=float)
        without_fire = -np.log1p(-probability[outcome == 0]).sum(dtype=float)
        return float(with_fire + without_fire)
