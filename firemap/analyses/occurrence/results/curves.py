"""How well each model ranks cell-days, and whether its probabilities come true."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.scores import ALPHA, BETA, score_table
from firemap.analyses.occurrence.results.summaries import Selection, Summary, summary
from firemap.errors import InputError
from firemap.names import UNCALIBRATED

BINS_A_BAND = 37  # about a quarter of a power of ten
FEWEST_EXPECTED = 10  # fires in a group of the reliability diagram
THRESHOLDS = np.geomspace(1e-5, 0.5, 95)


def _by_model(
    selection: Selection, models: Sequence[str] | None, columns: Callable[[Summary], dict[str, np.ndarray]]
) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"cause": selection.cause, "model": model, **columns(summary(selection, model))})
        for model in models or selection.results.models
    ]
    return pd.concat(tables, ignore_index=True)


def _ranking(own: Summary) -> dict[str, np.ndarray]:
    added, above, level = own.ranked(own.rows)
    caught, false = np.cumsum(added), above + level
    return {
        "threshold": own.probability[own.fire][::-1],
        "fires_caught": caught / max(added.sum(), 1),
        "precision": caught / (caught + false),
        "false_alarm_rate": false / max(own.rows[~own.fire].sum(), 1),
        "cell_days_flagged": (caught + false) / own.rows.sum(),
    }


def ranking(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """What flagging every cell-day at or above a threshold gives: the precision-recall, ROC and capture curves."""
    return _by_model(selection, models, _ranking)


def _reliability(own: Summary) -> dict[str, np.ndarray]:
    band = np.unique(own.level // BINS_A_BAND, return_inverse=True)[1]
    sums = np.array([np.bincount(band, own.rows * weight) for weight in (1, own.probability, own.fire)])
    # Bands are merged upwards by what they expect, never by what happened, until each can be judged.
    starts, waiting = [0], 0.0
    for number, expected in enumerate(sums[1, :-1]):
        waiting += expected
        if waiting >= FEWEST_EXPECTED and sums[1, number + 1 :].sum() >= FEWEST_EXPECTED / 2:
            starts.append(number + 1)
            waiting = 0
    rows, expected, fires = np.add.reduceat(sums, starts, axis=1)
    return {
        "predicted": expected / rows,
        "observed": fires / rows,
        "rows": rows.astype(int),
        "fires": fires.astype(int),
    }


def reliability(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """Groups of cell-days with like forecasts: their mean forecast, and the share that had fire."""
    return _by_model(selection, models, _reliability)


def _murphy(own: Summary) -> dict[str, np.ndarray]:
    flagged = own.probability > THRESHOLDS[:, None]
    cost = THRESHOLDS * (flagged @ (own.rows * ~own.fire)) + (1 - THRESHOLDS) * (~flagged @ (own.rows * own.fire))
    return {"threshold": THRESHOLDS, "mean_cost": cost / own.rows.sum()}


def murphy(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """The mean cost of acting above a threshold θ, when a false alarm costs θ and a missed fire 1 - θ."""
    return _by_model(selection, models, _murphy)


def by_season(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """Predicted over observed cell-days with fire, in each test season."""
    entries = []
    for model in models or selection.results.models:
        cells = selection.results.model_table(model, "cells")
        chosen = (cells["cause"] == selection.cause) & selection.cells[cells["cell"]] & (cells["days"] > 0)
        sums = cells[chosen].groupby("season", as_index=False)[["observed", "predicted"]].sum()
        entries.append(sums.assign(cause=selection.cause, model=model))
    table = pd.concat(entries, ignore_index=True)[["cause", "model", "season", "observed", "predicted"]]
    return table.assign(ratio=table["predicted"] / table["observed"].where(table["observed"] > 0))


def lesson_models(selection: Selection) -> list[str]:
    """One learner before calibration, and after."""
    if not (model := selection.results.occurrence.calibration_lesson):
        raise InputError("This study has no calibrated learner. Add random_forest to occurrence.models.")
    return [model + UNCALIBRATED, model]


def lesson(selection: Selection, alpha: float = ALPHA, beta: float = BETA) -> pd.DataFrame:
    return score_table(selection, alpha, beta, lesson_models(selection))
