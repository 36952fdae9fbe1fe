"""Observed and expected fires through time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.days import totals
from firemap.errors import choose
from firemap.names import ALL, REGION
from firemap.store.results import Results


def _reached(results: Results) -> np.ndarray:
    """The days up to the last that has either a prediction or fire records."""
    last = max(results.occurrence.days - 1, np.flatnonzero(results.array("daily/fires_known"))[-1])
    return np.arange(last + 1)


def source(results: Results, season: int | None) -> Results:
    """One season goes on into its forecasts. The test seasons together are only as they were scored."""
    return results.built if season is None or season not in results.current.season else results.current


def seasons_of(results: Results) -> list[int]:
    return np.unique(results.season[_reached(results)]).tolist()


def daily_totals(
    results: Results, seasons: Sequence[int], zone: str = REGION, cause: str = ALL, models: Sequence[str] = ()
) -> pd.DataFrame:
    """A row per day: `observed`, then each model's expected fires with its 90% range."""
    zones = results.array("totals/zone").tolist()
    at = zones.index(choose("zone", zone, zones))
    days = np.concatenate([_reached(results)[results.whole_span(season)] for season in seasons])
    columns = {"date": results.dates[days], "season": results.season[days], "zone": zone, "cause": cause}
    columns["observed"] = totals(results, "observed", cause)[days, at]
    for model in models or results.models:
        for column, name in ((model, "expected"), (f"{model}_low", "low"), (f"{model}_high", "high")):
            columns[column] = totals(results, name, cause, model)[days, at]
    return pd.DataFrame(columns)


def shared_days(series: pd.DataFrame, models: Sequence[str]) -> tuple[list[str], pd.DataFrame]:
    """The models that predict any of these days, and the days on which they all do and the fires are known."""
    predicting = [model for model in models if series[model].notna().any()]  # an added one has test seasons only
    return predicting, series.dropna(subset=["observed", *predicting])


def cumulative_totals(series: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """Running sums. A day that lacks any of the numbers adds to none, so that all cover the same days."""
    predicting, known = shared_days(series, models)
    sums = known[["observed", *predicting]].astype(float).cumsum()
    return series[["date", "season", "zone", "cause"]].join(sums.reindex(columns=["observed", *models]))


def daily_errors(series: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """How far each model's daily totals were from the observed, on the days that have both."""
    predicted, known = shared_days(series, models)
    observed = known["observed"].astype(float)
    return pd.DataFrame(
        {
            "model": model,
            "days": len(known),
            "observed": observed.sum(min_count=1),
            "expected": known[model].astype(float).sum(min_count=1),
            "rmse": np.sqrt(((known[model] - observed) ** 2).mean()),
            "in_range": observed.between(known[f"{model}_low"], known[f"{model}_high"]).mean(),
        }
        for model in predicted or models
    )
