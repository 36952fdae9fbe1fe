"""Building the aircraft analysis: each type's models, and their tables, maps and scores."""

import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from firemap.analyses.aircraft.fitting import predictors
from firemap.analyses.aircraft.fitting.maps import write_conditional
from firemap.analyses.aircraft.fitting.predictors import Predictor
from firemap.analyses.aircraft.fitting.targets import AircraftTargets, TypeTargets
from firemap.analyses.aircraft.fitting.training import ROW_KEYS, Trained, train
from firemap.analyses.aircraft.results.replay import replay
from firemap.analyses.aircraft.results.stored import CONDITIONAL, FOLDER, TARGET_COLUMNS, fit_name
from firemap.analyses.aircraft.results.targets import TargetResults
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.aircraft.summary import AircraftSummary, TypeSummary
from firemap.analyses.contexts import BuildContext
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.scorecard import Scorecard
from firemap.analyses.occurrence.settings import Occurrence
from firemap.sources.drawing import service_areas
from firemap.sources.reading import Sources
from firemap.store.arrays import changing_arrays
from firemap.store.results import Results
from firemap.store.stages import load
from firemap.store.tables import write_document, write_table

UNKNOWN_COUNT = -1  # as a scorecard takes it


def build_aircraft(context: BuildContext, daily_predictors: Predictors, targets: AircraftTargets) -> AircraftSummary:
    sources = context.sources
    settings = sources.study.settings(Aircraft)
    folder = context.contents / FOLDER
    folder.mkdir()
    base_km = _write_bases(sources, targets.bases, folder)
    _write_targets(sources, targets, folder)

    context.report("Gathering the predictors of aircraft use")
    fixed = [*predictors.of_places(sources, settings, base_km), *predictors.of_causes(sources.parts)]
    changing = predictors.at_fires(daily_predictors.weather, sources.fires, settings.leads)

    operational = context.results().occurrence.refit
    last_season = operational.seasons[1] if operational else sources.calendar.train[-1]
    is_refitted = last_season > sources.calendar.train[-1]

    summaries = {}
    fits = []
    importance = []
    test_fires = []
    for number, (name, of_type) in enumerate(targets.types.items()):
        context.report(f"Fitting {settings.fits} lasso models and the trees for {name} targets")
        fires = _fire_table(sources, daily_predictors, of_type)
        trained = _train_or_load(context, name, fires, fixed, changing)
        _write_fit(trained, folder, fit_name(number, is_operational=False))
        if is_refitted:
            context.report(f"Fitting the models of {name} targets again for forecasts, to {last_season}")
            refitted = _train_or_load(context, name, _training_to(last_season, fires, sources), fixed, changing)
            _write_fit(refitted, folder, fit_name(number, is_operational=True))
        summaries[name] = _summarise(trained, of_type)
        fits.append(trained.fit)
        importance.append(_importance_table(name, trained))
        test_fires.append(_test_fire_table(name, trained, fires))
    write_table(pd.concat(importance, ignore_index=True), folder, "importance")
    write_table(pd.concat(test_fires, ignore_index=True), folder, "fires")

    context.report("Mapping and scoring the aircraft targets")
    with changing_arrays(context.contents / "daily.zarr", sources.study.settings(Occurrence).compact) as daily:
        write_conditional(daily_predictors, fits, sources.calendar.test, daily)
    summary = AircraftSummary(types=summaries, is_refitted=is_refitted)
    results = context.results(summary)
    _write_scores(results, sources)

    if len(targets.bases):
        context.report("Replaying the test seasons' basing")
        write_table(replay(results), folder, "replay")
    return summary


def _write_bases(sources: Sources, bases: pd.DataFrame, folder: Path) -> np.ndarray | None:
    """Returns each cell's distance to the nearest base, in km, if there are any."""
    grid = sources.land.grid
    write_table(pd.DataFrame({"x": grid.x, "y": grid.y}), folder, "centres")
    if bases.empty:
        write_table(bases, folder, "bases")
        return None
    x, y = grid.to_metres(bases["lon"].to_numpy(), bases["lat"].to_numpy())
    write_table(bases.assign(x=x, y=y), folder, "bases")
    base_xy = np.column_stack([x, y])
    write_document(service_areas(sources, base_xy), folder, "areas")
    return cdist(np.column_stack([grid.x, grid.y]), base_xy).min(axis=1) / 1000


def _write_targets(sources: Sources, targets: AircraftTargets, folder: Path) -> None:
    fires = [sources.fires[of_type.is_target].assign(aircraft=name) for name, of_type in targets.types.items()]
    write_table(pd.concat(fires)[TARGET_COLUMNS], folder, "targets")
    known_days = {str(number): of_type.is_known for number, of_type in enumerate(targets.types.values())}
    write_table(pd.DataFrame(known_days), folder, "known")


def _fire_table(sources: Sources, daily_predictors: Predictors, targets: TypeTargets) -> pd.DataFrame:
    """Every fire of the study, with what training must know of it."""
    plan = daily_predictors.plan
    day = sources.fires["day"]
    return sources.fires[["day", "cell"]].assign(
        part=pd.Index(sources.parts).get_indexer(sources.fires["cause"]),
        block=plan.blocks[day],
        is_target=targets.is_target,
        is_training=sources.calendar.is_train[day],
        is_usable=(targets.is_known & plan.has_weather)[day],
    )


def _training_to(last_season: int, fires: pd.DataFrame, sources: Sources) -> pd.DataFrame:
    """The same table, in which the test seasons to that one are for training too. Each is a block of its own."""
    season = sources.calendar.season[fires["day"]]
    further_block = fires["block"].max() + season - sources.calendar.train[-1]
    block = fires["block"].where(fires["is_training"], further_block)
    return fires.assign(is_training=season <= last_season, block=block)


def _write_fit(trained: Trained, folder: Path, name: str) -> None:
    np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **trained.fit.as_arrays())


def _train_or_load(
    context: BuildContext, name: str, fires: pd.DataFrame, fixed: list[Predictor], changing: list[Predictor]
) -> Trained:
    sources = context.sources
    seed = [sources.study.seed, zlib.crc32(name.encode())]

    def compute() -> dict[str, np.ndarray]:
        is_usable = fires["is_usable"].to_numpy()
        at_usable_fires = [predictor._replace(values=predictor.values[is_usable]) for predictor in changing]
        return train(sources, fires[is_usable], fixed, at_usable_fires, seed).as_arrays()

    inputs = [fires, fixed, changing, sources.land.grid.mask, sources.study.settings(Aircraft).fits, seed]
    return Trained.from_arrays(load(context.stages.run("aircraft", inputs, compute)))


def _summarise(trained: Trained, targets: TypeTargets) -> TypeSummary:
    return TypeSummary(
        default=min(CONDITIONAL, key=lambda model: trained.log_scores[model]),
        training_log_score=trained.log_scores,
        per_fire=trained.per_fire,
        fleet=targets.fleet,
    )


def _importance_table(name: str, trained: Trained) -> pd.DataFrame:
    columns = {
        "aircraft": name,
        "term": trained.term_names,
        "mean_rank": trained.mean_rank,
        "drop_rate": trained.drop_rate,
        "standardised": trained.standardised,
        "coefficient": trained.fit.models.coefficients[1:],
    }
    return pd.DataFrame(columns).sort_values("mean_rank")


def _test_fire_table(name: str, trained: Trained, fires: pd.DataFrame) -> pd.DataFrame:
    tested = fires[fires["is_usable"] & ~fires["is_training"]]
    return tested[ROW_KEYS].assign(flown=tested["is_target"], aircraft=name, **trained.at_test_fires)


def _write_scores(results: Results, sources: Sources) -> None:
    """Score the targets on all cell-days, as fires are scored."""
    targets = TargetResults(results)
    for model in targets.models:
        scorecard = Scorecard(sources.land.zone)
        for aircraft in targets.causes:
            for season in results.test_seasons:
                days = results.whole_span(season)
                counts = np.nan_to_num(targets.counts(aircraft, days), nan=UNKNOWN_COUNT)
                scorecard.add_season(aircraft, season, counts, targets.probability(model, aircraft, days))
            scorecard.close_cause(aircraft)
        scorecard.write(results.contents / FOLDER / "models" / model)
