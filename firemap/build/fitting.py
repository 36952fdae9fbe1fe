"""Fitting each model on all training seasons, and again without each fold of them."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr

from firemap.build.predictors import Predictors
from firemap.build.sources import Sources
from firemap.build.stages import Arrays, Stages, digest, load
from firemap.cube.dataset import FOLDS, join_seasons
from firemap.models.occurrence import MODELS
from firemap.models.occurrence.base import UNKNOWN
from firemap.names import BASELINE, OTHER

FEW_FIRES = 50
PROBABILITY_LIMITS = (1e-9, 0.999)


@dataclass(frozen=True)
class Fitted:
    model: str
    whole: Arrays
    folds: list[Arrays]
    warnings: list[str]

    def predict(self, cube: xr.Dataset, training: bool) -> np.ndarray:
        """A training day is predicted by the fit that did not see it."""
        predict = MODELS[self.model].predict
        if not training:
            return predict(self.whole, cube).clip(*PROBABILITY_LIMITS).astype(np.float32)
        fold = cube["block"].values % FOLDS
        probability = np.empty((cube.sizes["date"], cube.sizes["cell"]), np.float32)
        for number in np.unique(fold):
            held_out = cube if (fold == number).all() else cube.isel(date=fold == number)
            probability[fold == number] = predict(self.folds[number], held_out)
        return probability.clip(*PROBABILITY_LIMITS)


def fire_counts(sources: Sources, cause: str, days: slice) -> np.ndarray:
    """Fires as days x cells, UNKNOWN where the records do not reach."""
    fires = sources.fires
    fires = fires[(fires["cause"] == cause) & fires["day"].between(days.start, days.stop - 1)]
    counts = np.zeros((days.stop - days.start, len(sources.land.grid)), np.int16)
    np.add.at(counts, (fires["day"].to_numpy() - days.start, fires["cell"].to_numpy()), 1)
    counts[~sources.known_days[days]] = UNKNOWN
    counts[:, ~sources.land.covered] = UNKNOWN
    return counts


def fit_models(
    predictors: Predictors, models: list[str], stages: Stages, report: Callable[[str], None]
) -> dict[tuple[str, str], Fitted]:
    """The fits by cause and model. Fires of unlisted causes get a climatology, for all-cause totals."""
    sources, calendar = predictors.sources, predictors.sources.calendar
    cube = join_seasons([predictors.cube(season) for season in calendar.train])
    cube_digest = digest({name: values.values for name, values in cube.variables.items()}, cube.attrs)
    days = slice(calendar.span(calendar.train[0]).start, calendar.span(calendar.train[-1]).stop)
    fold = cube["block"].values % FOLDS

    def fit(model: str, fire: np.ndarray, held_out: int | None) -> Arrays:
        if held_out is not None:
            kept = fold != held_out
            fitted = MODELS[model].fit(cube.isel(date=kept), fire[kept])
        else:
            fitted = MODELS[model].fit(cube, fire)
        return fitted.arrays | {"warnings": np.array(fitted.warnings, str)}

    def staged(model: str, fire: np.ndarray, fire_digest: str, held_out: int | None) -> Arrays:
        inputs: list[object] = [model, cube_digest, fire_digest, held_out]
        return load(stages.run("fit", inputs, partial(fit, model, fire, held_out)))

    fits = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, FOLDS + 1)) as pool:
        for cause in sources.parts:
            fire = np.minimum(fire_counts(sources, cause, days), 1).astype(np.int8)
            fire[~predictors.plan.has_weather[days]] = UNKNOWN
            burning = np.count_nonzero(fire == 1)
            for model in [BASELINE] if cause == OTHER else models:
                report(f"Fitting {model} to {cause} fires")
                whole, *folds = pool.map(partial(staged, model, fire, digest(fire)), [None, *range(FOLDS)])
                warnings = [str(text) for text in whole.pop("warnings")]
                warnings += [f"Without fold {n + 1}: {text}" for n, f in enumerate(folds) for text in f.pop("warnings")]
                if burning < FEW_FIRES and cause != OTHER:
                    warnings.append(f"Only {burning} training cell-days have fire, which is too few to trust.")
                fits[cause, model] = Fitted(model, whole, folds, warnings)
    return fits
