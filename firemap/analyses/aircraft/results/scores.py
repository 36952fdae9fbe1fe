"""How well targets were told from other fires and other cell-days, day by day and place by place."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.demand import of_test_seasons
from firemap.analyses.aircraft.results.targets import as_targets
from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.errors import InputError
from firemap.store.results import Results

FEWEST_WEEKS = 8  # with targets, for an interval
UPPER_QUANTILE = 0.975  # of a 95% interval
AUC_OF_CHANCE = 0.5
LOGIT_DECIMALS = 3  # to which two fires' chances count as tied


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """The measures of Taylor and Nadeem (2022). They are NaN unless there are both targets and other rows."""

    auc: float = np.nan  # the area under the ROC curve
    auc_low: float = np.nan
    auc_high: float = np.nan
    # At the Youden point, where sensitivity + specificity is greatest.
    sensitivity: float = np.nan
    specificity: float = np.nan
    threshold: float = np.nan
    count: int  # of rows
    targets: int
    predicted: float  # targets


class AgainstObserved(NamedTuple):
    """Observed and expected targets in the test seasons."""

    by_day: pd.DataFrame  # in the whole region
    by_cell: pd.DataFrame  # summed over the days on which both are known


def ranking(weekly_targets: np.ndarray, weekly_others: np.ndarray, chances: np.ndarray, predicted: float) -> Ranking:
    """From counts of rows, as weeks x rising `chances`.

    The AUC is the chance that a target outranks another row, with ties counting half. Its interval is DeLong's, with
    each week as one observation (Obuchowski 1997).

    >>> found = ranking(np.array([[0, 1, 1]]), np.array([[1, 1, 0]]), np.array([0.1, 0.2, 0.3]), predicted=0.8)
    >>> float(found.auc)
    0.875
    """
    targets = weekly_targets.sum(axis=0)
    others = weekly_others.sum(axis=0)
    target_count = targets.sum()
    other_count = others.sum()
    row_count = int(target_count + other_count)
    if target_count == 0 or other_count == 0:
        return Ranking(count=row_count, targets=int(target_count), predicted=predicted)

    others_outranked = (others.cumsum() - others / 2) / other_count  # by a target with each chance
    targets_outranking = 1 - (targets.cumsum() - targets / 2) / target_count  # another row with each chance
    auc = targets @ others_outranked / target_count

    margin = np.nan
    weeks = int(weekly_targets.any(axis=1).sum())
    if weeks >= FEWEST_WEEKS:
        influence = weekly_targets @ (others_outranked - auc) / target_count
        influence += weekly_others @ (targets_outranking - auc) / other_count
        margin = special.stdtrit(weeks - 1, UPPER_QUANTILE) * np.sqrt(influence @ influence)

    # A row is called a target if its chance is at the threshold or above.
    sensitivity = 1 - (targets.cumsum() - targets) / target_count
    specificity = (others.cumsum() - others) / other_count
    youden_point = np.argmax(sensitivity + specificity)
    return Ranking(
        auc=auc,
        auc_low=auc - margin,
        auc_high=auc + margin,
        sensitivity=sensitivity[youden_point],
        specificity=specificity[youden_point],
        threshold=chances[youden_point],
        count=row_count,
        targets=int(target_count),
        predicted=predicted,
    )


def _on_fires(results: Results, aircraft: str, fires: pd.DataFrame, model: str) -> Ranking:
    weeks, week = np.unique(results.dates[fires["day"]].astype("M8[W]"), return_inverse=True)
    logits = special.logit(fires[model].to_numpy(float)).round(LOGIT_DECIMALS)
    levels, level = np.unique(logits, return_inverse=True)

    def weekly_counts(is_counted: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(weeks), len(levels)))
        np.add.at(counts, (week[is_counted], level[is_counted]), 1)
        return counts

    is_target = fires["flown"].to_numpy()
    predicted = fires[model].sum() * stored.type_summary(results, aircraft).per_fire
    return ranking(weekly_counts(is_target), weekly_counts(~is_target), special.expit(levels), predicted)


def _on_cell_days(results: Results, aircraft: str, model: str) -> Ranking:
    bins = summary(Selection(as_targets(results), aircraft), model)
    levels, first_bin, level = np.unique(bins.level, return_index=True, return_inverse=True)

    def weekly_counts(is_counted: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(bins.by_week), len(levels)))
        counts[:, level[is_counted]] = bins.by_week[:, is_counted]
        return counts

    is_target = bins.fire.astype(bool)
    predicted = bins.fixed_scores["predicted"]
    return ranking(weekly_counts(is_target), weekly_counts(~is_target), bins.probability[first_bin], predicted)


@lru_cache(maxsize=16)
def of_type(results: Results, aircraft: str) -> pd.DataFrame:
    """Each model's `Ranking`, on the test fires and on all test cell-days."""
    fires = stored.table(results, "fires", aircraft)
    if fires.empty:
        raise InputError(f"No test fire has a record of whether it was a target for {aircraft}. See the Data page.")
    table = []
    for model in stored.CONDITIONAL:
        scores = _on_fires(results, aircraft, fires, model)
        table.append({"aircraft": aircraft, "model": model, "rows": "fires", **asdict(scores)})
    for model in as_targets(results).models:
        scores = _on_cell_days(results, aircraft, model)
        table.append({"aircraft": aircraft, "model": model, "rows": "all", **asdict(scores)})
    return pd.DataFrame(table)


@lru_cache(maxsize=16)
def against_observed(results: Results, aircraft: str, model: str, conditional: str | None) -> AgainstObserved:
    cells = results.table("cells")[["cell", "lat", "lon", "zone"]]
    known_days = np.zeros(len(cells))
    observed = np.zeros(len(cells))
    expected = np.zeros(len(cells))
    seasons = []
    for demand in of_test_seasons(results, aircraft, model, conditional):
        seasons.append(demand.of_region().assign(season=results.season[demand.span]))
        is_known = ~np.isnan(demand.expected + demand.observed)
        known_days += is_known.sum(axis=0)
        observed += demand.observed.sum(axis=0, where=is_known)
        expected += demand.expected.sum(axis=0, where=is_known)
    by_day = pd.concat(seasons, ignore_index=True).drop(columns="dispersion")
    by_cell = cells.assign(aircraft=aircraft, days=known_days, observed=observed, expected=expected)
    return AgainstObserved(by_day, by_cell[known_days > 0])
