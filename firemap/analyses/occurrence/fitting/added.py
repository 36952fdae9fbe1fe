"""Models from elsewhere: storing their test-season probabilities beside firemap's."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.added_file import ScoredRows, read_predictions
from firemap.analyses.occurrence.fitting.scorecard import Scorecard
from firemap.analyses.occurrence.fitting.totals import FireTotals, Totals, TotalsFit
from firemap.analyses.occurrence.naming import built_in_names, check_model_name
from firemap.errors import InputError, choose
from firemap.inputs.files import Files
from firemap.names import OTHER, TOTALS
from firemap.store.arrays import PROBABILITY, changing_arrays
from firemap.store.folder import Draft, drafting, whole_manifest
from firemap.store.results import Results
from firemap.store.summaries import AddedModel, OccurrenceSummary

# Probabilities are held within these, so that scores stay finite.
LOWEST = 1e-9
HIGHEST = 1 - 1e-7


def add_model(folder: Path, path: Path, name: str, column: str | None, replace: bool) -> None:
    def change(results: Results, draft: Draft) -> OccurrenceSummary:
        _check_name(results, name, replace)
        if not path.is_file():
            raise InputError("no such file.", file=path, remedy="Give a CSV or Parquet file of probabilities.")
        rows = _scored_rows(results)
        if not rows.is_scored.any():
            raise InputError("its test seasons have no scored rows, so no model can be added.", file=folder)
        probability, column_read = read_predictions(path, name, column, rows, results.models)
        files = Files(path.parent)
        files.find(path.name, "FILE")  # which notes its digest

        draft.copy(results.contents)
        summary = results.occurrence
        if name in summary.added:
            summary = _detach(draft.results(results.manifest), name)
        drafted = draft.results(results.manifest | {summary.key: summary.as_json()})
        return attach(drafted, name, probability, AddedModel(inputs=files.digests, column=column_read))

    _publish_change(folder, change)


def remove_model(folder: Path, name: str) -> None:
    def change(results: Results, draft: Draft) -> OccurrenceSummary:
        if not results.occurrence.added:
            raise InputError(
                "it has no added models.",
                file=folder,
                remedy="A built one goes when occurrence.models leaves it out.",
            )
        choose("added model", name, results.occurrence.added)
        draft.copy(results.contents)
        return _detach(draft.results(results.manifest), name)

    _publish_change(folder, change)


def attach(results: Results, name: str, probability: np.ndarray, origin: AddedModel) -> OccurrenceSummary:
    """Add causes x test days x cells of probabilities to the results of a draft."""
    probability = np.where(_scored_rows(results).is_scored, probability, np.float32(np.nan))
    is_certain = (probability < np.float32(LOWEST)) | (probability > np.float32(HIGHEST))
    origin = origin.model_copy(update={"clipped": origin.clipped or int(is_certain.sum())})
    probability = probability.clip(LOWEST, HIGHEST)

    with changing_arrays(results.contents / "daily.zarr") as daily:
        daily.create(name, ("cause", "date", "cell"), long_name=PROBABILITY)[:, _test_days(results)] = probability
    _write_scores(results, name, probability)
    _add_totals(results, name, probability)
    summary = results.occurrence
    return summary.model_copy(update={"models": [*results.models, name], "added": summary.added | {name: origin}})


def _check_name(results: Results, name: str, replace: bool) -> None:
    taken = list(results.models)
    if name in results.occurrence.added:
        if not replace:
            raise InputError(
                f"it already has a model named {name!r}.",
                file=results.folder,
                setting="--replace",
                remedy="Choose another name, or add --replace.",
            )
        taken.remove(name)
    check_model_name(name, [*built_in_names(), *taken])


def _publish_change(folder: Path, change: Callable[[Results, Draft], OccurrenceSummary]) -> None:
    whole_manifest(folder)  # so that no draft is begun in a folder without results
    with drafting(folder) as draft:
        results = Results(folder, whole_manifest(folder))
        summary = change(results, draft)
        draft.publish(results.manifest | {summary.key: summary.as_json()})


def _write_scores(results: Results, name: str, probability: np.ndarray) -> None:
    test_days = _test_days(results)
    scorecard = Scorecard(_zone_of_cells(results))
    for part, cause in enumerate(results.causes):
        counts = results.part("daily/fires", (part, test_days))
        for season in results.test_seasons:
            days = results.season[test_days] == season
            scorecard.add_season(cause, season, counts[days], probability[part, days])
        scorecard.close_cause(cause)
    scorecard.write(results.contents / "models" / name)


def _add_totals(results: Results, name: str, probability: np.ndarray) -> None:
    """With no predictions for the training seasons, it borrows the default model's step from cells to fires."""
    totals = _totals(results)
    zone_sums = totals.blank()
    for part, maps in enumerate(probability):
        zone_sums[part, _test_days(results)] = totals.by_zone(maps)
    default_model = results.occurrence.default_model
    fit = TotalsFit.from_arrays(results.totals_fit(default_model))
    by_model = _stored_totals(results)
    expected = totals.expected(zone_sums, fit.fires_per_cell)
    if OTHER in results.parts:
        without_region = slice(-len(results.zones), None)
        of_unlisted = by_model[default_model].expected[totals.place_of(OTHER), :, without_region]
        expected[results.parts.index(OTHER)] = of_unlisted
    by_model[name] = totals.with_ranges(expected, fit)
    _write_totals(results, totals, by_model)


def _write_totals(results: Results, totals: Totals, by_model: dict[str, FireTotals]) -> None:
    totals.write(results.contents, results.array("totals/observed"), by_model, results.study["occurrence"]["compact"])


def _detach(results: Results, name: str) -> OccurrenceSummary:
    check_model_name(name, ())  # it comes from a manifest, and is about to name a folder to delete
    by_model = _stored_totals(results)
    del by_model[name]
    _write_totals(results, _totals(results), by_model)
    shutil.rmtree(results.contents / "models" / name)
    with changing_arrays(results.contents / "daily.zarr") as daily:
        del daily.group[name]
    added = {other: origin for other, origin in results.occurrence.added.items() if other != name}
    return results.occurrence.model_copy(update={"models": list(by_model), "added": added})


def _test_days(results: Results) -> slice:
    first = results.whole_span(results.test_seasons[0])
    last = results.whole_span(results.test_seasons[-1])
    return slice(first.start, last.stop)


def _scored_rows(results: Results) -> ScoredRows:
    days = _test_days(results)
    is_known = ~np.isnan(results.part("daily/fires", (slice(None), days)))
    return ScoredRows(results.causes, results.dates[days], is_known & results.array("daily/has_weather")[days, None])


def _zone_of_cells(results: Results) -> np.ndarray:
    return pd.Index(results.zones).get_indexer(results.table("cells")["zone"])


def _totals(results: Results) -> Totals:
    covered = results.table("cells")["covered"].to_numpy()
    return Totals(results.zones, _zone_of_cells(results), covered, results.parts, results.dates)


def _stored_totals(results: Results) -> dict[str, FireTotals]:
    stored = {quantity: results.array(f"totals/{quantity}") for quantity in TOTALS}
    by_model = {}
    for number, name in enumerate(results.models):
        by_model[name] = FireTotals(**{quantity: values[number] for quantity, values in stored.items()})
    return by_model
