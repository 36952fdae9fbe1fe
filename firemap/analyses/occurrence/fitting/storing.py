"""Storing the fitted occurrence models with their maps, scores and totals, and their part of the manifest."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.contexts import BuildContext
from firemap.analyses.occurrence.fitting import legend
from firemap.analyses.occurrence.fitting.choosing import ByCause, FittedModels
from firemap.analyses.occurrence.fitting.leads import write_leads
from firemap.analyses.occurrence.fitting.operational import write_operational_models, write_strikes
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.analyses.occurrence.fitting.strikes import Strikes
from firemap.analyses.occurrence.fitting.totals import FireTotals, TotalsFit
from firemap.analyses.occurrence.fitting.zone_climate import write_zone_climate
from firemap.analyses.occurrence.models.dataset import Plan
from firemap.analyses.occurrence.settings import Occurrence
from firemap.names import ALL, OTHER, STRIKES, UNCALIBRATED
from firemap.store.arrays import COMPACT_BITS, writing_arrays
from firemap.store.summaries import FitWarning, OccurrenceSummary, OperationalSummary, PredictorNames, WeatherSummary
from firemap.store.tables import write_table
from firemap.weather.variables import reason_labels


def store_models(
    context: BuildContext, predictors: Predictors, models: FittedModels, settings: Occurrence, strikes: Strikes | None
) -> OccurrenceSummary:
    sources = context.sources
    plan = predictors.plan
    write_table(models.tried, context.contents, "candidates")
    recorder, at_fires = _store_predictions(context, predictors, models, settings.compact)
    np.savez(context.contents / "state.npz", allow_pickle=False, **predictors.weather.state)

    findings: dict[str, list[str]] = {name: [] for name in models.shown}
    for name, fits in models.asked_for.items():
        findings[name] = _store_findings(fits, context.contents / "models" / name)
    for name, fits in (models.scored | {OTHER: models.unlisted}).items():
        if name not in models.corrected:  # its trees are stored with the operational models
            _store_parameters(fits, sources.parts, context.contents / "models" / name, settings.compact)

    default_model = models.ranked[0]
    breaks = settings.legend or legend.choose_breaks(recorder.of_cause(at_fires[default_model], ALL))
    fire_shares = {
        cause: {name: legend.fire_shares(recorder.of_cause(at_fires[name], cause), breaks) for name in models.shown}
        for cause in dict.fromkeys([ALL, *sources.causes])
    }
    # With weather, the results reach as far as it does; without, as far as the fire records.
    is_reached = plan.has_weather if plan.weather else sources.known_days
    summary = OccurrenceSummary(
        models=list(models.shown),
        default_model=default_model,
        added={},
        classifiers=models.classifiers,
        explained=models.explained,
        reasons=reason_labels(plan.weather),
        settings={name: _settings_by_cause(fits) for name, fits in models.shown.items()},
        findings=findings,
        calibration_lesson=models.calibration_lesson,
        days=int(np.flatnonzero(is_reached)[-1]) + 1,
        mapped_seasons=recorder.mapped,
        scored=bool((sources.known_days & plan.has_weather & ~sources.calendar.is_train).any()),
        weather=WeatherSummary.model_validate(sources.weather.summary()) if sources.weather else None,
        predictors=_predictor_names(plan),
        legend=breaks,
        fire_shares=fire_shares,
        warnings=_warnings(models),
        refit=_store_operational_models(context, predictors, models, strikes),
    )
    write_zone_climate(predictors, summary, context.contents)
    return summary


def _store_predictions(
    context: BuildContext, predictors: Predictors, models: FittedModels, compact: bool
) -> tuple[Recorder, dict[str, np.ndarray]]:
    """The maps, scores and totals. Also returns each model's probabilities at the training fires."""
    sources = context.sources
    folder = context.contents / "models"
    cells = np.arange(len(sources.land.grid))
    coordinates = {"cause": np.array(sources.causes), "date": sources.calendar.dates, "cell": cells}
    totals: dict[str, FireTotals] = {}
    totals_fits: dict[str, TotalsFit] = {}
    at_fires: dict[str, np.ndarray] = {}
    with writing_arrays(context.contents / "daily.zarr", coordinates, compact) as daily:
        context.report("Storing the fires and the weather")
        recorder = Recorder(predictors, daily, compact)
        recorder.write_days()
        recorder.write_counts()
        recorder.write_weather()
        unlisted = recorder.write_model("probability_of_other", models.unlisted, None)

        for name, fits in models.scored.items():
            context.report(f"Storing {name}")
            recorded = recorder.write_model(name, fits, folder / name)
            at_fires[name] = recorded.at_fires + unlisted.at_fires
            zone_sums = np.fmax(recorded.zone_sums, unlisted.zone_sums)  # each is NaN in the other's parts
            totals_fits[name] = recorder.fit_totals(zone_sums, sources.calendar.is_train)
            totals[name] = recorder.totals.predict(zone_sums, totals_fits[name], COMPACT_BITS if compact else None)
            np.savez(folder / name / "totals.npz", allow_pickle=False, **totals_fits[name].as_arrays())

        explained = models.explained
        if explained:
            context.report("Scoring the days ahead")
            fits = models.asked_for[explained]
            recorder.write_reasons(fits, reason_labels(predictors.plan.weather))
            write_leads(recorder, fits, models.baseline, unlisted.zone_sums, totals_fits[explained], folder / explained)
        lesson = models.calibration_lesson
        if lesson:
            recorder.score_uncalibrated(models.asked_for[lesson], folder / (lesson + UNCALIBRATED))
    observed = recorder.totals.with_sums(recorder.fires)
    recorder.totals.write(context.contents, observed, {name: totals[name] for name in models.shown}, compact)
    return recorder, at_fires


def _store_parameters(fits: ByCause, parts: list[str], folder: Path, compact: bool) -> None:
    for cause, fitted in fits.items():
        model = fitted.candidate.model
        if model.is_storable and not (compact and model.is_costly):
            folder.mkdir(parents=True, exist_ok=True)
            arrays = fitted.whole | fitted.calibration
            np.savez(folder / f"fit-{parts.index(cause)}.npz", allow_pickle=False, **arrays)


def _store_findings(fits: ByCause, folder: Path) -> list[str]:
    """Write one model's tables of what it learned, each for all causes, and return their names."""
    tables: dict[str, list[pd.DataFrame]] = {}
    for cause, fitted in fits.items():
        for name, table in fitted.findings.items():
            with_cause = table.assign(cause=cause)[["cause", *table.columns]]
            tables.setdefault(name, []).append(with_cause)
    for name, by_cause in tables.items():
        write_table(pd.concat(by_cause), folder, name)
    return list(tables)


def _store_operational_models(
    context: BuildContext, predictors: Predictors, models: FittedModels, strikes: Strikes | None
) -> OperationalSummary | None:
    sources = context.sources
    ranked = {}
    for name in models.ranked:
        ranked[name] = {cause: fitted.candidate for cause, fitted in models.asked_for[name].items()}
    refit = write_operational_models(
        sources, predictors, ranked, models.explained, context.contents, context.stages, context.report
    )
    if not refit:
        return None
    if strikes:
        trees = models.corrected[STRIKES][sources.study.lightning_cause].whole
        write_strikes(sources, refit, strikes, trees, context.contents)
    return refit


def _settings_by_cause(fits: ByCause) -> dict[str, dict[str, Any]]:
    return {cause: fitted.candidate.settings for cause, fitted in fits.items()}


def _predictor_names(plan: Plan) -> PredictorNames:
    static = [predictor.name for predictor in plan.static]
    return PredictorNames(
        weather=plan.weather[: plan.gam_weather],
        static=static[: plan.gam_static],
        more=plan.weather[plan.gam_weather :] + static[plan.gam_static :],
    )


def _warnings(models: FittedModels) -> list[FitWarning]:
    warnings = []
    for name, fits in models.scored.items():
        for cause, fitted in fits.items():
            warnings += [FitWarning(cause=cause, model=name, warning=warning) for warning in fitted.warnings]
    return warnings
