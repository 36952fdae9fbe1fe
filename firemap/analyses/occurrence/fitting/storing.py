"""The occurrence analysis: fit every candidate, choose among them if asked, and store the models."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting import legend, strikes
from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.findings import write_findings
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.leads import write_leads
from firemap.analyses.occurrence.fitting.operational import write_operational_models, write_strikes
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.analyses.occurrence.fitting.trainer import Trainer, fit_ahead
from firemap.analyses.occurrence.models import MODELS
from firemap.analyses.occurrence.models.learner import Learner
from firemap.analyses.occurrence.settings import Occurrence
from firemap.names import ADAPTIVE, ALL, BASELINE, OTHER, STRIKES, UNCALIBRATED, VARIANT
from firemap.sources.reading import Sources
from firemap.store.arrays import COMPACT_BITS, writing_arrays
from firemap.store.stages import Stages
from firemap.store.summaries import OccurrenceSummary
from firemap.store.tables import write_table
from firemap.weather.variables import reason_labels

Fits = dict[str, dict[str, Fitted]]  # by model, then by cause


def build_occurrence(
    sources: Sources,
    predictors: Predictors,
    spec: Occurrence,
    candidates: list[Candidate],
    struck: strikes.Strikes | None,
    folder: Path,
    stages: Stages,
    report: Callable[[str], None],
) -> OccurrenceSummary:
    """Write the analysis into `folder`, and return its part of the manifest."""
    plan, calendar = predictors.plan, sources.calendar
    fit_ahead(predictors, stages, [(cause, own) for own in candidates for cause in sources.causes])
    trainer = Trainer(predictors, stages)
    fits = _fit_and_choose(trainer, candidates, spec.choose, folder, report)
    models = list(fits)
    if BASELINE not in fits:  # skill is shown against it even when it is not asked for
        fits[BASELINE] = trainer.fit_each(dict.fromkeys(sources.causes, Candidate.default(BASELINE)))
    # Fires of unlisted causes get a climatology, for all-cause totals.
    unlisted = {cause: trainer.fit(cause, Candidate.default(BASELINE)) for cause in sources.parts if cause == OTHER}
    del trainer

    # The lesson of calibration is shown on one forest or, failing that, on another learner.
    calibrated = [name for name in models if any(fitted.calibration for fitted in fits[name].values())]
    lesson = min(calibrated, key=lambda name: not name.startswith("random_forest"), default=None)
    ranked = sorted(models, key=lambda name: sum(fitted.training_loss for fitted in fits[name].values()))
    explained = next((name for name in ranked if fits[name][sources.causes[0]].candidate.kind == ADAPTIVE), None)
    if struck:  # never the default, since it knows a day's strikes and a morning does not
        report("Fitting the model with observed lightning")
        base = next((name for name in ranked if fits[name][sources.causes[0]].candidate.storable), BASELINE)
        fits[STRIKES], models = strikes.fit(fits[base], struck, sources, stages), [*models, STRIKES]
    totals, at_fires, findings = {}, {}, {}
    coordinates = {"cause": np.array(sources.causes), "date": calendar.dates, "cell": np.arange(len(sources.land.grid))}
    with writing_arrays(folder / "daily.zarr", coordinates, spec.compact) as daily:
        report("Storing the fires and the weather")
        recorder = Recorder(predictors, daily, spec.compact)
        recorder.write_days()
        recorder.write_counts()
        recorder.write_weather()
        other_sums, other_at_fires = recorder.write_model("probability_of_other", unlisted, None)
        _save_fits(unlisted, sources.parts, folder / "models" / OTHER, spec.compact)
        for name, by_cause in fits.items():
            report(f"Storing {name}")
            own = folder / "models" / name
            sums, at_fires[name] = recorder.write_model(name, by_cause, own)
            sums, at_fires[name] = np.fmax(sums, other_sums), at_fires[name] + other_at_fires
            fitted = recorder.totals.fit(sums, recorder.burning, recorder.fires, calendar.is_train)
            totals[name] = recorder.totals.of(sums, fitted, COMPACT_BITS * spec.compact)
            np.savez(own / "totals.npz", allow_pickle=False, **fitted)
            if name != STRIKES:
                _save_fits(by_cause, sources.parts, own, spec.compact)
            findings[name] = write_findings(by_cause, own) if name != STRIKES else []
        if explained:
            report("Scoring the days ahead")
            recorder.write_reasons(fits[explained], reason_labels(plan.weather))
            write_leads(recorder, fits[explained], fits[BASELINE], other_sums, folder / "models" / explained)
        if lesson:
            recorder.score_uncalibrated(fits[lesson], folder / "models" / (lesson + UNCALIBRATED))
    recorder.totals.write(folder, recorder.totals.with_sums(recorder.fires), {name: totals[name] for name in models})
    np.savez(folder / "state.npz", allow_pickle=False, **predictors.weather.state)

    best = ranked[0]
    breaks = spec.legend or legend.choose_breaks(recorder.of_cause(at_fires[best], ALL))
    # With weather, the results reach as far as it does; without, as far as the fire records.
    reached = plan.has_weather if plan.weather else sources.known_days
    static = [entry.name for entry in plan.static]
    chosen = {name: {cause: fitted.candidate for cause, fitted in fits[name].items()} for name in ranked}
    refit = write_operational_models(sources, predictors, chosen, explained, folder, stages, report)
    if refit and struck:
        write_strikes(sources, refit, struck, fits[STRIKES][sources.study.lightning_cause].whole, folder)
    summary = {
        "refit": refit,
        "explained": explained,
        "reasons": reason_labels(plan.weather),
        "models": models,
        "added": {},
        "classifiers": [name for name in models if name.split(VARIANT)[0] not in (*MODELS, STRIKES)],
        "default_model": best,
        "settings": {name: {cause: f.candidate.settings for cause, f in fits[name].items()} for name in models},
        "findings": {name: findings[name] for name in models},
        "calibration_lesson": lesson,
        "days": int(np.flatnonzero(reached)[-1]) + 1,
        "mapped_seasons": recorder.mapped,
        "scored": bool((sources.known_days & plan.has_weather & ~calendar.is_train).any()),
        "weather": sources.weather and sources.weather.summary(),
        "predictors": {
            "weather": plan.weather[: plan.gam_weather],
            "static": static[: plan.gam_static],
            "more": plan.weather[plan.gam_weather :] + static[plan.gam_static :],
        },
        "legend": breaks,
        "fire_shares": {
            cause: {name: legend.fire_shares(recorder.of_cause(at_fires[name], cause), breaks) for name in models}
            for cause in dict.fromkeys([ALL, *sources.causes])
        },
        "warnings": [
            {"cause": cause, "model": name, "warning": warning}
            for name, by_cause in fits.items()
            for cause, fitted in by_cause.items()
            for warning in fitted.warnings
        ],
    }
    return OccurrenceSummary.model_validate(summary)


def _fit_and_choose(
    trainer: Trainer, candidates: list[Candidate], choose: bool, folder: Path, report: Callable[[str], None]
) -> Fits:
    """With `choose`, each model is, for each cause, its candidate with the best out-of-fold log score."""
    fits: Fits = {}
    tried = []
    for candidate in candidates:
        name = candidate.kind if choose else candidate.name
        report(f"Fitting {candidate.name}")
        rivals = fits.setdefault(name, {})
        for cause, fitted in trainer.fit_each(dict.fromkeys(trainer.predictors.sources.causes, candidate)).items():
            if cause not in rivals or fitted.training_loss < rivals[cause].training_loss:
                rivals[cause] = fitted
            tried.append((cause, name, candidate.name, fitted.training_loss))
    table = pd.DataFrame(tried, columns=["cause", "model", "candidate", "training_log_score"])
    kept = [fits[name][cause].candidate.name == candidate for cause, name, candidate, _ in tried]
    write_table(table.assign(kept=kept), folder, "candidates")
    return fits


def _save_fits(fits: dict[str, Fitted], parts: list[str], folder: Path, compact: bool) -> None:
    for cause, fitted in fits.items():
        bulky = isinstance(fitted.candidate.model, Learner) or fitted.candidate.kind == ADAPTIVE
        if fitted.candidate.storable and not (compact and bulky):
            folder.mkdir(parents=True, exist_ok=True)
            np.savez(folder / f"fit-{parts.index(cause)}.npz", allow_pickle=False, **fitted.whole | fitted.calibration)
