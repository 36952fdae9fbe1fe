"""Fitting a candidate on all training seasons, and again without each fold of them."""

import zlib
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from firemap.build.candidates import Candidate
from firemap.build.predictors import Predictors
from firemap.build.sources import Sources
from firemap.build.stages import Arrays, Stages, digest, load
from firemap.cube.dataset import FOLDS, join_seasons, narrowed
from firemap.models.occurrence.base import UNKNOWN, Job
from firemap.models.occurrence.calibration import calibrate, fit_calibration
from firemap.models.occurrence.importance import shuffled_losses
from firemap.models.occurrence.learner import Features, Learner, Training, feature_groups, features_of
from firemap.threads import in_parallel

FEW_FIRES = 50
PROBABILITY_LIMITS = (1e-9, 0.999)


def fire_counts(sources: Sources, cause: str, days: slice) -> np.ndarray:
    """Fires as days x cells, UNKNOWN where the records do not reach."""
    fires = sources.fires
    fires = fires[(fires["cause"] == cause) & fires["day"].between(days.start, days.stop - 1)]
    counts = np.zeros((days.stop - days.start, len(sources.land.grid)), np.int16)
    np.add.at(counts, (fires["day"].to_numpy() - days.start, fires["cell"].to_numpy()), 1)
    counts[~sources.known_days[days]] = UNKNOWN
    counts[:, ~sources.land.covered] = UNKNOWN
    return counts


@dataclass(frozen=True)
class Fitted:
    candidate: Candidate
    predictors: Predictors
    whole: Arrays
    folds: list[Arrays]
    warnings: list[str]
    # A learner's outputs are costly, so each season's are made once: in a stage file, or else in memory.
    outputs: dict[int, Path | np.ndarray] = field(default_factory=dict)
    calibration: Arrays = field(default_factory=dict)
    findings: Arrays = field(default_factory=dict)
    training_loss: float = np.nan  # the log score, out of fold

    def output(self, season: int) -> np.ndarray:
        """Before calibration. A training day is predicted by the fit that did not see it."""
        if (kept := self.outputs.get(season)) is not None:
            return load(kept)["output"] if isinstance(kept, Path) else kept
        cube, predict = _view(self.predictors.cube(season), self.candidate), self.candidate.model.predict
        if season not in self.predictors.sources.calendar.train:
            return predict(self.whole, cube).astype(np.float32)
        fold = cube["block"].values % FOLDS
        output = np.empty((cube.sizes["date"], cube.sizes["cell"]), np.float32)
        for number in np.unique(fold):
            held_out = cube if (fold == number).all() else cube.isel(date=fold == number)
            output[fold == number] = predict(self.folds[number], held_out)
        return output

    def probability(self, output: np.ndarray) -> np.ndarray:
        return calibrate(self.calibration, output).clip(*PROBABILITY_LIMITS)


def _view(cube: xr.Dataset, candidate: Candidate) -> xr.Dataset:
    return cube if candidate.settings.get("predictors") == "all" else narrowed(cube)


class Trainer:
    def __init__(self, predictors: Predictors, stages: Stages) -> None:
        self.predictors, self.stages = predictors, stages
        self.calendar = calendar = predictors.sources.calendar
        self.cube = join_seasons([predictors.cube(season) for season in calendar.train])
        self.days = slice(calendar.span(calendar.train[0]).start, calendar.span(calendar.train[-1]).stop)
        self.fold = self.cube["block"].values % FOLDS

    def fit(self, cause: str, candidate: Candidate) -> Fitted:
        fire = np.minimum(fire_counts(self.predictors.sources, cause, self.days), 1).astype(np.int8)
        fire[~self.predictors.plan.has_weather[self.days]] = UNKNOWN
        cube, model = _view(self.cube, candidate), candidate.model
        seed = (self.predictors.sources.study.seed, zlib.crc32(f"{candidate.kind} {cause}".encode()))
        # Candidates that differ only in their calibration share their fits.
        settings = {key: value for key, value in candidate.settings.items() if key != "calibration"}
        key = digest(candidate.kind, settings, seed, _cube_digest(cube), fire)
        storable = not isinstance(model, Learner) or model.storable

        def compute(held_out: int) -> Arrays:
            job, kept = Job(settings, (*seed, held_out), explain=held_out == FOLDS), self.fold != held_out
            fitted = model.fit(cube, fire, job) if kept.all() else model.fit(cube.isel(date=kept), fire[kept], job)
            return fitted.arrays | {"warnings": np.array(fitted.warnings, str)}

        def staged(held_out: int) -> Arrays:
            return (
                load(self.stages.run("fit", [key, held_out], partial(compute, held_out)))
                if storable
                else compute(held_out)
            )

        # A learner spreads its own trees or networks over the cores.
        order = [FOLDS, *range(FOLDS)]
        whole, *folds = map(staged, order) if isinstance(model, Learner) else in_parallel(staged, order)
        warnings = [str(text) for text in whole.pop("warnings")]
        warnings += [f"Without fold {n + 1}: {text}" for n, fold in enumerate(folds) for text in fold.pop("warnings")]
        if (burning := np.count_nonzero(fire == 1)) < FEW_FIRES:
            warnings.append(f"Too few training cell-days have fire to trust the fit: {burning}.")
        fitted = Fitted(candidate, self.predictors, whole, folds, warnings)
        if isinstance(model, Learner):
            fitted = self._calibrate(fitted, model, fire, key)
        loss = sum(in_parallel(partial(self._loss, fitted, fire), self.calendar.train))
        return replace(fitted, training_loss=loss / int(np.count_nonzero(fire != UNKNOWN)))

    def _calibrate(self, fitted: Fitted, model: Learner, fire: np.ndarray, key: str) -> Fitted:
        def output(season: int) -> Path | np.ndarray:
            if not model.storable:
                return fitted.output(season)
            inputs: list[object] = [key, _cube_digest(_view(self.predictors.cube(season), fitted.candidate))]
            return self.stages.run("output", inputs, lambda: {"output": fitted.output(season)})

        fitted = replace(fitted, outputs={season: output(season) for season in self.calendar.used})
        out_of_fold = np.concatenate([fitted.output(season) for season in self.calendar.train])
        calibration = fit_calibration(fitted.candidate.settings["calibration"], out_of_fold, fire)
        fitted = replace(fitted, calibration=calibration.arrays, warnings=fitted.warnings + calibration.warnings)

        cube = _view(self.cube, fitted.candidate)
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


def _cube_digest(cube: xr.Dataset) -> str:
    return digest({name: values.values for name, values in cube.variables.items()}, cube.attrs)
