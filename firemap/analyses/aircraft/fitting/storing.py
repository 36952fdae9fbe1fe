"""Fitting each type's models, and storing their maps and scores."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from firemap.analyses.aircraft.fitting import predictors
from firemap.analyses.aircraft.fitting.maps import write_conditional
from firemap.analyses.aircraft.fitting.targets import AircraftTargets
from firemap.analyses.aircraft.models import conditional
from firemap.analyses.aircraft.models.base_rate import Rows, base_rates
from firemap.analyses.aircraft.results import replay
from firemap.analyses.aircraft.results.stored import CONDITIONAL, FOLDER, Targets
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.scorecard import Scorecard
from firemap.analyses.occurrence.models.dataset import FOLDS
from firemap.analyses.occurrence.settings import Occurrence
from firemap.sources.drawing import service_areas
from firemap.sources.reading import Sources
from firemap.store.arrays import changing_arrays
from firemap.store.folder import Draft
from firemap.store.results import Results
from firemap.store.stages import Arrays, Stages, load
from firemap.store.tables import write_document, write_table

Report = Callable[[str], None]


def build_aircraft(
    sources: Sources,
    fields: Predictors,
    flown: AircraftTargets,
    draft: Draft,
    manifest: dict[str, Any],
    stages: Stages,
    report: Report,
) -> dict[str, Any]:
    """Write the analysis, and return its part of the manifest."""
    spec, calendar, grid = sources.study.settings(Aircraft), sources.calendar, sources.land.grid
    (folder := draft.contents / FOLDER).mkdir()
    bases, base_km = flown.bases, None
    if len(bases):
        xy = np.column_stack(grid.to_metres(bases["lon"].to_numpy(), bases["lat"].to_numpy()))
        bases, base_km = bases.assign(x=xy[:, 0], y=xy[:, 1]), cdist(np.c_[grid.x, grid.y], xy).min(axis=1) / 1000
        write_document(service_areas(sources, xy), folder, "areas")
    write_table(bases, folder, "bases")
    write_table(pd.DataFrame({"x": grid.x, "y": grid.y}), folder, "centres")

    report("Gathering the predictors of aircraft use")
    fires = sources.fires[["day", "cell"]].assign(part=pd.Index(sources.parts).get_indexer(sources.fires["cause"]))
    changing = _at_fires(fields, fires, spec.leads)
    by_cause = {name: own[:, None] for name, own in predictors.of_causes(sources.parts).items()}
    fixed = predictors.of_places(sources, spec, base_km) | by_cause
    summary: dict[str, Any] = {"types": {}}
    fits, tables = [], []
    for number, (name, target) in enumerate(flown.targets.items()):
        report(f"Fitting {spec.fits} lasso models and the trees for {name} targets")
        usable = (flown.known[name] & fields.plan.has_weather)[fires["day"]]
        own = fires.assign(flown=target, block=fields.plan.blocks[fires["day"]], train=calendar.is_train[fires["day"]])
        seed = [sources.study.seed, zlib.crc32(name.encode())]
        inputs = [
            {key: column.to_numpy() for key, column in own.items()},
            usable,
            changing,
            fixed,
            grid.mask,
            spec.fits,
        ]
        compute = partial(_fit, sources, own[usable], {key: v[usable] for key, v in changing.items()}, fixed, seed)
        fit = load(stages.run("aircraft", [*inputs, seed], compute))
        scored = own[usable & ~own["train"]][["day", "cell", "part", "flown"]]
        tables.append(_tables(name, fit, scored))
        losses = dict(zip(CONDITIONAL, fit.pop("losses").tolist(), strict=True))
        best = min(CONDITIONAL, key=losses.__getitem__)
        summary["types"][name] = {
            "default": best,
            "training_log_score": losses,
            "per_fire": min(float(fit.pop("per_fire")), 1),
            "fleet": flown.fleets[name],
        }
        np.savez_compressed(folder / f"fit-{number}.npz", allow_pickle=False, **fit)
        fits.append(fit)
    for key in tables[0]:
        write_table(pd.concat([own[key] for own in tables], ignore_index=True), folder, key)
    targets = [sources.fires[own].assign(aircraft=name) for name, own in flown.targets.items()]
    write_table(pd.concat(targets)[["aircraft", "date", "cell", "lat", "lon", "cause", "size_ha"]], folder, "targets")
    write_table(pd.DataFrame({str(n): own for n, own in enumerate(flown.known.values())}), folder, "known")

    report("Mapping and scoring the aircraft targets")
    with changing_arrays(draft.contents / "daily.zarr", sources.study.settings(Occurrence).compact) as daily:
        write_conditional(fields, fits, calendar.test, daily)
    _score(results := draft.results(manifest | {FOLDER: summary}), sources)
    if len(bases):
        report("Replaying the test seasons' basing")
        write_table(replay.replay(results), folder, "replay")
    return summary


def _at_fires(fields: Predictors, fires: pd.DataFrame, leads: bool) -> Arrays:
    calendar, found = fields.sources.calendar, dict[str, np.ndarray]()
    for season in calendar.used:
        here = calendar.season[fires["day"]] == season
        day, cell = calendar.day_of_season[fires["day"][here]], fires["cell"].to_numpy()[here]
        for name, field in predictors.of_season(fields.weather, season, leads):
            found.setdefault(name, np.empty(len(fires), np.float32))[here] = field[day, cell * (field.shape[1] > 1)]
    return found


def _fit(sources: Sources, fires: pd.DataFrame, changing: Arrays, fixed: Arrays, seed: list[int]) -> Arrays:
    train, part, cell = (fires[name].to_numpy() for name in ("train", "part", "cell"))
    keys = ["day", "cell", "part"]
    first = train & ~fires.duplicated(keys).to_numpy()
    flown = fires.groupby(keys)["flown"].transform("any").to_numpy()[first]
    block = np.where(train, np.searchsorted(np.unique(fires["block"][train]), fires["block"]), -1)
    shape = len(sources.parts), len(sources.land.grid)
    rates = base_rates(Rows(block[first], part[first], cell[first], flown), sources.land.grid, shape[0])
    steady = {name: own[-1] for name, own in rates.items()} | {n: np.broadcast_to(v, shape) for n, v in fixed.items()}
    columns = {name: own[part, cell] for name, own in steady.items()} | changing
    columns |= {name: own[block, part, cell] for name, own in rates.items()}
    names = [name for name, own in columns.items() if name in rates or pd.Series(own[first]).nunique() > 1]
    table = np.array([columns[name] for name in names], np.float32)
    curved = np.array([name.startswith(predictors.CURVED) for name in names])
    arrays, ensemble, losses = conditional.fit(
        table[:, first], curved, flown, block[first] % FOLDS, sources.study.settings(Aircraft).fits, seed
    )
    chances, labels = conditional.predict(arrays, table), np.array([name.lstrip(predictors.CURVED) for name in names])
    terms = np.r_[labels, *(np.char.add(labels[curved], f", {power}") for power in ("squared", "square root"))]
    return arrays | {
        "fixed": np.array([steady[name] for name in names if name in steady], np.float32),
        "changing": np.array([at for at, name in enumerate(changing) if name in names]),
        "losses": np.array([losses[model] for model in CONDITIONAL]),
        # A row is a target if any of its fires is, so a single fire's chance is a little lower.
        "per_fire": np.array(fires["flown"][train].sum() / chances["boosted"][train].sum(dtype=float)),
        "terms": terms,
        "importance": np.array([ensemble.mean_rank, ensemble.drop_rate, ensemble.standardised.mean(axis=0)]),
        "at_test_fires": np.array([chances[model][~train] for model in CONDITIONAL]),
    }


def _tables(name: str, fit: Arrays, scored: pd.DataFrame) -> dict[str, pd.DataFrame]:
    importance = pd.DataFrame({"aircraft": name, "term": fit.pop("terms")})
    importance[["mean_rank", "drop_rate", "standardised"]] = fit.pop("importance").T
    return {
        "importance": importance.assign(coefficient=fit["coefficients"][1:]).sort_values("mean_rank"),
        "fires": scored.assign(aircraft=name, **dict(zip(CONDITIONAL, fit.pop("at_test_fires"), strict=True))),
    }


def _score(results: Results, sources: Sources) -> None:
    targets = Targets(results)
    for model in targets.models:
        scorecard = Scorecard(sources.land.zone)
        for name in targets.causes:
            for season in results.test_seasons:
                days = results.whole_span(season)
                counts = np.nan_to_num(targets.counts(name, days), nan=-1)
                scorecard.add_season(name, season, counts, targets.probability(model, name, days))
            scorecard.close_cause(name)
        scorecard.write(results.contents / FOLDER / "models" / model)
