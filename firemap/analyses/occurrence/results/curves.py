"""How well each model ranks cell-days, and whether its probabilities come true."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.scores import ALPHA, BETA, score_table
from firemap.analyses.occurrence.results.summaries import ScoreBins, Selection, summary
from firemap.errors import InputError
from firemap.names import UNCALIBRATED

BINS_A_BAND = 37  # about a quarter of a power of ten
FEWEST_EXPECTED = 10  # fires in a group of the reliability diagram
FEWEST_EXPECTED_AT_TOP = FEWEST_EXPECTED / 2
MURPHY_THRESHOLDS = np.geomspace(1e-5, 0.5, 95)

Curve = dict[str, np.ndarray]  # columns of a table


def _by_model(selection: Selection, models: Sequence[str] | None, curve: Callable[[ScoreBins], Curve]) -> pd.DataFrame:
    tables = []
    for model in models or selection.results.models:
        columns = curve(summary(selection, model))
        tables.append(pd.DataFrame({"cause": selection.cause, "model": model, **columns}))
    return pd.concat(tables, ignore_index=True)


def ranking(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """What flagging every cell-day at or above a threshold gives: the precision-recall, ROC and capture curves."""
    return _by_model(selection, models, _ranking_curve)


def _ranking_curve(bins: ScoreBins) -> Curve:
    counts = bins.ranked(bins.rows)
    caught = np.cumsum(counts.fires)
    false_alarms = counts.quiet_above + counts.quiet_tied
    flagged = caught + false_alarms
    return {
        "threshold": bins.probability[bins.fire][::-1],
        "fires_caught": caught / max(counts.fires.sum(), 1),
        "precision": caught / flagged,
        "false_alarm_rate": false_alarms / max(bins.rows[~bins.fire].sum(), 1),
        "cell_days_flagged": flagged / bins.rows.sum(),
    }


def reliability(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """Groups of cell-days with like forecasts: their mean forecast, and the share that had fire."""
    return _by_model(selection, models, _reliability_curve)


def _reliability_curve(bins: ScoreBins) -> Curve:
    _, band = np.unique(bins.level // BINS_A_BAND, return_inverse=True)
    rows_by_band = np.bincount(band, bins.rows)
    expected_by_band = np.bincount(band, bins.rows * bins.probability)
    fires_by_band = np.bincount(band, np.where(bins.fire, bins.rows, 0))

    starts = _group_starts(expected_by_band)
    rows = np.add.reduceat(rows_by_band, starts)
    expected = np.add.reduceat(expected_by_band, starts)
    fires = np.add.reduceat(fires_by_band, starts)
    return {
        "predicted": expected / rows,
        "observed": fires / rows,
        "rows": rows.astype(int),
        "fires": fires.astype(int),
    }


def _group_starts(expected_by_band: np.ndarray) -> list[int]:
    """Bands are merged upwards by what they expect, never by what happened, until each group can be judged.

    >>> _group_starts(np.array([4.0, 7.0, 12.0, 3.0]))
    [0, 2]
    """
    starts = [0]
    expected_in_group = 0.0
    for next_band, expected in enumerate(expected_by_band[:-1], start=1):
        expected_in_group += expected
        expected_above = expected_by_band[next_band:].sum()
        if expected_in_group >= FEWEST_EXPECTED and expected_above >= FEWEST_EXPECTED_AT_TOP:
            starts.append(next_band)
            expected_in_group = 0.0
    return starts


def murphy(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """The mean cost of acting above a threshold θ, when a false alarm costs θ and a missed fire 1 - θ.

    This is the Murphy diagram of Ehm, Gneiting, Jordan and Krüger (2016).
    """
    return _by_model(selection, models, _murphy_curve)


def _murphy_curve(bins: ScoreBins) -> Curve:
    is_flagged = bins.probability > MURPHY_THRESHOLDS[:, None]  # thresholds x bins
    false_alarms = is_flagged @ np.where(bins.fire, 0, bins.rows)
    missed_fires = ~is_flagged @ np.where(bins.fire, bins.rows, 0)
    cost = MURPHY_THRESHOLDS * false_alarms + (1 - MURPHY_THRESHOLDS) * missed_fires
    return {"threshold": MURPHY_THRESHOLDS, "mean_cost": cost / bins.rows.sum()}


def by_season(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """Predicted over observed cell-days with fire, in each test season."""
    tables = []
    for model in models or selection.results.models:
        cells = selection.results.model_table(model, "cells")
        is_chosen = (cells["cause"] == selection.cause) & selection.cells[cells["cell"]] & (cells["days"] > 0)
        sums = cells[is_chosen].groupby("season", as_index=False)[["observed", "predicted"]].sum()
        tables.append(sums.assign(cause=selection.cause, model=model))
    table = pd.concat(tables, ignore_index=True)[["cause", "model", "season", "observed", "predicted"]]
    return table.assign(ratio=table["predicted"] / table["observed"].where(table["observed"] > 0))


def lesson_models(selection: Selection) -> list[str]:
    """One learner before calibration, and after."""
    model = selection.results.occurrence.calibration_lesson
    if not model:
        raise InputError(
            "This study has no calibrated learner.",
            setting="occurrence.models",
            remedy="Add random_forest to occurrence.models.",
        )
    return [model + UNCALIBRATED, model]


def lesson(selection: Selection, alpha: float = ALPHA, beta: float = BETA) -> pd.DataFrame:
    """The scores of one learner before calibration, and after."""
    return score_table(selection, alpha, beta, lesson_models(selection))
