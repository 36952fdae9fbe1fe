"""Fitting the adaptive model, whose days depend on those before."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.models.adaptive.ahead import AdaptiveLookahead
from firemap.analyses.occurrence.models.adaptive.background import KINDS_OF_WEATHER, Background, fit_background
from firemap.analyses.occurrence.models.adaptive.ensemble import Ensemble, Sample, fit_ensemble
from firemap.analyses.occurrence.models.adaptive.following import Follower
from firemap.analyses.occurrence.models.adaptive.local_effects import LocalEffects, local_effects
from firemap.analyses.occurrence.models.adaptive.predictors import predictor_reasons
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.adaptive.seasons import AdaptiveParameters, sample_season
from firemap.analyses.occurrence.models.adaptive.state import state_in
from firemap.analyses.occurrence.models.base import Lookahead, Model, ModelCost
from firemap.analyses.occurrence.models.dataset import FOLDS, NO_FOLD
from firemap.analyses.occurrence.models.importance import importance_table
from firemap.analyses.occurrence.models.settings import PredictorSet, PredictorSettings
from firemap.numerics.parameters import Arrays, Parameters
from firemap.store.stages import Stages, load
from firemap.threads import in_parallel
from firemap.weather.variables import reason_labels, reason_of

if TYPE_CHECKING:
    from firemap.analyses.occurrence.fitting.fitted import Fitted
    from firemap.analyses.occurrence.fitting.task import Task


class AdaptiveSettings(PredictorSettings):
    predictors: PredictorSet = "all"


class Adaptive(Model):
    settings_class = AdaptiveSettings
    cost = ModelCost(seconds_per_million_cell_days=1.7, seconds_per_thousand_fires=3)
    is_costly = True
    fits_on_one_core = True  # much of it goes day by day
    gives_reasons = True

    def train(self, task: Task) -> Fitted:
        stored = task.staged_fit("background", [], partial(fit_background, task.cube, task.fire, task.job))
        with_curves = Background.from_arrays(stored.arrays)
        background = replace(with_curves, terms=None, curves=None)
        sample_files = _sample_seasons(task, background)
        fitted = replace(task.unfitted, warnings=stored.warnings)
        if not task.is_scored:
            return _fit_for_forecasts(task, fitted, background, sample_files)
        fitted = _fit_and_predict(task, fitted, background, sample_files)
        effects = _effects(task, AdaptiveParameters.from_arrays(fitted.whole).fresh, with_curves, sample_files)
        return replace(fitted, findings=fitted.findings | {"effects": effects})

    def resume(self, fitted: Fitted, cause: str, stages: Stages) -> Fitted:
        follower = Follower(fitted, cause, AdaptiveParameters.from_arrays(fitted.whole))
        return replace(fitted, outputs=follower.follow(fitted.predictors.sources.calendar.used, stages))

    def lookahead(self, fitted: Fitted, cause: str, season: int) -> Lookahead:
        fit = AdaptiveParameters.from_arrays(fitted.whole)
        season_before = fitted.outputs.get(season - 1)
        state = state_in(season_before) if isinstance(season_before, Path) else fit.state
        reports = fitted.reports(cause, season, fit.share_reported)
        return AdaptiveLookahead(fit, fitted.cube(season), reports, state, fitted.staged(season, "levels"))


@dataclass(frozen=True)
class _JudgedEnsemble(Parameters):
    ensemble: Ensemble
    losses: np.ndarray | None = None  # a fresh ensemble's `shuffled_losses` on its held-out fold


def _fit_and_predict(task: Task, fitted: Fitted, background: Background, sample_files: list[Path]) -> Fitted:
    """Every season of the study, with the training seasons out of fold."""
    fits, losses = _fit_ensembles(task, background, sample_files, [NO_FOLD, *range(FOLDS)])
    whole, *folds = fits
    calendar = fitted.predictors.sources.calendar
    outputs = Follower(fitted, task.cause, whole, folds).follow(calendar.train + calendar.test, task.stages)
    findings = {"importance": _importance(task, np.sum(losses, axis=0))}
    whole = replace(whole, state=state_in(outputs[calendar.train[-1]]))  # which a replay of a test season starts from
    return replace(fitted, whole=whole.as_arrays(), outputs=outputs, findings=findings)


def _fit_for_forecasts(task: Task, fitted: Fitted, background: Background, sample_files: list[Path]) -> Fitted:
    """With the state after the last season. Predicting that season once more tells the level how this fit does."""
    [whole], _ = _fit_ensembles(task, background, sample_files, [NO_FOLD])
    last_season = fitted.seasons[-1]
    state_before = state_in(sample_files[-2]) if len(sample_files) > 1 else None
    files = Follower(fitted, task.cause, replace(whole, state=state_before)).follow([last_season], task.stages)
    return replace(fitted, whole=replace(whole, state=state_in(files[last_season])).as_arrays())


def _sample_seasons(task: Task, background: Background) -> list[Path]:
    """A stage file for each training season, which holds a `SeasonSample`."""

    def sample(season: int, reports: Reports, previous_file: Path | None) -> Arrays:
        state = state_in(previous_file) if previous_file else None
        fire = task.fire[task.cube["season"].values == season]
        cube = task.unfitted.cube(season)
        return sample_season(background, cube, fire, reports, state, task.job.random(season)).as_arrays()

    share_reported = task.unfitted.usual_share_reported(task.cause)
    files: list[Path] = []
    for season in task.unfitted.seasons:
        reports = task.unfitted.reports(task.cause, season, share_reported)
        previous_file = files[-1] if files else None
        # A stage file's name is the digest of all that it rests on.
        inputs: list[object] = [task.key, previous_file.name if previous_file else "", reports.as_arrays()]
        files.append(task.stages.run("sample", inputs, partial(sample, season, reports, previous_file)))
    return files


def _fit_ensembles(
    task: Task, background: Background, sample_files: list[Path], held_out_folds: list[int]
) -> tuple[list[AdaptiveParameters], list[np.ndarray]]:
    """A fit without each of the folds, and the shuffled losses on those that have any."""

    def staged(choice: tuple[int, bool]) -> _JudgedEnsemble:
        held_out, is_stale = choice
        compute = partial(_fit_ensemble, task, sample_files, held_out, is_stale)
        file = task.stages.run("ensemble", [sample_files[-1].name, held_out, is_stale], compute)
        return _JudgedEnsemble.from_arrays(load(file))

    choices = list(product(held_out_folds, (False, True)))
    judged = dict(zip(choices, in_parallel(staged, choices), strict=True))
    share_reported = task.unfitted.usual_share_reported(task.cause)
    fits = [
        AdaptiveParameters(
            background,
            fresh=judged[fold, False].ensemble,
            stale=judged[fold, True].ensemble,
            share_reported=share_reported,
        )
        for fold in held_out_folds
    ]
    return fits, [entry.losses for entry in judged.values() if entry.losses is not None]


def _fit_ensemble(task: Task, sample_files: list[Path], held_out: int, is_stale: bool) -> Arrays:
    random = task.job.random(held_out, int(is_stale))
    other_folds = [fold for fold in range(FOLDS) if fold != held_out]
    ensemble = fit_ensemble(_rows(sample_files, other_folds, is_stale), predictor_reasons(task.cube), random)
    losses = None
    if held_out != NO_FOLD and not is_stale:
        losses = ensemble.shuffled_losses(_rows(sample_files, [held_out], is_stale), random)
    return _JudgedEnsemble(ensemble, losses).as_arrays()


def _rows(sample_files: list[Path], folds: list[int], is_stale: bool) -> Sample:
    names = [field.name for field in fields(Sample)]
    chosen = []
    for file in sample_files:
        sample = Sample.from_arrays(load(file, names))
        chosen.append(sample.take(np.isin(sample.fold, folds) & (sample.is_stale == is_stale)))
    return Sample.joined(chosen)


def _effects(task: Task, ensemble: Ensemble, background: Background, sample_files: list[Path]) -> pd.DataFrame:
    """On the training mornings that had yesterday's reports."""

    def compute() -> Arrays:
        rows = _rows(sample_files, list(range(FOLDS)), is_stale=False)
        return local_effects(ensemble, background, task.cube, rows, task.job.random()).as_arrays()

    return LocalEffects.from_arrays(load(task.stages.run("effects", [sample_files[-1].name], compute))).table()


def _importance(task: Task, losses: np.ndarray) -> pd.DataFrame:
    """Of each reason that has predictors. A kind of weather with no reading would pass for one that does not matter."""
    weather = task.unfitted.predictors.plan.weather
    unmeasured = set(KINDS_OF_WEATHER) - set(map(reason_of, weather))
    reasons = np.setdiff1d(predictor_reasons(task.cube), np.array(list(unmeasured), int))
    labels = reason_labels(weather)
    return importance_table([labels[reason] for reason in reasons], losses[0], losses[1:][reasons])
