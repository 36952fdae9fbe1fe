"""The test seasons' scores for any α and β, from the summaries stored at build time."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.names import BASELINE
from firemap.scoring.beta import check_shape
from firemap.scoring.summary import BIN_WIDTH, BINS, LOGIT_LIMIT, bin_losses, moments
from firemap.store.results import Results

ALPHA, BETA = 1.0, 99.0
COST_RATIOS = (1, 2, 4, 9, 20, 49, 99, 200, 499, 999, 2000, 4999, 9999)


@lru_cache(maxsize=8)
def _pooled(results: Results) -> tuple[np.ndarray, ...]:
    """The bins of all seasons and zones merged: (row of the scores table, fire, rows, logit, spread)."""
    if not results.analysis("occurrence")["scored"]:
        raise InputError(
            "No day of the test seasons has both fire records and weather, so there is nothing to score. "
            "Set period.test to seasons that have both."
        )
    bins, keys = results.table("score_bins"), ["cause", "model"]
    entry = pd.MultiIndex.from_frame(results.table("scores")[keys]).get_indexer(pd.MultiIndex.from_frame(bins[keys]))
    logit, spread, rows = (bins[name].to_numpy(float) for name in ("logit", "spread", "rows"))
    group = (entry * 2 + bins["fire"].to_numpy()) * BINS + ((logit + LOGIT_LIMIT) / BIN_WIDTH).astype(int)
    group, rows, logit, spread = moments(group, logit, rows, spread)
    return group // BINS // 2, group // BINS % 2 == 1, rows, logit, spread


def _beta_scores(results: Results, alpha: float, beta: float) -> np.ndarray:
    entry, fire, rows, logit, spread = _pooled(results)
    return np.bincount(entry, rows * bin_losses(fire, logit, spread, alpha, beta)) / np.bincount(entry, rows)


def _skill(table: pd.DataFrame, scores: np.ndarray) -> np.ndarray:
    is_baseline = (table["model"] == BASELINE).to_numpy()
    baseline = dict(zip(table["cause"][is_baseline], scores[is_baseline], strict=True))
    with np.errstate(invalid="ignore", divide="ignore"):
        return 1 - scores / np.array([baseline[cause] for cause in table["cause"]])


def score_table(results: Results, alpha: float = ALPHA, beta: float = BETA) -> pd.DataFrame:
    """A row per cause and model. Skill is 1 - score / climatology's score, so above 0 is better."""
    check_shape(alpha, beta)
    scores = _beta_scores(results, alpha, beta)
    table = results.table("scores")
    table = table.assign(
        beta_score=scores, log_skill=_skill(table, table["log_score"].to_numpy()), beta_skill=_skill(table, scores)
    )
    return table[table["model"].isin(results.models)].reset_index(drop=True)


@lru_cache(maxsize=32)
def _skill_by_cost(results: Results, alpha: float) -> pd.DataFrame:
    columns = ["cause", "model", "cost_ratio", "alpha", "beta", "beta_score", "beta_skill"]
    table = pd.concat(
        score_table(results, alpha, alpha * ratio).assign(cost_ratio=ratio, alpha=alpha, beta=alpha * ratio)[columns]
        for ratio in COST_RATIOS
    ).reset_index(drop=True)
    return table.assign(rank=table.groupby(["cause", "cost_ratio"])["beta_score"].rank(method="min").astype(int))


def skill_by_cost(results: Results, alpha: float = ALPHA) -> pd.DataFrame:
    """Each model's skill and rank as a missed fire grows dearer. An α of 0 or less has no cost ratio: 1 is used."""
    check_shape(alpha, 0)
    return _skill_by_cost(results, float(alpha) if alpha > 0 else ALPHA).copy()
