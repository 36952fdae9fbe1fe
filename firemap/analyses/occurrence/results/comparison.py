"""Which model is best, and whether that could be luck. Intervals come from resampling whole weeks."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import against_index
from firemap.analyses.occurrence.results.scores import score_table
from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.names import BASELINE, HINDSIGHT_MODELS
from firemap.scoring import resampling
from firemap.scoring.ranking import area_from_counts

FEWEST_WEEKS = 8  # with fire; resampling fewer says nothing
AUC_RESAMPLES = 400
AUC_QUANTILES = (0.025, 0.975)
SMALLEST_GAIN = 1e-6  # anything less is rounding
MOST_NAMED = 6  # models in one list of the verdict


class _WeeklyScores(NamedTuple):
    """Scores summed over each week's rows."""

    models: np.ndarray  # weeks x models
    baseline: np.ndarray  # climatology's


def weeks_with_fire(selection: Selection) -> int:
    baseline = summary(selection, BASELINE)
    has_fire = baseline.by_week[:, baseline.fire].any(axis=1)
    return int(has_fire.sum())


@lru_cache(maxsize=32)
def _weekly_scores(selection: Selection, alpha: float, beta: float) -> _WeeklyScores:
    def of_model(model: str) -> np.ndarray:
        bins = summary(selection, model)
        return bins.by_week @ bins.losses(alpha, beta)

    of_models = np.column_stack([of_model(model) for model in selection.results.models])
    return _WeeklyScores(of_models, of_model(BASELINE))


def _share_saved(selection: Selection, saved: np.ndarray, baseline: np.ndarray) -> resampling.Estimate:
    """Each column of weeks x columns of `saved` score, as a share of climatology's score."""
    unknown = np.full(saved.shape[1], np.nan)
    if not baseline.sum() > 0:
        return resampling.Estimate(value=unknown, margin=unknown, p_value=unknown)
    estimate = resampling.ratio(saved, baseline)
    if weeks_with_fire(selection) < FEWEST_WEEKS:
        return resampling.Estimate(value=estimate.value, margin=unknown, p_value=unknown)
    return estimate


def _skill_margins(selection: Selection, alpha: float, beta: float) -> np.ndarray:
    """Half the width of each model's 95% interval."""
    weekly = _weekly_scores(selection, alpha, beta)
    saved = weekly.baseline[:, None] - weekly.models
    return _share_saved(selection, saved, weekly.baseline).margin


@lru_cache(maxsize=256)
def _auc_interval(selection: Selection, model: str) -> tuple[float, float]:
    if weeks_with_fire(selection) < FEWEST_WEEKS:
        return np.nan, np.nan
    bins = summary(selection, model)
    times_drawn = resampling.week_weights(len(bins.by_week))[:AUC_RESAMPLES].astype(np.float32)
    resampled_counts = times_drawn @ np.array(bins.ranked(bins.by_week), np.float32)
    low, high = np.nanquantile(area_from_counts(*resampled_counts), AUC_QUANTILES)
    exact = bins.fixed_scores["auc_pr"]  # the resamples are of bins, which can hide a fire at the very top
    return float(min(low, exact)), float(max(high, exact))


@lru_cache(maxsize=32)
def leaderboard(selection: Selection, alpha: float, beta: float) -> pd.DataFrame:
    """The models from best Beta score to worst, with 95% intervals for their skill and AUC-PR."""
    table = score_table(selection, alpha, beta)
    margins = {
        "beta_skill": _skill_margins(selection, alpha, beta),
        "log_skill": _skill_margins(selection, alpha=0, beta=0),
    }
    for skill, margin in margins.items():
        table[f"{skill}_low"] = table[skill] - margin
        table[f"{skill}_high"] = (table[skill] + margin).clip(upper=1)
    table[["auc_pr_low", "auc_pr_high"]] = [_auc_interval(selection, model) for model in table["model"]]
    index = against_index.best_index(selection.results, table)
    if index:
        of_index = table.set_index("model").loc[index]
        for skill in margins:
            table[f"{skill}_over_index"] = table[skill] - of_index[skill]
        is_best_rival = table["model"] == against_index.best_rival(selection.results, table)
        table["against_index"] = np.where(is_best_rival, gain_over_index(selection, alpha, beta), "")
    return table.sort_values("beta_score", kind="stable", ignore_index=True)


@lru_cache(maxsize=32)
def pairs(selection: Selection, alpha: float, beta: float) -> pd.DataFrame:
    """For each ordered pair: how much more Beta skill `model` has than `other`, with its interval and p-value."""
    models = np.array(selection.results.models)
    weekly = _weekly_scores(selection, alpha, beta)
    first, second = np.triu_indices(len(models), k=1)
    estimate = _share_saved(selection, weekly.models[:, second] - weekly.models[:, first], weekly.baseline)

    # Each pair is resampled once, and then listed both ways round.
    gain = np.r_[estimate.value, -estimate.value]
    margin = np.tile(estimate.margin, 2)
    return pd.DataFrame(
        {
            "cause": selection.cause,
            "model": models[np.r_[first, second]],
            "other": models[np.r_[second, first]],
            "gain": gain,
            "low": gain - margin,
            "high": gain + margin,
            "p_value": np.tile(estimate.p_value, 2),
            "clear": np.abs(gain) > np.maximum(margin, SMALLEST_GAIN),
        }
    )


def verdict(selection: Selection, alpha: float, beta: float, name: Callable[[str], str] = str) -> str:
    """The comparison in words: which model is best, and what is gained over today's practice."""
    sentences = [_which_is_best(selection, alpha, beta, name), gain_over_index(selection, alpha, beta, name)]
    return " ".join(filter(None, sentences))


def gain_over_index(selection: Selection, alpha: float, beta: float, name: Callable[[str], str] = str) -> str:
    """What the best of the other models gains over `index`, in words. Empty for results without that model."""

    def is_clear(model: str, other: str) -> bool:
        return bool(pairs(selection, alpha, beta).set_index(["model", "other"])["clear"][model, other])

    return against_index.gain_in_words(selection.results, score_table(selection, alpha, beta), is_clear, name)


def _which_is_best(selection: Selection, alpha: float, beta: float, name: Callable[[str], str]) -> str:
    """From the leader's pairs. Only models that a morning can run take part."""
    ranked = score_table(selection, alpha, beta).sort_values("beta_score", kind="stable")["model"]
    leader, *rivals = [model for model in ranked if model not in HINDSIGHT_MODELS]
    if leader == BASELINE and not rivals:
        return f"{name(BASELINE)} is the only model."
    weeks = weeks_with_fire(selection)
    if weeks < FEWEST_WEEKS:
        return f"Too few fires to tell: only {weeks} of these weeks had fire, and it takes {FEWEST_WEEKS}."
    if not rivals:
        how_it_compares = _against_baseline(selection, alpha, beta, leader)
        return f"{name(leader)} is the only model. {how_it_compares} {name(BASELINE)}."

    all_pairs = pairs(selection, alpha, beta)
    is_beaten = all_pairs[all_pairs["model"] == leader].set_index("other")["clear"]
    last = rivals[-1]
    if last == "constant" and not is_beaten[last]:
        fires = summary(selection, leader).fixed_scores["observed"]
        return (
            f"Too few fires to tell at these costs. {name(leader)} has the best score, but on {fires:,.0f} fires it is "
            f"not clearly better even than {name(last)}, which is last."
        )

    beaten = [name(rival) for rival in rivals if is_beaten[rival]]
    tied = [name(rival) for rival in rivals if not is_beaten[rival]]
    if not tied:
        has_hindsight_model = ranked.isin(HINDSIGHT_MODELS).any()
        others = "every other model that a morning can run" if has_hindsight_model else "every other model"
        return f"Best score: {name(leader)}. It is clearly better than {others} at these costs."
    words = f"Best score: {name(leader)}, but there is no clear difference between it and {_listed(tied, 'or')}."
    if beaten:
        words += f" It is clearly better than {_listed(beaten, 'and')}."
    return words


def _against_baseline(selection: Selection, alpha: float, beta: float, model: str) -> str:
    scores = leaderboard(selection, alpha, beta).set_index("model").loc[model]
    if scores["beta_skill_low"] > 0:
        return "It is clearly better than"
    if scores["beta_skill_high"] < 0:
        return "It is clearly worse than"
    return "There is no clear difference between it and"


def _listed(names: list[str], conjunction: str) -> str:
    """
    >>> _listed(list("ABC"), "or"), _listed(list("ABCDEFG"), "and")
    ('A, B or C', 'A, B, C, D, E and 2 more')
    """
    if len(names) > MOST_NAMED:
        named = names[: MOST_NAMED - 1]
        names = [*named, f"{len(names) - len(named)} more"]
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last
