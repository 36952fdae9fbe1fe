"""Fitting the adaptive model, and taking it through the seasons in order."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.fitting.fitted import Fitted, cube_digest, fire_counts
from firemap.analyses.occurrence.models.adaptive import background, ensemble, seasons
from firemap.analyses.occurrence.models.adaptive.predictors import reasons
from firemap.analyses.occurrence.models.adaptive.seasons import FRESH, KINDS, STALE, STATE
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.dataset import FOLDS
from firemap.names import Reason
from firemap.store.stages import Arrays, Stages, digest, load, prefixed, section
from firemap.threads import in_parallel
from firemap.weather.variables import reason_labels

BACKGROUND = "background_"
LEADS = (1, 2, 3, 4, 6, 9, 13)  # days after the morning of issue at which the test seasons are also predicted
MOST_CELL_DAYS_AHEAD = 1_000_000  # in a season; beyond it, only every so many days are predicted ahead
ROWS = ("predictors", "fire", "chance", "block", "stale")


def days_ahead(days: int, cells: int) -> slice:
    return slice(None, None, -(-days * cells // MOST_CELL_DAYS_AHEAD))


def _state(path: Path) -> Arrays:
    with np.load(path) as file:
        return {name.removeprefix(STATE): file[name] for name in file.files if name.startswith(STATE)}


def _reported(fitted: Fitted, cause: str, season: int) -> np.ndarray:
    record = fitted.predictors.sources
    return fire_counts(record, cause, record.calendar.span(season), when_reported=True)


def fit(
    blank: Fitted, cause: str, cube: xr.Dataset, fire: np.ndarray, job: Job, key: str, stages: Stages, scored: bool
) -> Fitted:
    """Fill in `blank`. If it is to be `scored`, predict every season; else keep the state after the last."""

    def fit_background() -> Arrays:
        fitted = background.fit(cube, fire, job)
        return fitted.arrays | {"warnings": np.array(fitted.warnings, str)}

    base = load(stages.run("background", [key], fit_background))
    warnings, samples = base.pop("warnings").tolist(), list[Path]()

    def sample(season: int, reported: np.ndarray) -> Arrays:
        days, state = cube["season"].values == season, _state(samples[-1]) if samples else {}
        return seasons.sample(base, blank.cube(season), fire[days], reported, state, job.random(season))

    for season in blank.seasons:
        reported = _reported(blank, cause, season)
        key = digest(key, reported)
        samples.append(stages.run("sample", [key], partial(sample, season, reported)))

    def rows(kind: str, wanted: Callable[[np.ndarray], np.ndarray]) -> Arrays:
        tables = []
        for table in (load(path, list(ROWS)) for path in samples):
            chosen = wanted(table["block"] % FOLDS) & (table["stale"] == (kind == STALE))
            tables.append([table[name][chosen] for name in ROWS])
        return dict(zip(ROWS, map(np.concatenate, zip(*tables, strict=True)), strict=True))

    def learn(task: tuple[int, str]) -> Arrays:
        (held_out, kind), random = task, job.random(task[0], KINDS.index(task[1]))

        def compute() -> Arrays:
            arrays = ensemble.fit(rows(kind, lambda fold: fold != held_out), reasons(cube), random)
            if kind == STALE or held_out == FOLDS:
                return arrays
            return arrays | {"losses": ensemble.shuffled_losses(arrays, rows(kind, lambda f: f == held_out), random)}

        return load(stages.run("ensemble", [key, task], compute))

    tasks = [(held_out, kind) for held_out in (FOLDS, *range(FOLDS * scored)) for kind in KINDS]
    learned = dict(zip(tasks, in_parallel(learn, tasks), strict=True))
    whole, *folds = (
        prefixed(BACKGROUND, base) | prefixed(FRESH, learned[fold, FRESH]) | prefixed(STALE, learned[fold, STALE])
        for fold in (FOLDS, *range(FOLDS * scored))
    )
    fitted = replace(blank, whole=whole, folds=folds, warnings=warnings)
    if not scored:
        # Predicting the last season once more tells the level how this fit has been doing.
        before = prefixed(STATE, _state(samples[-2]) if len(samples) > 1 else {})
        last = follow(replace(fitted, whole=whole | before, seasons=[]), cause, blank.seasons[-1:], stages)
        return replace(fitted, whole=whole | prefixed(STATE, _state(last[blank.seasons[-1]])))

    losses = sum(learned[fold, FRESH]["losses"] for fold in range(FOLDS)) + np.zeros(len(Reason) + 1)
    used, labels = np.unique(reasons(cube)), reason_labels(blank.predictors.plan.weather)
    findings = {
        "shuffled": np.array([labels[reason] for reason in used]),
        "importance": losses[1 + used] / (losses[0] or 1) - 1,
    }
    calendar = blank.predictors.sources.calendar
    outputs = follow(fitted, cause, calendar.train + calendar.test, stages, ahead=True)
    return replace(fitted, folds=[], findings=findings, outputs=dict(outputs))


def follow(fitted: Fitted, cause: str, order: list[int], stages: Stages, ahead: bool = False) -> dict[int, Path]:
    """Predict seasons in turn, from the state that the fit holds. Returns each one's stage file."""
    fits, files = [*fitted.folds, fitted.whole], dict[int, Path]()

    @cache
    def part(fit: int, prefix: str) -> Arrays:
        return section(prefix, fits[fit])

    def predict(season: int, cube: xr.Dataset, reported: np.ndarray) -> Arrays:
        (days, cells), trained = reported.shape, season in fitted.seasons
        fit_of_day = (cube["block"].values % FOLDS).tolist() if trained else [-1] * days
        earlier = np.full((ahead * (1 if trained else len(LEADS)), days), -1)
        if ahead:
            mornings = np.arange(days) - np.array(LEADS)[:, None]
            mornings = seasons.earlier_mornings(days, np.random.default_rng(season))[None] if trained else mornings
            earlier[:, days_ahead(days, cells)] = mornings[:, days_ahead(days, cells)].clip(min=0)
        state = _state([*files.values()][-1]) if files else part(-1, STATE)
        arrays = seasons.predict(
            part(-1, BACKGROUND), lambda day, kind: part(fit_of_day[day], kind), cube, reported, state, earlier
        )
        return arrays | {"ahead": arrays["ahead"][:, days_ahead(days, cells)]}

    key = digest(fits, ahead)
    for season in order:
        cube, reported = fitted.cube(season), _reported(fitted, cause, season)
        key = digest(key, cube_digest(cube), reported, season in fitted.seasons)
        files[season] = stages.run("adaptive", [key], partial(predict, season, cube, reported))
    return files
