"""The test seasons' scores for any α and β, from the summaries stored at build time."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.names import BASELINE
from firemap.scoring.beta import check_shape

ALPHA, BETA = 1.0, 99.0
COST_RATIOS = (1, 2, 4, 9, 20, 49, 99, 200, 499, 999, 2000, 4999, 9999)


def skill(score: float, baseline: float) -> float:
    """The share of climatology's score that a model saves."""
    return 1 - score / baseline if baseline > 0 else np.nan


def score_table(selection: Selection, alpha: float, beta: float, models: Sequence[str] | None = None) -> pd.DataFrame:
    check_shape(alpha, beta)
    baseline, entries = summary(selection, BASELINE), []
    baseline_score = baseline.score(alpha, beta)
    for model in models or selection.results.models:
        own = summary(selection, model)
        score = own.score(alpha, beta)
        entries.append(
            {
                "cause": selection.cause,
                "model": model,
                **own.fixed_scores,
                "beta_score": score,
                "log_skill": skill(own.fixed_scores["log_score"], baseline.fixed_scores["log_score"]),
                "beta_skill": skill(score, baseline_score),
            }
        )
    return pd.DataFrame(entries)


@lru_cache(maxsize=256)
def _scores_by_cost(selection: Selection, model: str, alpha: float) -> list[float]:
    return [summary(selection, model).score(alpha, alpha * ratio) for ratio in COST_RATIOS]


def skill_by_cost(selection: Selection, alpha: float = ALPHA) -> pd.DataFrame:
    """Each model's skill and rank as a missed fire grows dearer. An α of 0 or less has no cost ratio: 1 is used."""
    check_shape(alpha, 0)
    alpha = float(alpha) if alpha > 0 else ALPHA
    table = pd.DataFrame(
        [
            (selection.cause, model, ratio, alpha, alpha * ratio, score, skill(score, baseline))
            for model in selection.results.models
            for ratio, score, baseline in zip(
                COST_RATIOS, *(_scores_by_cost(selection, name, alpha) for name in (model, BASELINE)), strict=True
            )
        ],
        columns=["cause", "model", "cost_ratio", "alpha", "beta", "beta_score", "beta_skill"],
    )
    return table.assign(rank=table.groupby("cost_ratio")["beta_score"].rank(method="min").astype(int))
