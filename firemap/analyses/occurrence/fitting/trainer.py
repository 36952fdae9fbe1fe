"""Fitting a candidate on all training seasons, and again without each fold of them."""

import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.fitting import adaptive
from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.fitted import Fitted, cube_digest, fire_counts, view
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.calibration import fit_calibration
from firemap.analyses.occurrence.models.dataset import FOLDS, join_seasons
from firemap.analyses.occurrence.models.importance import shuffled_losses
from firemap.analyses.occurrence.models.learner import Features, Learner, Training, feature_groups, features_of
from firemap.names import ADAPTIVE
from firemap.numerics.outcomes import UNKNOWN, count
from firemap.store.stages import Arrays, Stages, digest, load
from firemap.threads import CORES, in_parallel

FEW_FIRES = 50
MOST_VALUES_IN_MEMORY = 5 * 10**7  # of the training weather


def fit_ahead(
    predictors: Predictors, stages: Stages, wanted: list[tuple[str, Candidate]], refit_on: list[int] | None = None
) -> None:
    """On a cluster, if there is one; the costliest first."""
    tasks = [(predictors, stages, refit_on, cause, own) for cause, own in wanted[::-1] if own.storable]
    stages.ahead("Fitting" + " for forecasts" * bool(refit_on), _fit_one, tasks)


def _fit_one(predictors: Predictors, stages: Stages, refit_on: list[int] | None, cause: str, own: Candidate) -> None:
    Trainer(predictors, stages, refit_on).fit(cause, own)


class Trainer:
    def __init__(self, predictors: Predictors, stages: Stages, refit_on: list[int] | None = None) -> None:
        """It fits on the training seasons or, for forecasts, on `refit_on`. Those fits are never scored."""
        self.predictors, self.stages, self.scored = predictors, stages, refit_on is None
        self.calendar = calendar = predictors.sources.calendar
        self.seasons = seasons = refit_on or calendar.train
        self.days = slice(calendar.span(seasons[0]).start, calendar.span(seasons[-1]).stop)
        values = (self.days.stop - self.days.start) * len(predictors.sources.land.grid) * len(predictors.plan.weather)
        self.cube = join_seasons([predictors.cube(season, lazy=values > MOST_VALUES_IN_MEMORY) for season in seasons])
        self.fold = self.cube["block"].values % FOLDS

    def fit_each(self, by_cause: dict[str, Candidate]) -> dict[str, Fitted]:
        # Much of the adaptive model goes day by day on one core, so a few cores are better spent on a cause each.
        together = len(by_cause) >= CORES and all(own.kind == ADAPTIVE for own in by_cause.values())
        return dict(in_parallel(lambda pair: (pair[0], self.fit(*pair)), by_cause.items(), CORES * together))

    def fit(self, cause: str, candidate: Candidate) -> Fitted:
        fire = np.empty((self.cube.sizes["date"], self.cube.sizes["cell"]), np.int8)
        for season in self.seasons:
            counts = fire_counts(self.predictors.sources, cause, self.calendar.span(season))
            fire[self.cube["season"].values == season] = np.minimum(counts, 1)
        fire[~self.predictors.plan.has_weather[self.days]] = UNKNOWN
        cube = view(self.cube, candidate)
        cube = cube.compute() if isinstance(candidate.model, Learner) else cube  # these draw rows from anywhere
        seed = (self.predictors.sources.study.seed, zlib.crc32(f"{candidate.kind} {cause}".encode()))
        # Candidates that differ only in their calibration share their fits.
        settings = {key: value for key, value in candidate.settings.items() if key != "calibration"}
        key = digest(candidate.kind, settings, seed, cube_digest(cube), fire, self.scored)
        fitted, job = (
            Fitted(candidate, self.predictors, {}, seasons=self.seasons),
            Job(settings, seed, scratch=self.stages.folder),
        )
        if candidate.kind == ADAPTIVE:
            fitted = adaptive.fit(fitted, cause, cube, fire, job, key, self.stages, self.scored)
        else:
            fitted = self._fit_folds(fitted, cube, fire, job, key)
        if (burning := count(fire, 1)) < FEW_FIRES:
            fitted.warnings.append(f"Too few training cell-days have fire to trust the fit: {burning}.")
        if not self.scored:
            return fitted
        loss = sum(in_parallel(partial(self._loss, fitted, fire), self.seasons))
        return replace(fitted, training_loss=loss / (fire.size - count(fire, UNKNOWN)))

    def _fit_folds(self, blank: Fitted, cube: xr.Dataset, fire: np.ndarray, common: Job, key: str) -> Fitted:
        model = blank.candidate.model

        def compute(held_out: int) -> Arrays:
            job = replace(common, seed=(*common.seed, held_out), explain=self.scored and held_out == FOLDS)
            kept = self.fold != held_out
            fitted = model.fit(cube, fire, job) if kept.all() else model.fit(cube.isel(date=kept), fire[kept], job)
            return fitted.arrays | {"warnings": np.array(fitted.warnings, str)}

        def staged(held_out: int) -> Arrays:
            if not blank.candidate.storable:
                return compute(held_out)
            return load(self.stages.run("fit", [key, held_out], partial(compute, held_out)))

        # A learner spreads its own trees or networks over the cores, and always needs the folds for its calibration.
        order = [FOLDS, *range(FOLDS)] if self.scored or isinstance(model, Learner) else [FOLDS]
        whole, *folds = map(staged, order) if isinstance(model, Learner) else in_parallel(staged, order)
        warnings = [str(text) for text in whole.pop("warnings")]
        warnings += [f"Without fold {n + 1}: {text}" for n, fold in enumerate(folds) for text in fold.pop("warnings")]
        fitted = replace(blank, whole=whole, folds=folds, warnings=warnings)
        return self._calibrate(fitted, model, cube, fire, key) if isinstance(model, Learner) else fitted

    def _calibrate(self, fitted: Fitted, model: Learner, cube: xr.Dataset, fire: np.ndarray, key: str) -> Fitted:
        def output(season: int) -> Path | np.ndarray:
            if not model.storable:
                return fitted.output(season)
            inputs: list[object] = [key, cube_digest(fitted.cube(season))]
            return self.stages.run("output", inputs, lambda: {"output": fitted.output(season)})

        predicted = self.calendar.used if self.scored else self.seasons
        fitted = replace(fitted, outputs={season: output(season) for season in predicted})
        out_of_fold = np.concatenate([fitted.output(season) for season in self.seasons])
        calibration = fit_calibration(fitted.candidate.settings["calibration"], out_of_fold, fire)
        fitted = replace(fitted, calibration=calibration.arrays, warnings=fitted.warnings + calibration.warnings)

        groups = feature_groups(cube, fitted.candidate.settings["historical_rate"])
        losses = np.zeros(len(set(groups)) + 1)
        for number, arrays in enumerate(fitted.folds):
            if arrays and (held_out := self.fold == number).any():
                rows = Training(features_of(cube.isel(date=held_out), arrays.get("historical_rate")), fire[held_out])
                predict = partial(_calibrated, fitted, model, arrays)
                losses += shuffled_losses(predict, rows, groups, np.random.default_rng(number))
        findings = {"shuffled": np.array(list(dict.fromkeys(groups))), "importance": losses[1:] / (losses[0] or 1) - 1}
        # The folds' trees are not needed again, and there may be many candidates.
        return replace(fitted, folds=[], findings=findings)

    def _loss(self, fitted: Fitted, fire: np.ndarray, season: int) -> float:
        outcome = fire[self.calendar.season[self.days] == season]
        p = fitted.probability(fitted.output(season))
        return float(-np.log(p[outcome == 1]).sum(dtype=float) - np.log1p(-p[outcome == 0]).sum(dtype=float))


def _calibrated(fitted: Fitted, model: Learner, arrays: Arrays, features: Features) -> np.ndarray:
    return fitted.probability(model.score_features(arrays, features))
