"""Whether the expected fires come true on extreme days.

Days are chosen by their weather or by the prediction, never by their fires: on the days that turn out busiest, even a
perfect model expects too few.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import stats

from firemap.analyses.occurrence.results import zone_weather
from firemap.analyses.occurrence.results.comparison import FEWEST_WEEKS
from firemap.analyses.occurrence.results.days import totals, zone_column, zone_columns
from firemap.analyses.occurrence.results.summaries import WEEKS_A_SEASON, Selection
from firemap.names import REGION
from firemap.scoring import resampling
from firemap.store.results import Results
from firemap.weather.danger_index import danger_sign

TOP_SHARE = 0.05
CLOSE_WITHIN = 1.5  # a model holds if its whole interval lies within this factor of the fires that came

# Kinds of days
ALL_DAYS = "all"
WORST_WEATHER = "worst_weather"
MOST_PREDICTED = "most_predicted"
BEYOND_TRAINING = "beyond_training"

# Verdicts
HOLDS = "holds"
TOO_FEW = "expects too few"
TOO_MANY = "expects too many"
UNCLEAR = "unclear"
NO_INTERVAL = "too few days"

COLUMNS = ["cause", "model", "kind", "days", "observed", "predicted", "ratio", "low", "high", "verdict"]


def extreme_days(selection: Selection, models: Sequence[str] | None = None) -> pd.DataFrame:
    """Predicted over observed fires with a 95% interval, for each model and kind of test day.

    A kind that the results cannot tell, such as the worst weather in a study with none, has no row.
    """
    results = selection.results
    area = zone_column(results, selection.zone)
    observed = totals(results, "observed", selection.cause)
    expected = {model: totals(results, "expected", selection.cause, model) for model in results.models}
    is_scored = np.isin(results.season, selection.seasons)[:, None] & ~np.isnan(sum(expected.values(), observed))
    every_day = is_scored & (np.arange(is_scored.shape[1]) == area)  # each choice is days x areas

    by_weather = {}
    index = zone_weather.danger_index(results.occurrence, results.study)
    if index:
        by_weather[WORST_WEATHER] = _top_days(danger_sign(index) * _area_weather(results, index), every_day)
    is_beyond = _beyond_training(results)
    if is_beyond is not None:
        is_counted = np.zeros(is_scored.shape[1], bool)
        is_counted[zone_columns(results) if selection.zone == REGION else area] = True
        by_weather[BEYOND_TRAINING] = is_beyond & is_scored & is_counted

    week = _weeks(results)
    entries = []
    for model in models or results.models:
        choices = {ALL_DAYS: every_day, MOST_PREDICTED: _top_days(expected[model], every_day), **by_weather}
        for kind, is_chosen in choices.items():
            day, _ = np.nonzero(is_chosen)
            compared = compare(observed[is_chosen].astype(float), expected[model][is_chosen].astype(float), week[day])
            entries.append({"cause": selection.cause, "model": model, "kind": kind, "days": len(set(day)), **compared})
    return pd.DataFrame(entries, columns=COLUMNS)


def compare(observed: np.ndarray, predicted: np.ndarray, week: np.ndarray) -> dict[str, float | str]:
    """The sums of some days' fires, and their ratio. Its interval resamples weeks, as extreme days come in spells."""
    fires = observed.sum()
    expected = predicted.sum()
    sums = {"observed": fires, "predicted": expected, "ratio": expected / fires if fires else np.nan}
    weeks, week_number = np.unique(week, return_inverse=True)
    if len(weeks) < FEWEST_WEEKS or not expected:
        return sums | {"low": np.nan, "high": np.nan, "verdict": NO_INTERVAL}

    # It is never narrower than the exact interval of a Poisson count.
    tail = (1 - resampling.LEVEL) / 2
    fewest = stats.gamma.ppf(tail, fires) if fires else 0.0
    most = stats.gamma.isf(tail, fires + 1)
    if fires:
        estimate = resampling.ratio(np.bincount(week_number, observed)[:, None], np.bincount(week_number, predicted))
        factor = np.exp(estimate.margin / estimate.value).item()  # on the log scale, since counts are skewed
        if not np.isfinite(factor):
            return sums | {"low": np.nan, "high": np.nan, "verdict": NO_INTERVAL}
        fewest = min(fewest, fires / factor)
        most = max(most, fires * factor)
    low = expected / most
    high = expected / fewest if fewest else np.inf
    return sums | {"low": low, "high": high, "verdict": _verdict(low, high)}


def _verdict(low: float, high: float) -> str:
    """
    >>> _verdict(0.8, 1.2), _verdict(0.5, 0.9), _verdict(1.1, 1.3), _verdict(0.5, 1.2)
    ('holds', 'expects too few', 'expects too many', 'unclear')
    """
    if high < 1:
        return TOO_FEW
    if low > 1:
        return TOO_MANY
    return HOLDS if low >= 1 / CLOSE_WITHIN and high <= CLOSE_WITHIN else UNCLEAR


def _top_days(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Those of `among` in the top share. Days that tie at its edge are left out, so a constant has none."""
    candidates = among & ~np.isnan(values)
    if not candidates.any():
        return candidates
    return candidates & (values > np.quantile(values[candidates], 1 - TOP_SHARE))


def _weeks(results: Results) -> np.ndarray:
    """Each day's week, counted from the start of its season as the scores do."""
    season = results.season.astype(int)
    day_of_season = np.arange(len(season)) - np.searchsorted(season, season)
    return season * WEEKS_A_SEASON + day_of_season // 7


@lru_cache(maxsize=16)
def _area_weather(results: Results, name: str) -> np.ndarray:
    """Days x (the region, then its zones) of means. NaN outside the test seasons."""
    weights = zone_weather.membership_of(results)
    means = np.full((len(results.dates), weights.shape[1]), np.nan)
    for season in set(results.test_seasons) & set(results.occurrence.mapped_seasons):
        days = results.whole_span(season)
        means[days] = zone_weather.area_means(results.part(f"daily/{name}", days), weights)
    return means


def _beyond_training(results: Results) -> np.ndarray | None:
    """Days x areas: hotter, drier, windier or with a worse index than any training day. None if that is not known."""
    climate = zone_weather.zone_climate(results)
    if climate is None or not climate.limits or climate.seasons[0] in results.test_seasons:
        return None
    is_beyond = []
    for name, (lowest, highest) in climate.limits.items():
        values = zone_weather.as_shown(_area_weather(results, name))
        is_beyond.append(values > highest if danger_sign(name) > 0 else values < lowest)
    return np.any(is_beyond, axis=0)
