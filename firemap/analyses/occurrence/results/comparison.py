"""Which model is best, and whether that could be luck."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.scores import score_table
from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.names import BASELINE, HINDSIGHT_MODELS
from firemap.scoring import resampling
from firemap.scoring.ranking import area_from_counts

FEWEST_WEEKS = 8  # with fire; resampling fewer says nothing
AUC_RESAMPLES = 400
SMALLEST_GAIN = 1e-6  # anything less is rounding


def weeks_with_fire(selection: Selection) -> int:
    baseline = summary(selection, BASELINE)
    return int(baseline.by_week[:, baseline.fire].any(axis=1).sum())


@lru_cache(maxsize=32)
def _weekly(selection: Selection, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Summed scores: the models' as weeks x models, and climatology's."""
    summaries = [summary(selection, model) for model in (*selection.results.models, BASELINE)]
    sums = np.column_stack([own.by_week @ own.losses(alpha, beta) for own in summaries])
    return sums[:, :-1], sums[:, -1]


def _estimate(selection: Selection, saved: np.ndarray, baseline: np.ndarray) -> resampling.Estimate:
    unknown = np.full(saved.shape[1], np.nan)
    if not baseline.sum() > 0:
        return resampling.Estimate(unknown, unknown, unknown)
    estimate = resampling.ratio(saved, baseline)
    return (
        estimate if weeks_with_fire(selection) >= FEWEST_WEEKS else estimate._replace(margin=unknown, p_value=unknown)
    )


@lru_cache(maxsize=256)
def _auc_interval(selection: Selection, model: str) -> np.ndarray:
    if weeks_with_fire(selection) < FEWEST_WEEKS:
        return np.full(2, np.nan)
    own = summary(selection, model)
    weights = resampling.week_weights(len(own.by_week))[:AUC_RESAMPLES].astype(np.float32)
    low, high = np.nanquantile(
        area_from_counts(*(weights @ own.ranked(own.by_week).astype(np.float32))), [0.025, 0.975]
    )
    exact = own.fixed_scores["auc_pr"]  # the resamples are of bins, which can hide a fire at the very top
    return np.array([min(low, exact), max(high, exact)])


def leaderboard(selection: Selection, alpha: float, beta: float) -> pd.DataFrame:
    """The models from best Beta score to worst, with 95% intervals for their skill and AUC-PR."""
    table = score_table(selection, alpha, beta)
    for name, shape in (("beta_skill", (alpha, beta)), ("log_skill", (0, 0))):
        sums, baseline = _weekly(selection, *shape)
        margin = _estimate(selection, baseline[:, None] - sums, baseline).margin
        table[f"{name}_low"], table[f"{name}_high"] = table[name] - margin, (table[name] + margin).clip(upper=1)
    table[["auc_pr_low", "auc_pr_high"]] = [_auc_interval(selection, model) for model in table["model"]]
    return table.sort_values("beta_score", kind="stable", ignore_index=True)


def pairs(selection: Selection, alpha: float, beta: float) -> pd.DataFrame:
    """For each ordered pair: how much more Beta skill `model` has than `other`, with its interval and p-value."""
    models, (sums, baseline) = np.array(selection.results.models), _weekly(selection, alpha, beta)
    first, second = np.array(list(combinations(range(len(models)), 2)), int).reshape(-1, 2).T
    gain, margin, p_value = _estimate(selection, sums[:, second] - sums[:, first], baseline)
    gain, margin = np.r_[gain, -gain], np.tile(margin, 2)
    return pd.DataFrame(
        {
            "cause": selection.cause,
            "model": models[np.r_[first, second]],
            "other": models[np.r_[second, first]],
            "gain": gain,
            "low": gain - margin,
            "high": gain + margin,
            "p_value": np.tile(p_value, 2),
            "clear": np.abs(gain) > np.maximum(margin, SMALLEST_GAIN),
        }
    )


def verdict(selection: Selection, alpha: float, beta: float, name: Callable[[str], str] = str) -> str:
    """The comparison in words, from the leader's pairs. Only models that a morning can run take part."""
    ranked = score_table(selection, alpha, beta).sort_values("beta_score", kind="stable")["model"]
    leader, *others = [model for model in ranked if model not in HINDSIGHT_MODELS]
    if leader == BASELINE and not others:
        return f"{name(BASELINE)} is the only model."
    weeks = weeks_with_fire(selection)
    if weeks < FEWEST_WEEKS:
        return f"Too few fires to tell: only {weeks} of these weeks had fire, and it takes {FEWEST_WEEKS}."
    if not others:
        return (
            f"{name(leader)} is the only model. {_against_baseline(selection, alpha, beta, leader)} {name(BASELINE)}."
        )

    table = pairs(selection, alpha, beta)
    is_beaten = table[table["model"] == leader].set_index("other")["clear"]
    beaten = [name(other) for other in others if is_beaten[other]]
    level = [name(other) for other in others if not is_beaten[other]]
    last = others[-1]
    if last == "constant" and not is_beaten[last]:
        fires = summary(selection, leader).fixed_scores["observed"]
        return (
            f"Too few fires to tell at these costs. {name(leader)} has the best score, but on {fires:,.0f} fires it is "
            f"not clearly better even than {name(last)}, which is last."
        )
    if not level:
        rivals = "every other model" if len(others) + 1 == len(ranked) else "every other model that a morning can run"
        return f"Best score: {name(leader)}. It is clearly better than {rivals} at these costs."
    words = f"Best score: {name(leader)}, but there is no clear difference between it and {_either(level)}."
    if beaten:
        words += f" It is clearly better than {_either(beaten, 'and')}."
    return words


def _against_baseline(selection: Selection, alpha: float, beta: float, model: str) -> str:
    scores = leaderboard(selection, alpha, beta).set_index("model").loc[model]
    if scores["beta_skill_low"] > 0:
        return "It is clearly better than"
    if scores["beta_skill_high"] < 0:
        return "It is clearly worse than"
    return "There is no clear difference between it and"


def _either(names: list[str], word: str = "or") -> str:
    if len(names) > 6:
        return f"{', '.join(names[:5])} {word} {len(names) - 5} more"
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else names[0]
