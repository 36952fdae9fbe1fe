"""How well targets were told from other fires and other cell-days, day by day and place by place."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.aircraft.results import demand, stored
from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.errors import InputError
from firemap.store.results import Results

FEWEST_WEEKS = 8


def ranking(targets: np.ndarray, others: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    """From weeks x rising `chances` of counts: the AUC with a 95% interval, and the Youden point.

    The interval is DeLong's, with each week as one observation (Obuchowski 1997).
    """
    hits, quiet = targets.sum(axis=0), others.sum(axis=0)
    counts = {"count": int(hits.sum() + quiet.sum()), "targets": int(hits.sum())}
    if not (hits.any() and quiet.any()):
        return {"auc": np.nan, **counts}
    beaten, beating = (quiet.cumsum() - quiet / 2) / quiet.sum(), 1 - (hits.cumsum() - hits / 2) / hits.sum()
    auc = hits @ beaten / hits.sum()
    pulls = targets @ (beaten - auc) / hits.sum() + others @ (beating - auc) / quiet.sum()
    weeks = int(targets.any(axis=1).sum())
    margin = special.stdtrit(weeks - 1, 0.975) * np.sqrt(pulls @ pulls) if weeks >= FEWEST_WEEKS else np.nan
    sensitivity, specificity = 1 - (hits.cumsum() - hits) / hits.sum(), (quiet.cumsum() - quiet) / quiet.sum()
    best = np.argmax(sensitivity + specificity)
    point = {"sensitivity": sensitivity[best], "specificity": specificity[best], "threshold": chances[best]}
    return {"auc": auc, "auc_low": auc - margin, "auc_high": auc + margin, **point, **counts}


def _on_fires(results: Results, fires: pd.DataFrame, model: str) -> dict[str, float]:
    week = np.unique(results.dates[fires["day"]].astype("M8[W]"), return_inverse=True)[1]
    levels, level = np.unique(special.logit(fires[model].to_numpy(float)).round(3), return_inverse=True)
    counts = np.zeros((2, week.max() + 1, len(levels)))
    np.add.at(counts, (1 * fires["flown"], week, level), 1)
    predicted = fires[model].sum() * stored.summary(results, fires["aircraft"].iloc[0])["per_fire"]
    return ranking(counts[1], counts[0], special.expit(levels)) | {"predicted": predicted}


def _on_cell_days(results: Results, aircraft: str, model: str) -> dict[str, float]:
    own = summary(Selection(stored.as_targets(results), aircraft), model)
    _, first, level = np.unique(own.level, return_index=True, return_inverse=True)
    counts = np.zeros((2, len(own.by_week), len(first)))
    for fire in (False, True):
        counts[int(fire)][:, level[own.fire == fire]] = own.by_week[:, own.fire == fire]
    return ranking(counts[1], counts[0], own.probability[first]) | {"predicted": own.fixed_scores["predicted"]}


@lru_cache(maxsize=16)
def of_type(results: Results, aircraft: str) -> pd.DataFrame:
    if (fires := stored.table(results, "fires", aircraft)).empty:
        raise InputError(f"No test fire has a record of whether it was a target for {aircraft}. See the Data page.")
    rows = [{"model": model, "rows": "fires"} | _on_fires(results, fires, model) for model in stored.CONDITIONAL]
    rows += [
        {"model": model, "rows": "all"} | _on_cell_days(results, aircraft, model)
        for model in stored.as_targets(results).models
    ]
    numbers = ["auc", "auc_low", "auc_high", "sensitivity", "specificity", "threshold", "count", "targets", "predicted"]
    return pd.DataFrame(rows).assign(aircraft=aircraft).reindex(columns=["aircraft", "model", "rows", *numbers])


@lru_cache(maxsize=16)
def against_observed(
    results: Results, aircraft: str, model: str, conditional: str | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Observed and expected targets in the test seasons: the region's by day, and each cell's sums."""
    daily, total = [], np.zeros((3, len(results.table("cells"))))
    for own in demand.of_test_seasons(results, aircraft, model, conditional):
        daily.append(own.of_region().assign(season=results.season[own.span]))
        known = ~np.isnan(own.expected + own.observed)
        total += [values.sum(axis=0, where=known) for values in (known, own.observed, own.expected)]
    cells = results.table("cells")[["cell", "lat", "lon", "zone"]].assign(aircraft=aircraft)
    cells[["days", "observed", "expected"]] = total.T
    return pd.concat(daily, ignore_index=True).drop(columns="dispersion"), cells[cells["days"] > 0]
