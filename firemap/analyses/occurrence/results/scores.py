"""The test seasons' scores for any α and β, from the summaries stored at build time."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.names import BASELINE
from firemap.scoring.beta import check_shape

# The middle of the three settings of Phelps and Woolford (2021).
ALPHA = 1.0
BETA = 99.0
COST_RATIOS = (1, 2, 4, 9, 20, 49, 99, 200, 499, 999, 2000, 4999, 9999)  # β / α


def cost_ratio(alpha: float, beta: float) -> float | None:
    """How many false alarms cost as much as one missed fire."""
    return beta / alpha if alpha > 0 and beta > 0 else None


def skill(score: float, baseline: float) -> float:
    """The share of climatology's score that a model saves.

    >>> skill(0.75, baseline=1.0)
    0.25
    """
    return 1 - score / baseline if baseline > 0 else np.nan


@lru_cache(maxsize=256)
def _score(selection: Selection, model: str, alpha: float, beta: float) -> float:
    return summary(selection, model).score(alpha, beta)


def score_table(selection: Selection, alpha: float, beta: float, models: Sequence[str] | None = None) -> pd.DataFrame:
    check_shape(alpha, beta)
    baseline = summary(selection, BASELINE)
    baseline_score = _score(selection, BASELINE, alpha, beta)
    entries = []
    for model in models or selection.results.models:
        bins = summary(selection, model)
        score = _score(selection, model, alpha, beta)
        entries.append(
            {
                "cause": selection.cause,
                "model": model,
                **bins.fixed_scores,
                "beta_score": score,
                "log_skill": skill(bins.fixed_scores["log_score"], baseline.fixed_scores["log_score"]),
                "beta_skill": skill(score, baseline_score),
            }
        )
    return pd.DataFrame(entries)


@lru_cache(maxsize=256)
def _score_by_cost_ratio(selection: Selection, model: str, alpha: float) -> dict[int, float]:
    bins = summary(selection, model)
    return {ratio: bins.score(alpha, alpha * ratio) for ratio in COST_RATIOS}


def skill_by_cost(selection: Selection, alpha: float = ALPHA) -> pd.DataFrame:
    """Each model's skill and rank as a missed fire grows dearer. An α of 0 or less has no cost ratio: 1 is used."""
    check_shape(alpha, beta=0)
    alpha = float(alpha) if alpha > 0 else ALPHA
    baseline_scores = _score_by_cost_ratio(selection, BASELINE, alpha)
    entries = []
    for model in selection.results.models:
        for ratio, score in _score_by_cost_ratio(selection, model, alpha).items():
            entries.append(
                {
                    "cause": selection.cause,
                    "model": model,
                    "cost_ratio": ratio,
                    "alpha": alpha,
                    "beta": alpha * ratio,
                    "beta_score": score,
                    "beta_skill": skill(score, baseline_scores[ratio]),
                }
            )
    table = pd.DataFrame(entries)
    rank = table.groupby("cost_ratio")["beta_score"].rank(method="min")
    return table.assign(rank=rank.astype(int))
