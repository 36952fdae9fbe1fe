"""Fitting every candidate, and choosing among them by their out-of-fold log score."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from firemap.analyses.contexts import BuildContext
from firemap.analyses.occurrence.fitting import strikes
from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.trainer import Trainer, fit_ahead
from firemap.analyses.occurrence.models.base import Model
from firemap.names import BASELINE, OTHER, STRIKES

ByCause = dict[str, Fitted]


@dataclass(frozen=True)
class FittedModels:
    asked_for: dict[str, ByCause]  # by name, in the study's order
    baseline: ByCause  # skill is shown against it even when it is not asked for
    unlisted: ByCause  # a climatology for any fires of unlisted causes, for the totals of all causes
    # The model with observed lightning, if any. It is not ranked, since no morning knows its day's strikes.
    corrected: dict[str, ByCause]
    tried: pd.DataFrame  # the table of candidates

    @property
    def shown(self) -> dict[str, ByCause]:
        return self.asked_for | self.corrected

    @property
    def scored(self) -> dict[str, ByCause]:
        return self.asked_for | {BASELINE: self.baseline} | self.corrected

    @property
    def ranked(self) -> list[str]:
        return _ranked(self.asked_for)

    @property
    def explained(self) -> str | None:
        """The best model that gives reasons."""
        return next((name for name in self.ranked if _model_of(self.asked_for[name]).gives_reasons), None)

    @property
    def calibration_lesson(self) -> str | None:
        """The model that is also scored before calibration."""
        calibrated = [name for name, fits in self.asked_for.items() if any(fit.calibration for fit in fits.values())]
        preferred = [name for name in calibrated if _model_of(self.asked_for[name]).illustrates_calibration]
        return next(iter(preferred or calibrated), None)

    @property
    def classifiers(self) -> list[str]:
        return [name for name, fits in self.asked_for.items() if not _model_of(fits).is_storable]


def fit_models(
    context: BuildContext,
    predictors: Predictors,
    candidates: list[Candidate],
    choose: bool,
    observed_strikes: strikes.Strikes | None,
) -> FittedModels:
    sources = context.sources
    fit_ahead(predictors, context.stages, [(cause, candidate) for candidate in candidates for cause in sources.causes])
    trainer = Trainer(predictors, context.stages)
    fits, tried = _fit_candidates(trainer, candidates, choose, context.report)
    climatology = Candidate.default(BASELINE)
    baseline = fits.get(BASELINE) or trainer.fit_each(dict.fromkeys(sources.causes, climatology))
    unlisted = {OTHER: trainer.fit(OTHER, climatology)} if OTHER in sources.parts else {}
    del trainer  # it holds the weather of all training seasons

    corrected = {}
    if observed_strikes:
        context.report("Fitting the model with observed lightning")
        storable = [fits[name] for name in _ranked(fits) if _model_of(fits[name]).is_storable]
        base = storable[0] if storable else baseline
        corrected[STRIKES] = strikes.fit(base, observed_strikes, sources, context.stages)
    return FittedModels(fits, baseline, unlisted, corrected, tried)


def _fit_candidates(
    trainer: Trainer, candidates: list[Candidate], choose: bool, report: Callable[[str], None]
) -> tuple[dict[str, ByCause], pd.DataFrame]:
    """With `choose`, each model is, for each cause, its best candidate."""
    causes = trainer.predictors.sources.causes
    fits: dict[str, ByCause] = {}
    rows = []
    for candidate in candidates:
        report(f"Fitting {candidate.name}")
        name = candidate.kind if choose else candidate.name
        best = fits.setdefault(name, {})
        for cause, fitted in trainer.fit_each(dict.fromkeys(causes, candidate)).items():
            if cause not in best or fitted.training_loss < best[cause].training_loss:
                best[cause] = fitted
            rows.append((cause, name, candidate.name, fitted.training_loss))
    tried = pd.DataFrame(rows, columns=["cause", "model", "candidate", "training_log_score"])
    tried["kept"] = [fits[name][cause].candidate.name == candidate for cause, name, candidate, _ in rows]
    return fits, tried


def _ranked(fits: dict[str, ByCause]) -> list[str]:
    """Best first, over all causes."""
    return sorted(fits, key=lambda name: sum(fitted.training_loss for fitted in fits[name].values()))


def _model_of(fits: ByCause) -> Model:
    """Its causes may differ in their settings, but not in their model."""
    return next(iter(fits.values())).candidate.model
