"""What a chosen cost means in practice: the chance to act above, and what acting on it would have brought.

If a missed fire costs N false alarms, acting on a chance p pays when N·p > 1 - p, which is when p > 1 / (1 + N).
With N = β/α that is α / (α + β). A "fire" is a cell-day with fire, as in every score.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.occurrence.results.scores import cost_ratio
from firemap.analyses.occurrence.results.summaries import ScoreBins, Selection, summary
from firemap.errors import InputError
from firemap.scoring.beta import check_shape
from firemap.scoring.summary import BIN_WIDTH, LOGIT_LIMIT, logit_and_bin

NO_THRESHOLD = "Unless α and β are both above 0, they give no cost of a missed fire, and so no one chance to act above."
SAME_LOGIT = 1e-6  # a bin with less spread holds one value
BINS_A_BAND = 32  # half a unit of the logit


class _Flagged(NamedTuple):
    """By bin."""

    rows: np.ndarray  # above the threshold
    error: np.ndarray  # the most that this can be out by


def threshold(alpha: float, beta: float) -> float | None:
    """The chance above which acting pays. None if α and β give no cost ratio.

    >>> threshold(1, 99), threshold(0, 0)
    (0.01, None)
    """
    ratio = cost_ratio(alpha, beta)
    return None if ratio is None else 1 / (1 + ratio)


def weight(logit: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """How much the Beta score weighs each of these thresholds, as a share of the most that it weighs any of them.

    The score adds up the cost of acting above each t, with the weight t^(α-1) (1-t)^(β-1) dt. On an axis of logits,
    dt = t (1-t) d(logit), so the weight is t^α (1-t)^β, which peaks at the `threshold`.

    >>> weight(special.logit(np.array([0.1, 0.5])), alpha=1, beta=1).round(2).tolist()
    [0.36, 1.0]
    """
    log_weight = alpha * special.log_expit(logit) + beta * special.log_expit(-logit)
    return np.exp(log_weight - log_weight.max())


@lru_cache(maxsize=128)
def distribution(selection: Selection, model: str) -> pd.Series:
    """The share of the rows in each band of a model's probabilities, by the logit at the band's middle."""
    bins = summary(selection, model)
    band = bins.level // BINS_A_BAND
    first_band = band.min() - 1  # an empty band at each end brings a line down to 0
    rows = np.append(np.bincount(band - first_band, bins.rows), 0)
    middles = (first_band + np.arange(len(rows)) + 0.5) * BINS_A_BAND * BIN_WIDTH - LOGIT_LIMIT
    return pd.Series(rows / rows.sum(), middles)


def decisions(selection: Selection, alpha: float, beta: float) -> pd.DataFrame:
    """For each model, in an average one of the chosen seasons: the fires caught and missed, and the false alarms.

    `cost` is in false alarms. `caught_error` and `false_alarms_error` are the most by which those can differ from a
    count of every row.
    """
    check_shape(alpha, beta)
    ratio = cost_ratio(alpha, beta)
    act_above = threshold(alpha, beta)
    if ratio is None or act_above is None:
        raise InputError(NO_THRESHOLD)
    entries = []
    for model in selection.results.models:
        bins = summary(selection, model)
        flagged = _flagged(bins, act_above)
        caught = flagged.rows[bins.fire].sum()
        missed = bins.rows[bins.fire].sum() - caught
        false_alarms = flagged.rows[~bins.fire].sum()
        entries.append(
            {
                "cause": selection.cause,
                "model": model,
                "cost_ratio": ratio,
                "threshold": act_above,
                "seasons": bins.seasons,
                "cell_days": bins.rows.sum() / bins.seasons,
                "caught": caught / bins.seasons,
                "missed": missed / bins.seasons,
                "false_alarms": false_alarms / bins.seasons,
                "cost": (false_alarms + ratio * missed) / bins.seasons,
                "caught_error": flagged.error[bins.fire].sum() / bins.seasons,
                "false_alarms_error": flagged.error[~bins.fire].sum() / bins.seasons,
            }
        )
    return pd.DataFrame(entries)


def _flagged(bins: ScoreBins, act_above: float) -> _Flagged:
    """Only the bin that holds the threshold can have rows on both sides of it. They are taken as evenly spread."""
    [logit], [level] = logit_and_bin(np.array([act_above]))
    rows = np.where(bins.logit > logit, bins.rows, 0)
    error = np.zeros(len(rows))

    is_split = (bins.level == level) & (bins.spread > SAME_LOGIT)
    width = np.sqrt(12) * bins.spread[is_split]  # of an even spread with that standard deviation
    share_above = np.clip(0.5 + (bins.logit[is_split] - logit) / width, 0, 1)
    rows[is_split] = np.round(share_above * bins.rows[is_split])
    error[is_split] = np.maximum(rows, bins.rows - rows)[is_split]
    return _Flagged(rows, error)
