"""Whether the ranges of daily totals hold, and whether they are wider than they need be."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.days import totals
from firemap.analyses.occurrence.results.series import daily_totals, shared_days
from firemap.errors import choose
from firemap.names import ALL, REGION
from firemap.scoring.ranges import count_range, interval_score
from firemap.store.results import Results

BUSIEST_SHARE = 0.1


def _independent_variance(results: Results, model: str, cause: str, days: np.ndarray) -> np.ndarray:
    """Days x (the region, then its zones), if cells burned independently, each with 1 + Poisson fires."""
    cells, fitted = results.table("cells"), results.totals_fit(model)["fires_per_cell"]
    sizes = cells.groupby("zone")["covered"].sum().reindex(results.zones).clip(lower=1).to_numpy()
    variance = np.zeros((len(days), len(sizes)))
    for part in results.parts_of(cause):
        expected, (scale, power) = (
            totals(results, "expected", part, model)[days, -len(sizes) :],
            fitted[results.parts.index(part)],
        )
        per_cell = np.ones_like(expected)
        for _ in range(8):  # back from fires to fires per burning cell
            per_cell = 1 + scale * (expected / per_cell / sizes) ** power
        variance += expected * (per_cell + 1 - 1 / per_cell)
    return variance if results.zones == [REGION] else np.column_stack([np.nansum(variance, axis=1), variance])


def range_table(
    results: Results, seasons: Sequence[int], zone: str = REGION, cause: str = ALL, models: Sequence[str] = ()
) -> pd.DataFrame:
    """For each model's 90% range: how often it held, its mean width and interval score, and independent cells'.

    All models are scored on the same days.
    """
    zones, entries = results.array("totals/zone").tolist(), []
    at = zones.index(choose("zone", zone, zones))
    series = daily_totals(results, seasons, zone, cause)
    predicting, compared = shared_days(series, models or results.models)
    known = np.searchsorted(results.dates, compared["date"].to_numpy("datetime64[D]"))
    for model in predicting if len(known) else ():
        observed = totals(results, "observed", cause)[known, at].astype(float)
        expected, low, high = (totals(results, name, cause, model)[known, at] for name in ("expected", "low", "high"))
        excess = (_independent_variance(results, model, cause, known)[:, at] - expected) / expected.astype(float) ** 2
        narrow = count_range(expected.astype(float), np.exp(np.log(excess.clip(1e-4, 1e4)).round(1)))
        held, busiest = (low <= observed) & (observed <= high), expected >= np.quantile(expected, 1 - BUSIEST_SHARE)
        entries.append(
            {
                "model": model,
                "days": len(known),
                "in_range": held.mean(),
                "in_range_busiest": held[busiest].mean(),
                "width": (high - low).mean(dtype=float),
                "interval_score": interval_score(observed, low, high).mean(),
                "independent_in_range": ((narrow[0] <= observed) & (observed <= narrow[1])).mean(),
                "independent_interval_score": interval_score(observed, *narrow).mean(),
            }
        )
    return pd.DataFrame(entries)
