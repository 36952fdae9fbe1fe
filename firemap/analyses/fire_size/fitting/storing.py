"""Fitting and storing the models of fire size."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.distribution import Distribution
from firemap.analyses.fire_size.distribution_files import write_distribution, write_surprises
from firemap.analyses.fire_size.fitting import classic
from firemap.analyses.fire_size.fitting.fires import FOLDS, SizedFires
from firemap.analyses.fire_size.level import Level, Surprises
from firemap.analyses.fire_size.models import continuation_ratio, fallback
from firemap.analyses.fire_size.settings import FireSize
from firemap.analyses.fire_size.summary import AT_ASSESSMENT, BEFORE_FIRE, HISTORICAL, QUANTILES, FireSizeSummary
from firemap.analyses.fire_size.variables import INITIAL_SIZE, as_values
from firemap.errors import InputError
from firemap.store.arrays import keep_bits
from firemap.store.tables import write_table

ZEROS_MEANING_SMALL = 0.2  # when this share of the sizes is 0, the records already part small from large
FEWEST_FIRES_EACH_SIDE = 10
COMPACT_BITS = 7
COMPACTED_TABLES = ("fitted", "chances", "distributions", "variables")


def build_fire_size(
    fires: SizedFires, settings: FireSize, seed: int, compact: bool, contents: Path, report: Callable[[str], None]
) -> FireSizeSummary:
    folder = contents / FireSizeSummary.key
    folder.mkdir()
    report("Fitting the burned-area regressions and forests")
    large_ha = _dividing_size(fires, settings)
    classic_tables = classic.fit_classic_models(fires, large_ha, seed)

    predictions = {HISTORICAL: _historical_predictions(fires, settings.thresholds)}
    tunings = {}
    dates = fires.dates
    for name, variables in _variables_by_distribution(fires).items():
        report(f"Fitting the distribution of sizes: {name.replace('_', ' ')}")
        model, tunings[name] = continuation_ratio.fit(
            variables[fires.is_training],
            fires.hectares[fires.is_training],
            _training_folds(fires),
            settings.thresholds,
            with_trees=name != BEFORE_FIRE,  # the map applies that one to every cell and day, and trees are too slow
            seed=seed,
            dates=None if dates is None else dates[fires.is_training],
        )
        write_distribution(model, folder, name)
        shifts = None
        if dates is not None:
            surprises = Surprises.of_fires(dates, fires.hectares, model.thresholds, model.logits(as_values(variables)))
            write_surprises(surprises, folder, name)
            shifts = Level(surprises).shifts(dates[~fires.is_training])
        exceedance = model.exceedance(as_values(variables[~fires.is_training]), shifts=shifts)
        predictions[name] = _model_predictions(model, exceedance, settings.thresholds)

    tables = {
        **vars(classic_tables),
        "distributions": _prediction_table(predictions, settings.thresholds),
        "fires": fires.records.drop(columns=["fold", "season"], errors="ignore"),
        "variables": fires.at_assessment[classic.variable_names(fires)].drop(columns="month", errors="ignore"),
        "places": fires.places,
    }
    for name, table in tables.items():
        if compact and name in COMPACTED_TABLES:
            table = table.apply(_compacted)
        write_table(table, folder, name)
    return FireSizeSummary(
        large=large_ha, thresholds=settings.thresholds, distributions=tunings, follows_level=dates is not None
    )


def _dividing_size(fires: SizedFires, settings: FireSize) -> float:
    """The hectares above which the logistic models call a fire large."""
    hectares = fires.hectares[fires.is_training]
    if settings.large is not None:
        candidates = [settings.large]
    else:
        candidates = [settings.thresholds[0], float(np.median(hectares))]
        if (hectares == 0).mean() >= ZEROS_MEANING_SMALL:
            candidates.insert(0, 0.0)
    for size in candidates:
        fires_over = int((hectares > size).sum())
        if min(fires_over, len(hectares) - fires_over) >= FEWEST_FIRES_EACH_SIDE:
            return size
    raise InputError(
        f"{fires_over:,} of the {len(hectares):,} training fires are over {size:g} ha, and it takes "
        f"{FEWEST_FIRES_EACH_SIDE} on each side to tell large from small.",
        setting="burned_area.large",
        remedy="Check the size column, or set burned_area.large.",
    )


def _variables_by_distribution(fires: SizedFires) -> dict[str, pd.DataFrame]:
    """Of the distributions that these fires have any variables for."""
    candidates = {BEFORE_FIRE: fires.before_fire, INITIAL_SIZE: fires.at_assessment.filter([INITIAL_SIZE])}
    if fires.read_at_fire:
        # A study's finer account of place and date makes the classic models' categories needless.
        needless = [] if fires.places.empty else ["X", "Y", "month"]
        candidates[AT_ASSESSMENT] = fires.at_assessment.drop(columns=needless, errors="ignore")
    return {name: variables for name, variables in candidates.items() if not variables.columns.empty}


def _training_folds(fires: SizedFires) -> np.ndarray:
    fold = fires.records["fold"].to_numpy()[fires.is_training]
    return fold if len(set(fold)) > 1 else np.arange(len(fold)) % FOLDS


def _historical_predictions(fires: SizedFires, scored_sizes: list[float]) -> np.ndarray:
    hectares = fires.hectares[fires.is_training]
    chances = fallback.historical_chances(hectares, scored_sizes)
    test_fires = (~fires.is_training).sum()
    return np.tile([*chances, *np.quantile(hectares, QUANTILES)], (test_fires, 1))


def _model_predictions(model: Distribution, exceedance: np.ndarray, scored_sizes: list[float]) -> np.ndarray:
    chances = exceedance[np.searchsorted(model.thresholds, scored_sizes)]
    return np.vstack([chances, model.quantiles(exceedance, QUANTILES)]).T


def _prediction_table(predictions: dict[str, np.ndarray], scored_sizes: list[float]) -> pd.DataFrame:
    """Each model has a row for each test fire: its chances of passing the sizes, and then its quantiles."""
    columns = [f"over_{size:g}" for size in scored_sizes] + [f"quantile_{share:g}" for share in QUANTILES]
    parts = []
    for model, rows in predictions.items():
        parts.append(pd.DataFrame(rows, columns=columns, dtype=np.float32).assign(model=model))
    return pd.concat(parts, ignore_index=True)


def _compacted(column: pd.Series) -> pd.Series | np.ndarray:
    return keep_bits(column, COMPACT_BITS) if column.dtype.kind == "f" else column
