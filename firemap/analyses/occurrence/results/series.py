"""Observed and expected fires through time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.days import totals, zone_column
from firemap.names import ALL, REGION
from firemap.store.results import Results


def _days_reached(results: Results) -> np.ndarray:
    """The days up to the last that has either a prediction or fire records."""
    last_predicted = results.occurrence.days - 1
    last_recorded = np.flatnonzero(results.array("daily/fires_known"))[-1]
    return np.arange(max(last_predicted, last_recorded) + 1)


def source(results: Results, season: int | None) -> Results:
    """One season goes on into its forecasts. The test seasons together are only as they were scored."""
    if season is not None and season in results.current.season:
        return results.current
    return results.built


def seasons_of(results: Results) -> list[int]:
    return np.unique(results.season[_days_reached(results)]).tolist()


def daily_totals(
    results: Results, seasons: Sequence[int], zone: str = REGION, cause: str = ALL, models: Sequence[str] = ()
) -> pd.DataFrame:
    """A row per day: `observed`, then each model's expected fires with its 90% range."""
    column = zone_column(results, zone)
    reached = _days_reached(results)
    days = np.concatenate([reached[results.whole_span(season)] for season in seasons])
    table = {"date": results.dates[days], "season": results.season[days], "zone": zone, "cause": cause}
    table["observed"] = totals(results, "observed", cause)[days, column]
    for model in models or results.models:
        table[model] = totals(results, "expected", cause, model)[days, column]
        table[f"{model}_low"] = totals(results, "low", cause, model)[days, column]
        table[f"{model}_high"] = totals(results, "high", cause, model)[days, column]
    return pd.DataFrame(table)


def predicting_models(series: pd.DataFrame, models: Sequence[str]) -> list[str]:
    """Those that predict any of these days. An added model has the test seasons only."""
    return [model for model in models if series[model].notna().any()]


def shared_days(series: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """The days that all these models predict, and whose fires are known."""
    return series.dropna(subset=["observed", *models])


def cumulative_totals(series: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """Running sums. A day that lacks any of the numbers adds to none, so that all cover the same days."""
    predicting = predicting_models(series, models)
    sums = shared_days(series, predicting)[["observed", *predicting]].astype(float).cumsum()
    return series[["date", "season", "zone", "cause"]].join(sums.reindex(columns=["observed", *models]))


def daily_errors(series: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """How far each model's daily totals were from the observed, on the days that have both."""
    predicting = predicting_models(series, models)
    days = shared_days(series, predicting)
    observed = days["observed"].astype(float)
    entries = []
    for model in predicting or models:
        errors = days[model] - observed
        entries.append(
            {
                "model": model,
                "days": len(days),
                "observed": observed.sum(min_count=1),
                "expected": days[model].astype(float).sum(min_count=1),
                "rmse": np.sqrt((errors**2).mean()),
                "in_range": observed.between(days[f"{model}_low"], days[f"{model}_high"]).mean(),
            }
        )
    return pd.DataFrame(entries)
