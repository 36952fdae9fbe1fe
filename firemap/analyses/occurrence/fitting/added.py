"""Models from elsewhere: storing their test-season probabilities beside firemap's own."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.added_file import read_predictions
from firemap.analyses.occurrence.fitting.fitted import PROBABILITY_LIMITS
from firemap.analyses.occurrence.fitting.scorecard import Scorecard
from firemap.analyses.occurrence.fitting.totals import Totals
from firemap.analyses.occurrence.naming import MODEL_LABELS, check_model_name
from firemap.errors import InputError, choose
from firemap.inputs.files import Files
from firemap.names import ALL, OTHER, TOTALS, VARIANT
from firemap.seasons import Calendar
from firemap.store.arrays import PROBABILITY, changing_arrays
from firemap.store.folder import Draft, drafting, whole_manifest
from firemap.store.results import Results
from firemap.store.summaries import AddedModel, OccurrenceSummary
from firemap.study import Study

LIMITS = (PROBABILITY_LIMITS[0], 1 - 1e-7)


def add_model(folder: Path, path: Path, name: str, column: str | None, replace: bool) -> None:
    def change(results: Results, draft: Draft) -> OccurrenceSummary:
        summary = results.occurrence
        if name in summary.added and not replace:
            raise InputError(f"{folder}: it already has a model named {name!r}. Choose another name, or add --replace.")
        check_model_name(
            name,
            [
                *MODEL_LABELS,
                *MODEL_LABELS.values(),
                *(m for m in results.models if m != name or m not in summary.added),
            ],
        )
        if not path.is_file():
            raise InputError(f"{path}: no such file. Give a CSV or Parquet file of probabilities.")
        needed = scored_rows(results)
        if not needed.any():
            raise InputError(f"{folder}: its test seasons have no scored rows, so no model can be added.")
        probability, used = read_predictions(
            path, name, column, results.causes, results.dates[held_out_days(results)], needed, results.models
        )
        files = Files(path.parent)
        files.find(path.name, "FILE")
        draft.copy(results.contents)
        if name in summary.added:
            summary = _detach(draft.results(results.manifest), name)
        drafted = draft.results(results.manifest | {summary.key: summary.as_json()})
        return attach(drafted, name, probability, AddedModel(inputs=files.digests, column=used))

    _publish_change(folder, change)


def remove_model(folder: Path, name: str) -> None:
    def change(results: Results, draft: Draft) -> OccurrenceSummary:
        if not (added := results.occurrence.added):
            raise InputError(
                f"{folder}: it has no added models. A built one goes when occurrence.models leaves it out."
            )
        choose("added model", name, added)
        draft.copy(results.contents)
        return _detach(draft.results(results.manifest), name)

    _publish_change(folder, change)


def _publish_change(folder: Path, change: Callable[[Results, Draft], OccurrenceSummary]) -> None:
    whole_manifest(folder)
    with drafting(folder) as draft:
        results = Results(folder, whole_manifest(folder))
        summary = change(results, draft)
        draft.publish(results.manifest | {summary.key: summary.as_json()})


def held_out_days(results: Results) -> slice:
    return slice(results.whole_span(results.test_seasons[0]).start, results.whole_span(results.test_seasons[-1]).stop)


def scored_rows(results: Results) -> np.ndarray:
    """Causes x test days x cells."""
    days = held_out_days(results)
    return ~np.isnan(results.part("daily/fires", (slice(None), days))) & results.array("daily/has_weather")[days, None]


def attach(results: Results, name: str, probability: np.ndarray, origin: AddedModel) -> OccurrenceSummary:
    """Add causes x test days x cells of probabilities to the results of a draft."""
    summary, tested, totals = results.occurrence, held_out_days(results), _totals(results)
    probability = np.where(scored_rows(results), probability, np.float32(np.nan))
    certain = int(((probability < np.float32(LIMITS[0])) | (probability > np.float32(LIMITS[1]))).sum())
    origin = origin.model_copy(update={"clipped": origin.clipped or certain})
    probability = probability.clip(*LIMITS)

    with changing_arrays(results.contents / "daily.zarr") as daily:
        daily.create(name, ("cause", "date", "cell"), long_name=PROBABILITY)[:, tested] = probability
    scorecard, sums = Scorecard(_zone_numbers(results)), totals.blank()
    for part, cause in enumerate(results.causes):
        counts = results.part("daily/fires", (part, tested))
        for season in results.test_seasons:
            days = results.season[tested] == season
            scorecard.add_season(cause, season, counts[days], probability[part, days])
        scorecard.close_cause(cause)
        sums[part, tested] = totals.by_zone(probability[part])
    scorecard.write(results.contents / "models" / name)

    # With no training predictions of its own, it borrows the default model's step from cells to fires.
    fitted, by_model = results.totals_fit(summary.default_model), _stored_totals(results)
    expected = totals.expected(fitted["fires_per_cell"], sums)
    if OTHER in results.parts:
        expected[-1] = by_model[summary.default_model][0, -1, :, -len(results.zones) :]
    by_model[name] = totals.with_ranges(expected, fitted)
    totals.write(results.contents, results.array("totals/observed"), by_model)
    changes = {"models": [*results.models, name], "added": summary.added | {name: origin}}
    return summary.model_copy(update=changes)


def _detach(results: Results, name: str) -> OccurrenceSummary:
    summary, by_model = results.occurrence, _stored_totals(results)
    check_model_name(name, ())
    del by_model[name]
    _totals(results).write(results.contents, results.array("totals/observed"), by_model)
    shutil.rmtree(results.contents / "models" / name)
    with changing_arrays(results.contents / "daily.zarr") as daily:
        del daily.group[name]
    added = {other: origin for other, origin in summary.added.items() if other != name}
    return summary.model_copy(update={"models": list(by_model), "added": added})


def carried_over(
    old: Results,
    dates: np.ndarray,
    needed: np.ndarray,
    causes: dict[str, list[str]],
    same_cells: bool,
    taken: list[str],
) -> dict[str, tuple[np.ndarray, AddedModel]]:
    """Each added model's probabilities on a rebuild's test `dates`, and its origin. `needed` is dates x cells."""
    if not old.has_daily_maps:
        return {}
    kept = {}
    for name, origin in old.occurrence.from_elsewhere.items():
        if origin.classifier and name.split(VARIANT)[0] in (other.split(VARIANT)[0] for other in taken):
            continue  # it has been passed again
        calendar = Calendar(Study.model_validate(old.study).period)
        tested = np.flatnonzero(~calendar.is_train)
        stored = old.part(f"daily/{name}", (slice(None), slice(tested[0], tested[-1] + 1)))
        day = pd.Index(calendar.dates[tested]).get_indexer(dates)
        if name.casefold() in map(str.casefold, taken):
            problem = "the study now has a model of that name"
        elif not needed.any():
            problem = "the study now has no scored rows"
        elif not same_cells:
            problem = "the cells have changed"
        elif _definitions(causes) - _definitions(old.study["fires"]["causes"]):
            problem = "the causes have changed"
        else:
            probability = np.where(
                day[:, None] >= 0, stored[[old.causes.index(cause) for cause in causes or [ALL]]][:, day], np.nan
            )
            if not (lacking := np.count_nonzero(np.isnan(probability) & needed)):
                kept[name] = probability, origin
                continue
            problem = f"it has no probability for {lacking:,} of the rows that are now scored"
        if name not in old.occurrence.added:
            raise InputError(
                f"{old.folder}: the predictions of the classifier {name!r} would be lost, because {problem}. Pass it "
                "again in `classifiers`, or build into another folder."
            )
        raise InputError(
            f"the added model {name!r} would be lost, because {problem}.",
            file=old.folder,
            setting="--out",
            remedy=f"Build into another folder, or first run: firemap remove-model {old.folder} --name '{name}'",
        )
    return kept


def _definitions(causes: dict[str, list[str]]) -> set[tuple[str, frozenset[str]]]:
    return {(name, frozenset(values)) for name, values in (causes or {ALL: []}).items()}


def _zone_numbers(results: Results) -> np.ndarray:
    return pd.Index(results.zones).get_indexer(results.table("cells")["zone"])


def _totals(results: Results) -> Totals:
    covered = results.table("cells")["covered"].to_numpy()
    return Totals(results.zones, _zone_numbers(results), covered, results.parts, results.dates)


def _stored_totals(results: Results) -> dict[str, np.ndarray]:
    stacked = np.stack([results.array(f"totals/{name}") for name in TOTALS], axis=1)
    return dict(zip(results.models, stacked, strict=True))
